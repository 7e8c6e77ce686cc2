#pragma once

#include <windows.h>
#include <string>
#include <string_view>

// Every call to Windows is a wide one, because the host's code page need not be UTF-8.
namespace texelnet {

inline std::string to_utf8(std::wstring_view utf16) {
  std::string utf8(3 * utf16.size(), 0);
  const auto size = static_cast<int>(utf16.size());
  utf8.resize(WideCharToMultiByte(CP_UTF8, 0, utf16.data(), size, utf8.data(), 3 * size, nullptr, nullptr));
  return utf8;
}

inline std::wstring to_utf16(std::string_view utf8) {
  std::wstring utf16(utf8.size(), 0);
  const auto size = static_cast<int>(utf8.size());
  utf16.resize(MultiByteToWideChar(CP_UTF8, 0, utf8.data(), size, utf16.data(), size));
  return utf16;
}

// The text of a call that fills a buffer and returns the length, or the buffer's size or more if it is too small.
template <class Fill>
std::wstring text_from(const Fill& fill) {
  for (DWORD size = MAX_PATH;; size *= 2) {
    std::wstring buffer(size, 0);
    const DWORD length = fill(buffer.data(), size);
    if (length < size) return buffer.substr(0, length);
  }
}

// Only a path that starts with \\?\ may be long, and Windows takes such a one as it stands.
inline std::wstring native_path(const std::string& path) {
  constexpr std::size_t longest_folder = MAX_PATH - 13;
  const std::wstring given = to_utf16(path);
  std::wstring full =
      text_from([&](wchar_t* to, DWORD size) { return GetFullPathNameW(given.c_str(), size, to, nullptr); });
  if (full.size() <= longest_folder || full.starts_with(LR"(\\?\)")) return full;
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

}  // namespace texelnet
