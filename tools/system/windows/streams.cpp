#include <fcntl.h>
#include <io.h>
#include <windows.h>
#include <cstdlib>

#include "system/system.hpp"

namespace texelnet::os {

void prepare_streams() {
  for (std::FILE* stream : {stdin, stdout, stderr}) (void)_setmode(_fileno(stream), _O_BINARY);

  // The console outlives the program, so it is left as it was found.
  static const UINT code_page = GetConsoleOutputCP();
  static const HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  static DWORD mode = 0;
  static const bool has_mode = GetConsoleMode(console, &mode) != 0;
  SetConsoleOutputCP(CP_UTF8);
  if (has_mode) SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  std::atexit([] {
    std::fflush(nullptr);
    SetConsoleOutputCP(code_page);
    if (has_mode) SetConsoleMode(console, mode);
  });
}

// _isatty() would take NUL for one.
bool is_terminal(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream))), &mode) != 0;
}

bool read_standard_input(std::span<std::uint8_t> to) {
  for (DWORD count = 0; !to.empty(); to = to.subspan(count)) {
    const auto wanted = static_cast<DWORD>(to.size());
    if (!ReadFile(GetStdHandle(STD_INPUT_HANDLE), to.data(), wanted, &count, nullptr) || count == 0) return false;
  }
  return true;
}

}  // namespace texelnet::os
