#include <algorithm>
#include <cerrno>
#include <memory>

#include "core/system/file_steps.hpp"
#include "core/system/files.hpp"
#include "core/system/windows/wide_text.hpp"
#include "core/text.hpp"

namespace texelnet {

namespace {

// As errno would have it, so that messages read the same on every system.
int last_error() {
  switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
      return ENOENT;
    case ERROR_ACCESS_DENIED:
      return EACCES;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
      return EBUSY;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_COMMITMENT_LIMIT:
      return ENOMEM;
    default:
      return EIO;
  }
}

struct CloseWindowsHandle {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, CloseWindowsHandle>;

// Opens a folder too. Null, with errno set, if it cannot.
Handle open_handle(const std::string& path, DWORD access, DWORD creation = OPEN_EXISTING) {
  constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  const std::wstring native = native_path(path);
  const HANDLE file =
      CreateFileW(native.c_str(), access, share_all, nullptr, creation, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  if (file != INVALID_HANDLE_VALUE) return Handle(file);
  errno = last_error();
  return nullptr;
}

Handle open_to_read(const std::string& path) {
  Handle file = open_handle(path, GENERIC_READ);
  if (!file) fail_to_read(path, errno);
  return file;
}

}  // namespace

void make_folder(const std::string& path) { CreateDirectoryW(native_path(path).c_str(), nullptr); }

// Unlocking pages that are not locked takes them out of the working set.
void release_pages(std::span<std::byte> mapped) { VirtualUnlock(mapped.data(), mapped.size()); }

void write_and_rename(const std::string& path, std::string_view contents) {
  const std::string partial = text(folder_of(path), "partial.", std::int64_t{GetCurrentThreadId()});
  Handle file = open_handle(partial, GENERIC_WRITE, CREATE_ALWAYS);
  if (!file) return;
  DWORD written = 0;
  WriteFile(file.get(), contents.data(), static_cast<DWORD>(contents.size()), &written, nullptr);
  file.reset();
  const std::wstring from = native_path(partial);
  if (written != contents.size() || !MoveFileExW(from.c_str(), native_path(path).c_str(), MOVEFILE_REPLACE_EXISTING)) {
    DeleteFileW(from.c_str());
  }
}

std::int64_t file_size(const std::string& path) {
  const Handle file = open_to_read(path);
  if (GetFileType(file.get()) != FILE_TYPE_DISK) fail(ErrorCode::io, path, ": not a regular file");
  BY_HANDLE_FILE_INFORMATION status{};
  if (!GetFileInformationByHandle(file.get(), &status)) fail_to_read(path, last_error());
  if ((status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) fail_to_read(path, EISDIR);
  return std::int64_t{status.nFileSizeHigh} << 32 | status.nFileSizeLow;
}

void read_file_part(const std::string& path, std::int64_t offset, std::span<std::byte> to) {
  constexpr std::size_t most_at_once = 1 << 24;
  const Handle file = open_to_read(path);
  LARGE_INTEGER start{};
  start.QuadPart = offset;
  if (!SetFilePointerEx(file.get(), start, nullptr, FILE_BEGIN)) fail_to_read(path, last_error());
  for (DWORD count = 0; !to.empty(); to = to.subspan(count)) {
    const auto wanted = static_cast<DWORD>(std::min(most_at_once, to.size()));
    if (!ReadFile(file.get(), to.data(), wanted, &count, nullptr)) fail_to_read(path, last_error());
    if (count == 0) fail_to_read(path, EIO);
  }
}

MappedFile::MappedFile(std::string path) : path_(std::move(path)) {
  const std::int64_t length = file_size(path_);
  require_within_limit(path_, length);
  if (length == 0) return;
  const auto size = static_cast<std::size_t>(length);
  const Handle file = open_to_read(path_);
  const Handle mapping(CreateFileMappingW(file.get(), nullptr, PAGE_READONLY, 0, 0, nullptr));
  void* const start = mapping ? MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, size) : nullptr;
  if (start == nullptr && last_error() == ENOMEM) throw std::bad_alloc();
  if (start == nullptr) fail_to_read(path_, last_error());
  bytes_ = {static_cast<std::byte*>(start), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) UnmapViewOfFile(bytes_.data());
}

std::optional<std::vector<std::string>> names_in_folder(const std::string& path) {
  if (path.empty()) return std::nullopt;
  WIN32_FIND_DATAW entry{};
  const HANDLE first = FindFirstFileW(native_path(path + "/*").c_str(), &entry);
  if (first == INVALID_HANDLE_VALUE) return std::nullopt;
  const std::unique_ptr<void, decltype(&FindClose)> search(first, &FindClose);
  std::vector<std::string> names{to_utf8(entry.cFileName)};
  while (FindNextFileW(search.get(), &entry)) names.push_back(to_utf8(entry.cFileName));
  return names;
}

std::string with_slashes(std::string path) {
  std::replace(path.begin(), path.end(), '\\', '/');
  return path;
}

// "C:model.onnx" lies in the current folder of its drive.
std::string folder_of(const std::string& path) { return path.substr(0, path.find_last_of("/\\:") + 1); }

std::string real_path(const std::string& path) {
  const Handle file = open_handle(path, 0);
  if (!file) return "";
  const std::string found = with_slashes(
      to_utf8(text_from([&](wchar_t* to, DWORD size) { return GetFinalPathNameByHandleW(file.get(), to, size, 0); })));
  if (found.starts_with("//?/UNC/")) return "/" + found.substr(7);
  if (found.starts_with("//?/")) return found.substr(4);
  errno = EIO;
  return "";
}

}  // namespace texelnet
