#include <windows.h>

#include "system/environment.hpp"
#include "system/system.hpp"

// It needs windows.h first.
#include <psapi.h>

namespace texelnet::os {

std::string program_file(const std::string& /*name*/) {
  constexpr DWORD longest_path = 1 << 15;
  std::string path(longest_path, 0);
  path.resize(GetModuleFileNameA(nullptr, path.data(), longest_path));  // The program's manifest makes that UTF-8.
  return path;
}

std::string user_cache_folder() { return environment("LOCALAPPDATA"); }

std::int64_t peak_memory_bytes() {
  PROCESS_MEMORY_COUNTERS memory{};
  K32GetProcessMemoryInfo(GetCurrentProcess(), &memory, sizeof memory);
  return static_cast<std::int64_t>(memory.PeakWorkingSetSize);
}

std::string description() {
  OSVERSIONINFOW version{};
  version.dwOSVersionInfoSize = sizeof version;
#ifdef _MSC_VER
#pragma warning(suppress : 4996)  // It is deprecated for telling the truth only to a program with a manifest.
#endif
  GetVersionExW(&version);
  return "Windows " + std::to_string(version.dwMajorVersion) + "." + std::to_string(version.dwMinorVersion) + "." +
         std::to_string(version.dwBuildNumber) + " " + environment("PROCESSOR_ARCHITECTURE");
}

// cmd.exe knows only double quotes, and no path holds one. A backslash before the last would escape it.
std::string quoted_for_shell(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t&|<>^();'") == std::string::npos) return word;
  return '"' + word + (word.ends_with('\\') ? "\\\"" : "\"");
}

}  // namespace texelnet::os
