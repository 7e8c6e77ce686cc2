#pragma once

#include <cstdint>
#include <string>

namespace texelnet::onnx {

// Refuses a location whose very text leads out of the model's folder.
void require_plain_location(const std::string& location);

void require_part_in_file(const std::string& file, std::int64_t size, std::int64_t offset, std::int64_t length);

// The path of the file at `location`, which is relative to the model's folder. Refuses a file that lacks this part, and
// one outside that folder, whether its path or a symbolic link leads there.
std::string find_external_data(const std::string& model_path, const std::string& location, std::int64_t offset,
                               std::int64_t length);

}  // namespace texelnet::onnx
