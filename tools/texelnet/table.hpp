#pragma once

#include <string>
#include <vector>

namespace texelnet::program {

using Table = std::vector<std::vector<std::string>>;

// Prints the rows to standard output with their columns lined up.
void print_table(const Table& rows);

}  // namespace texelnet::program
