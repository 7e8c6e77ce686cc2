#pragma once

#include <algorithm>
#include <string>
#include <string_view>

// Internal: small things that are done to names.
namespace texelnet::models {

inline std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

inline bool mentions(std::string_view name, std::string_view word) {
  return lowercase(name).find(word) != std::string::npos;
}

inline std::string_view trimmed(std::string_view line) {
  // These are also DOS's end-of-file mark, a no-break space, and a byte-order mark, which joined files have inside.
  constexpr std::string_view blanks[] = {" ", "\t", "\x1A", "\xC2\xA0", "\xEF\xBB\xBF"};
  for (std::size_t before = 0; before != line.size();) {
    before = line.size();
    for (const std::string_view blank : blanks) {
      if (line.starts_with(blank)) line.remove_prefix(blank.size());
      if (line.ends_with(blank)) line.remove_suffix(blank.size());
    }
  }
  return line;
}

}  // namespace texelnet::models
