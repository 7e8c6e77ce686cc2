#pragma once

#include <cstdint>

namespace texelnet {

// What a texel holds.
enum class Storage {
  half,         // Four halves, in RGBA16F.
  single,       // Four floats, in RGBA32F.
  single_bits,  // The bits of four floats, in RGBA32UI, which every device can draw to.
  half_pairs,   // Eight halves, in RGBA32UI. It halves the fetches, which are what a software rasteriser is slow at.

  // Only constants are stored in these.
  bfloat,          // The upper halves of four floats, in RGBA16UI.
  bytes,           // Four whole numbers from 0 to 255, in RGBA8.
  signed_bytes,    // The same from -128 to 127.
  packed_bytes,    // Four vec4s of bytes, in RGBA32UI. A word holds one component of each, the first in its low bits.
  packed_nibbles,  // Eight vec4s of numbers from 0 to 15, likewise.
};

constexpr bool is_packed(Storage storage) {
  return storage == Storage::packed_bytes || storage == Storage::packed_nibbles;
}
constexpr bool is_integer(Storage storage) {
  return storage == Storage::single_bits || storage == Storage::half_pairs || storage == Storage::bfloat ||
         is_packed(storage);
}
constexpr bool holds_halves(Storage storage) { return storage == Storage::half || storage == Storage::half_pairs; }
constexpr bool holds_bytes(Storage storage) { return storage == Storage::bytes || storage == Storage::signed_bytes; }

constexpr int vec4s_per_texel(Storage storage) {
  if (is_packed(storage)) return storage == Storage::packed_bytes ? 4 : 8;
  return storage == Storage::half_pairs ? 2 : 1;
}

constexpr int texel_bytes(Storage storage) {
  if (storage == Storage::half || storage == Storage::bfloat) return 8;
  return holds_bytes(storage) ? 4 : 16;
}
constexpr int texel_bits(Storage storage) { return 8 * texel_bytes(storage); }

// Of a storage that can be drawn to.
constexpr const char* name_of(Storage storage) {
  if (holds_halves(storage)) return storage == Storage::half ? "fp16" : "fp16 pairs";
  return storage == Storage::single ? "fp32" : "fp32 bits";
}

// The size of an array texture.
struct Extent {
  int width = 0;
  int height = 0;
  int layers = 0;

  bool operator==(const Extent&) const = default;
};

// Some whole rows of one of its layers.
struct Strip {
  int layer = 0;
  int first_row = 0;
  int rows = 0;
};

constexpr std::int64_t texel_count(const Extent& extent) {
  return std::int64_t{extent.width} * extent.height * extent.layers;
}

constexpr std::int64_t bytes_of(const Extent& extent, Storage storage) {
  return texel_count(extent) * texel_bytes(storage);
}

}  // namespace texelnet
