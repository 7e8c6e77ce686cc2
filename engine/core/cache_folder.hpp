#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace texelnet {

// Values kept by key, one to a file. It never throws: an entry that is stale, damaged or cannot be written is missing.
// docs/performance.md gives the format.
class CacheFolder {
 public:
  // With an empty path it keeps nothing.
  explicit CacheFolder(std::string path = "") : path_(std::move(path)) {}

  bool is_enabled() const { return !path_.empty(); }

  // `kind` is the files' extension.
  std::optional<std::string> read(const char* kind, const std::string& key) const;

  // Other processes see the whole entry or none of it.
  void write(const char* kind, const std::string& key, std::string_view value) const;

 private:
  std::string file_of(const char* kind, const std::string& key) const;

  std::string path_;
};

// The same on every system and in every release.
std::uint64_t stable_hash(std::string_view bytes);

}  // namespace texelnet
