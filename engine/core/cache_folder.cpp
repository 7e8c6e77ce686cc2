#include "core/cache_folder.hpp"

#include "core/system/files.hpp"
#include "core/text.hpp"

namespace texelnet {
namespace {

constexpr int cache_format_version = 1;
constexpr std::int64_t max_cache_entry_bytes = std::int64_t{1} << 28;

// The whole key is stored, so that two keys with one hash cannot be confused.
std::string cache_header(const std::string& key) {
  return text("texelnet cache ", cache_format_version, "\n", key.size(), "\n", key, "\n");
}

std::string checksum_line(std::string_view value) { return text(stable_hash(value), "\n"); }

}  // namespace

std::uint64_t stable_hash(std::string_view bytes) {
  std::uint64_t hash = 14695981039346656037U;  // FNV-1a.
  for (char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 1099511628211U;
  return hash >> 1;
}

std::string CacheFolder::file_of(const char* kind, const std::string& key) const {
  return text(path_, "/", stable_hash(key), ".", kind);
}

std::optional<std::string> CacheFolder::read(const char* kind, const std::string& key) const {
  if (!is_enabled()) return std::nullopt;
  std::vector<std::byte> bytes;
  try {
    if (file_size(file_of(kind, key)) <= max_cache_entry_bytes) bytes = read_file(file_of(kind, key));
  } catch (const Error&) {
    return std::nullopt;
  }
  std::string_view rest = view_of(bytes);
  const std::string header = cache_header(key);
  if (rest.substr(0, header.size()) != header) return std::nullopt;
  rest.remove_prefix(header.size());
  const std::string_view value = rest.substr(rest.find('\n') + 1);
  if (rest.substr(0, rest.size() - value.size()) != checksum_line(value)) return std::nullopt;
  return std::string(value);
}

void CacheFolder::write(const char* kind, const std::string& key, std::string_view value) const {
  if (is_enabled()) try_to_replace_file(file_of(kind, key), text(cache_header(key), checksum_line(value), value));
}

}  // namespace texelnet
