#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// What files.cpp and each system's own files.cpp take from each other.
namespace texelnet {

// These two are the same on every system.
[[noreturn]] void fail_to_read(const std::string& path, int error);
void require_within_limit(const std::string& path, std::int64_t length);

void make_folder(const std::string& path);
void release_pages(std::span<std::byte> mapped);
void write_and_rename(const std::string& path, std::string_view contents);

}  // namespace texelnet
