#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace texelnet::onnx {

// Reads part of the file at `location`, which is relative to the model's folder. Refuses a file outside that folder,
// whether its path or a symbolic link leads there.
std::vector<std::byte> read_external_data(const std::string& model_path, const std::string& location,
                                          std::int64_t offset, std::int64_t length);

}  // namespace texelnet::onnx
