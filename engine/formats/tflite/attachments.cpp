#include "formats/tflite/attachments.hpp"

#include <algorithm>
#include <memory>

#include "core/text.hpp"

#ifdef TEXELNET_MINIZIP
#include <minizip/unzip.h>

namespace texelnet::tflite {
namespace {

// The model's bytes, as minizip wants a file.
struct FileInMemory {
  Bytes bytes;
  ZPOS64_T position = 0;

  static FileInMemory& of(voidpf stream) { return *static_cast<FileInMemory*>(stream); }

  static uLong read(voidpf /*opaque*/, voidpf stream, void* buffer, uLong size) {
    FileInMemory& file = of(stream);
    const Bytes rest = file.bytes.subspan(file.position);
    const std::size_t count = std::min<std::size_t>(size, rest.size());
    std::copy_n(rest.begin(), count, static_cast<std::byte*>(buffer));
    file.position += count;
    return count;
  }

  static long seek(voidpf /*opaque*/, voidpf stream, ZPOS64_T offset, int origin) {
    FileInMemory& file = of(stream);
    if (origin == ZLIB_FILEFUNC_SEEK_CUR) offset += file.position;
    if (origin == ZLIB_FILEFUNC_SEEK_END) offset += file.bytes.size();
    if (offset > file.bytes.size()) return -1;
    file.position = offset;
    return 0;
  }

  zlib_filefunc64_def functions() {
    zlib_filefunc64_def table{};
    table.opaque = this;
    table.zopen64_file = [](voidpf opaque, const void* /*name*/, int /*mode*/) { return opaque; };
    table.zread_file = read;
    table.zseek64_file = seek;
    table.ztell64_file = [](voidpf /*opaque*/, voidpf stream) { return of(stream).position; };
    table.zclose_file = table.zerror_file = [](voidpf /*opaque*/, voidpf /*stream*/) { return 0; };
    return table;
  }
};

}  // namespace

std::string attached_file(Bytes model, const std::string& name, std::size_t most_bytes) {
  FileInMemory file{model};
  zlib_filefunc64_def functions = file.functions();
  const std::unique_ptr<void, int (*)(unzFile)> archive(unzOpen2_64("", &functions), unzClose);
  constexpr int case_sensitive = 1;
  const int found = archive ? unzLocateFile(archive.get(), name.c_str(), case_sensitive) : UNZ_END_OF_LIST_OF_FILE;
  if (found == UNZ_END_OF_LIST_OF_FILE) fail(ErrorCode::invalid_file, "it is not attached to the model");
  const auto require_intact = [](bool is_intact) {
    if (!is_intact) fail(ErrorCode::invalid_file, "the model's attached files are damaged");
  };
  unz_file_info64 about{};
  require_intact(found == UNZ_OK &&
                 unzGetCurrentFileInfo64(archive.get(), &about, nullptr, 0, nullptr, 0, nullptr, 0) == UNZ_OK);
  const bool is_encrypted = (about.flag & 1U) != 0;
  require_support(!is_encrypted && (about.compression_method == 0 || about.compression_method == Z_DEFLATED),
                  "it is encrypted, or compressed by another method than deflate");
  require_support(about.uncompressed_size <= most_bytes, "it is past the limit of ", most_bytes, " bytes");

  std::string contents(about.uncompressed_size, '\0');
  // Closing it checks the CRC.
  require_intact(unzOpenCurrentFile(archive.get()) == UNZ_OK &&
                 unzReadCurrentFile(archive.get(), contents.data(), contents.size()) == std::ssize(contents) &&
                 unzCloseCurrentFile(archive.get()) == UNZ_OK);
  return contents;
}

}  // namespace texelnet::tflite

#else

std::string texelnet::tflite::attached_file(Bytes /*model*/, const std::string& /*name*/, std::size_t /*most_bytes*/) {
  fail(ErrorCode::unsupported, "this build of texelnet has no minizip, which reads attached files");
}

#endif
