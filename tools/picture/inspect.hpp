#pragma once

// Internal: what stb does not do. It skips EXIF, accepts some damaged files, and is vague about those it refuses.

#include <cstdint>
#include <string_view>

namespace texelnet::picture {

struct Description {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::string_view exif;  ///< Points into the file's bytes. Empty if there is none.
};

/// Walks through a JPEG or PNG file without decoding it. Throws the cause if the file is of another kind,
/// truncated, damaged, or coded in a way that stb cannot read.
Description inspect(std::string_view file);

}  // namespace texelnet::picture
