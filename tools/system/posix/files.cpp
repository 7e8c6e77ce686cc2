#include <unistd.h>

#include "system/system.hpp"

namespace texelnet::os {

bool may_write(const std::string& path) { return access(path.c_str(), W_OK) == 0; }

std::FILE* create_file(const std::string& path) { return std::fopen(path.c_str(), "wbx"); }

bool sync_to_disk(std::FILE* file) { return fsync(fileno(file)) == 0; }

}  // namespace texelnet::os
