#include <cstdio>

#include "core/system/process.hpp"
#include "core/system/windows/wide_text.hpp"
#include "core/text.hpp"

namespace texelnet {

std::string environment(const char* name) {
  const std::wstring key = to_utf16(name);
  return to_utf8(text_from([&](wchar_t* to, DWORD size) { return GetEnvironmentVariableW(key.c_str(), to, size); }));
}

void write_system_log(const std::string& line) {
  const std::string whole = text("texelnet ", line, "\n");
  const std::wstring utf16 = to_utf16(whole);
  DWORD written = 0;
  // It fails on a file or a pipe, and those take UTF-8.
  if (!WriteConsoleW(GetStdHandle(STD_ERROR_HANDLE), utf16.data(), static_cast<DWORD>(utf16.size()), &written,
                     nullptr)) {
    (void)std::fputs(whole.c_str(), stderr);
  }
}

}  // namespace texelnet
