#pragma once

#include <string>
#include <vector>

namespace texelnet::picture {

/// Reads class names from UTF-8 text, one a line, with any system's line endings. A byte-order mark, blank lines
/// and the spaces around a name are dropped. Throws std::runtime_error if the file is not UTF-8 or has no names.
std::vector<std::string> load_labels(const std::string& path);

}  // namespace texelnet::picture
