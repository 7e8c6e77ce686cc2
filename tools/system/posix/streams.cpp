#include <unistd.h>

#include "system/system.hpp"

namespace texelnet::os {

void prepare_streams() {}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

bool read_standard_input(std::span<std::uint8_t> to) {
  for (ssize_t count = 0; !to.empty(); to = to.subspan(count)) {
    count = read(STDIN_FILENO, to.data(), to.size());
    if (count <= 0) return false;
  }
  return true;
}

}  // namespace texelnet::os
