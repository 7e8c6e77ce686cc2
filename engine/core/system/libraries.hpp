#pragma once

#include <string>

// A browser has neither of these.
namespace texelnet {

// The library or program that holds this code, or "".
std::string own_file();

// Loads a library for good, and gives the address of one of its symbols. Gives null, and unloads it, if it lacks that.
// A bare name is searched for as the system does. Throws invalid_file, with the system's reason, if it cannot be
// loaded.
void* load_symbol(const std::string& library, const char* symbol);

}  // namespace texelnet
