#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace texelnet::models {

inline constexpr std::size_t max_label_file_bytes = std::size_t{16} << 20;

// What a labels file says, before it is fitted to a model. docs/program.md describes the forms.
struct LabelFile {
  std::string origin;  // For messages.

  // By the line's own number if it has one, or else by its place. An unused number has an empty name. The last has a
  // name.
  std::vector<std::string> names;

  bool is_numbered = false;
  std::size_t blank_lines_at_end = 0;
};

// Throws std::runtime_error, with the origin, the line and the cause, unless this is UTF-8 text with a name a line.
LabelFile parse_labels(std::string_view text, const std::string& origin);

}  // namespace texelnet::models
