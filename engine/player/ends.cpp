#include "player/ends.hpp"

#include <algorithm>
#include <cstring>

namespace texelnet::player {

void SourceData::pack_planes(std::vector<std::uint8_t>& bytes) const {
  std::size_t size = 0;
  for (const Plane& plane : planes()) size += plane.packed_size();
  bytes.resize(size);
  std::uint8_t* to = bytes.data();
  for (const Plane& plane : planes()) {
    const std::size_t row_size = static_cast<std::size_t>(plane.width) * plane.channels;
    for (int y = 0; y < plane.height; ++y, to += row_size) {
      const std::uint8_t* from = plane.pixels + y * plane.row_stride;
      if (plane.channels > 1 || plane.pixel_stride == 1) {
        std::memcpy(to, from, row_size);
      } else {
        for (std::size_t x = 0; x < row_size; ++x) to[x] = from[x * plane.pixel_stride];
      }
    }
  }
}

void SourceData::move_planes(std::vector<std::uint8_t>& bytes) {
  pack_planes(bytes);
  const std::uint8_t* start = bytes.data();
  for (Plane& plane : std::span(all_planes).first(planes().size())) {
    plane.pixels = start;
    plane.pixel_stride = plane.channels;
    plane.row_stride = plane.width * plane.pixel_stride;
    start += plane.packed_size();
  }
}

bool gives_tensors(std::span<const Target> targets) {
  const auto is_tensor = [](const Target& target) { return Access::data(target).kind == TargetData::Kind::tensor; };
  return targets.empty() || std::any_of(targets.begin(), targets.end(), is_tensor);
}

}  // namespace texelnet::player
