#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace texelnet {

// Whether the first 8 bytes are those of a .tflite file.
bool is_tflite(std::span<const std::byte> bytes);

// Throws invalid_file if `bytes` are one of the things that people save in place of a model: nothing at all, a Git LFS
// pointer, a web page, an archive, or another framework's file. The message starts with `source` and says what to do.
void refuse_mistaken_file(std::span<const std::byte> bytes, const std::string& source);

}  // namespace texelnet
