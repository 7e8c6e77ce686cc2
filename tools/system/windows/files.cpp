#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

#include "system/system.hpp"

namespace texelnet::os {

bool may_write(const std::string& path) {
  constexpr int write_permission = 2;
  return _access(path.c_str(), write_permission) == 0;
}

// The C library that MinGW links has no "x" for fopen().
std::FILE* create_file(const std::string& path) {
  const int file = _open(path.c_str(), _O_WRONLY | _O_BINARY | _O_CREAT | _O_EXCL, _S_IREAD | _S_IWRITE);
  return file < 0 ? nullptr : _fdopen(file, "wb");
}

bool sync_to_disk(std::FILE* file) { return _commit(_fileno(file)) == 0; }

}  // namespace texelnet::os
