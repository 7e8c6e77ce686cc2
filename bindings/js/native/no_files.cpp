// A page has no files. These take the place of core/system/posix/files.cpp, so that it does not download the C
// library's code for them.

#include "../../../engine/core/system/file_steps.hpp"
#include "../../../engine/core/system/files.hpp"
#include "texelnet/error.hpp"

namespace texelnet {
namespace {

[[noreturn]] void refuse(const std::string& path) { throw Error(ErrorCode::io, path + ": a page has no files"); }

}  // namespace

std::int64_t file_size(const std::string& path) { refuse(path); }
void read_file_part(const std::string& path, std::int64_t /*offset*/, std::span<std::byte> /*to*/) { refuse(path); }
std::string real_path(const std::string& path) { refuse(path); }
MappedFile::MappedFile(std::string path) : path_(std::move(path)) { refuse(path_); }
MappedFile::~MappedFile() = default;

std::optional<std::vector<std::string>> names_in_folder(const std::string& /*path*/) { return std::nullopt; }
std::string folder_of(const std::string& /*path*/) { return ""; }
void make_folder(const std::string& /*path*/) {}
void release_pages(std::span<std::byte> /*mapped*/) {}
void write_and_rename(const std::string& /*path*/, std::string_view /*contents*/) {}

}  // namespace texelnet
