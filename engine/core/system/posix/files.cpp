#include <dirent.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "core/system/file_steps.hpp"
#include "core/system/files.hpp"
#include "core/text.hpp"

namespace texelnet {

namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { (void)std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

File open_to_read(const std::string& path) {
  File file(std::fopen(path.c_str(), "rb"));
  if (!file) fail_to_read(path, errno);
  return file;
}

}  // namespace

void make_folder(const std::string& path) { mkdir(path.c_str(), S_IRWXU); }

void release_pages(std::span<std::byte> mapped) { madvise(mapped.data(), mapped.size(), MADV_DONTNEED); }

void write_and_rename(const std::string& path, std::string_view contents) {
  std::string partial = folder_of(path) + "partial.XXXXXX";
  const int file = mkstemp(partial.data());
  if (file < 0) return;
  const bool whole = write(file, contents.data(), contents.size()) == std::ssize(contents);
  if (close(file) != 0 || !whole || std::rename(partial.c_str(), path.c_str()) != 0) std::remove(partial.c_str());
}

std::int64_t file_size(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) fail_to_read(path, errno);
  if (S_ISDIR(status.st_mode)) fail_to_read(path, EISDIR);
  if (!S_ISREG(status.st_mode)) fail(ErrorCode::io, path, ": not a regular file");
  return status.st_size;
}

void read_file_part(const std::string& path, std::int64_t offset, std::span<std::byte> to) {
  const auto file = open_to_read(path);
  if (fseeko(file.get(), static_cast<off_t>(offset), SEEK_SET) != 0) fail_to_read(path, errno);
  if (!to.empty() && std::fread(to.data(), 1, to.size(), file.get()) != to.size()) fail_to_read(path, EIO);
}

MappedFile::MappedFile(std::string path) : path_(std::move(path)) {
  const std::int64_t length = file_size(path_);
  require_within_limit(path_, length);
  if (length == 0) return;
  const auto size = static_cast<std::size_t>(length);
  void* const start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(open_to_read(path_).get()), 0);
  if (start == MAP_FAILED && errno == ENOMEM) throw std::bad_alloc();
  if (start == MAP_FAILED) fail_to_read(path_, errno);
  bytes_ = {static_cast<std::byte*>(start), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

std::optional<std::vector<std::string>> names_in_folder(const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  if (!folder) return std::nullopt;
  std::vector<std::string> names;
  while (const dirent* entry = readdir(folder.get())) names.emplace_back(entry->d_name);
  return names;
}

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

std::string real_path(const std::string& path) {
  std::array<char, PATH_MAX> resolved{};
  return realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : "";
}

}  // namespace texelnet
