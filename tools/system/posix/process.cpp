#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <algorithm>
#include <cctype>
#include <cstring>
#include <fstream>

#include "system/environment.hpp"
#include "system/system.hpp"

namespace texelnet::os {

// Finds the program as the shell did.
std::string program_file(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  const std::string folders = environment("PATH") + ':';
  for (std::size_t start = 0, end = 0; (end = folders.find(':', start)) != std::string::npos; start = end + 1) {
    std::string file = end == start ? name : folders.substr(start, end - start) + '/' + name;
    struct stat status {};
    if (stat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode) && access(file.c_str(), X_OK) == 0) return file;
  }
  return name;
}

std::string user_cache_folder() {
  if (std::string caches = environment("XDG_CACHE_HOME"); !caches.empty()) return caches;
  const std::string home = environment("HOME");
  return home.empty() ? "" : home + "/.cache";
}

std::int64_t peak_memory_bytes() {
  // On Linux, getrusage() would also count what the parent process held.
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("VmHWM:")) return std::stoll(line.substr(6)) * 1024;
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
  return usage.ru_maxrss;
#else
  return std::int64_t{usage.ru_maxrss} * 1024;
#endif
}

std::string description() {
  utsname system{};
  uname(&system);
  return std::string(system.sysname) + " " + system.release + " " + system.machine;
}

std::string quoted_for_shell(const std::string& word) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || std::strchr("_-+=/.,:@", c) != nullptr; };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return word;
  std::string quoted = "'";
  for (char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

}  // namespace texelnet::os
