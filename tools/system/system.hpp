#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <span>
#include <string>

// All that the programs take from the operating system, beyond the standard library. Text is UTF-8. On Windows,
// program.manifest makes it so for the arguments and for the standard library's calls too.
// The definitions are in posix/ and windows/.
namespace texelnet::os {

/// Makes the standard streams binary, and the console one that takes UTF-8 and escape codes. main() calls it first.
void prepare_streams();

bool is_terminal(std::FILE* stream);

/// Fills `to` from standard input. False if that ends first. It holds no lock, so the program can end meanwhile.
bool read_standard_input(std::span<std::uint8_t> to);

/// Whether this user may write to the file or folder. If not, errno says why.
bool may_write(const std::string& path);

/// Makes a file to write bytes to. Null, with errno set, if it cannot or there is one already.
std::FILE* create_file(const std::string& path);

/// Waits until what was flushed is on the disk. If it fails, errno says why.
bool sync_to_disk(std::FILE* file);

/// The running program's file. `name` is argv[0].
std::string program_file(const std::string& name);

/// Where this user's programs keep caches, or "".
std::string user_cache_folder();

/// The most physical memory that this process has held.
std::int64_t peak_memory_bytes();

/// The system and its processor, and not the machine's name.
std::string description();

/// The word as this system's shell needs it typed.
std::string quoted_for_shell(const std::string& word);

}  // namespace texelnet::os
