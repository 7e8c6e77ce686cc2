#pragma once

#include <cstdint>
#include <cstring>

namespace texelnet {

inline constexpr float max_half = 65504;
inline constexpr float min_normal_half = 0x1p-14F;

template <class To, class From>
To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// Rounds to the nearest IEEE half, ties to even. It selects rather than branches, so that loops over it vectorise.
inline std::uint16_t to_half(float value) {
  const auto bits = same_bits<std::uint32_t>(value);
  const std::uint32_t magnitude = bits & 0x7fffffffU;
  const std::uint32_t normal = (magnitude - (112U << 23) + 0xfffU + ((magnitude >> 13) & 1U)) >> 13;
  // Floats near one half are 2^-24 apart, as subnormal halves are, so this addition does the rounding.
  const std::uint32_t subnormal = same_bits<std::uint32_t>(same_bits<float>(magnitude) + 0.5F) & 0x7ffU;
  const std::uint32_t overflow = magnitude > 0x7f800000U ? 0x7e00U : 0x7c00U;
  const std::uint32_t is_small = 0U - static_cast<std::uint32_t>(magnitude < (113U << 23));
  const std::uint32_t finite = (subnormal & is_small) | (normal & ~is_small);
  return static_cast<std::uint16_t>(((bits >> 16) & 0x8000U) | (magnitude >= (143U << 23) ? overflow : finite));
}

// The same for many, with the processor's own instructions where it has them. `halves` need not be aligned.
void to_halves(const float* values, std::size_t count, void* halves);

inline float from_half(std::uint16_t half) {
  const std::uint32_t magnitude = half & 0x7fffU;
  const float value = magnitude < 0x400U
                          ? static_cast<float>(magnitude) * 0x1p-24F
                          : same_bits<float>((magnitude << 13) + ((magnitude >= 0x7c00U ? 224U : 112U) << 23));
  return (half & 0x8000U) != 0 ? -value : value;
}

}  // namespace texelnet
