#pragma once

#include <string>
#include <string_view>

#include "formats/tflite/flat_table.hpp"

namespace texelnet::tflite {

// A model with metadata is also a zip archive, whose files hold its labels. This gives the contents of one.
// It throws, with the cause, if that is missing, damaged, longer than `most_bytes`, or packed in a way that we lack.
std::string attached_file(Bytes model, const std::string& name, std::size_t most_bytes);

}  // namespace texelnet::tflite
