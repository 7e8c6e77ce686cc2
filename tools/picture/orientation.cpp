#include "picture/orientation.hpp"

#include <algorithm>

#include "picture/bytes.hpp"
#include "picture/pixels.hpp"

namespace texelnet::picture {

int exif_orientation(std::string_view exif) {
  constexpr std::uint32_t orientation_tag = 0x0112;
  constexpr std::uint32_t long_type = 4;  // The standard asks for a 16-bit value, but some writers use 32 bits.
  constexpr std::size_t entry_bytes = 12;

  // The block is a small TIFF file: a byte order, the number 42, and the offset of a counted list of entries.
  const auto decode = exif.starts_with("II") ? little_endian : big_endian;
  const auto number_at = [&](std::size_t offset, std::size_t bytes) -> std::uint32_t {
    return offset <= exif.size() && bytes <= exif.size() - offset ? decode(exif.substr(offset, bytes)) : 0;
  };
  if (number_at(2, 2) != 42) return 1;

  const std::size_t list = number_at(4, 4);
  for (std::size_t index = 0; index < number_at(list, 2); ++index) {
    const std::size_t entry = list + 2 + index * entry_bytes;
    if (number_at(entry, 2) != orientation_tag) continue;
    const std::uint32_t value = number_at(entry + 8, number_at(entry + 2, 2) == long_type ? 4 : 2);
    return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
  }
  return 1;
}

Picture turn_upright(Picture stored, int orientation) {
  if (orientation == 1) return stored;
  const bool mirror_x = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool mirror_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const bool transpose = orientation >= 5;

  Picture upright = transpose ? blank_picture(stored.height, stored.width) : blank_picture(stored.width, stored.height);
  for (int y = 0; y < stored.height; ++y) {
    for (int x = 0; x < stored.width; ++x) {
      const std::size_t from =
          offset_of(stored, mirror_x ? stored.width - 1 - x : x, mirror_y ? stored.height - 1 - y : y);
      const std::size_t to = transpose ? offset_of(upright, y, x) : offset_of(upright, x, y);
      std::copy_n(&stored.rgb[from], channels, &upright.rgb[to]);
    }
  }
  return upright;
}

}  // namespace texelnet::picture
