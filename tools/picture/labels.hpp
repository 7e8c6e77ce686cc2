#pragma once

#include <span>
#include <string>
#include <vector>

namespace texelnet::picture {

/// Reads class names from UTF-8 text, one a line, with any system's line endings. A byte-order mark, blank lines
/// and the spaces around a name are dropped. Throws std::runtime_error if the file is not UTF-8 or has no names.
std::vector<std::string> load_labels(const std::string& path);

/// A line for each of the five likeliest labels, with its percentage. There is a probability for each label.
std::string top_five(std::span<const float> probabilities, const std::vector<std::string>& labels);

}  // namespace texelnet::picture
