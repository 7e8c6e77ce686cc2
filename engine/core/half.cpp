#include "core/half.hpp"

#if defined(__aarch64__)
#include <arm_neon.h>
#elif defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>
#endif

namespace texelnet {
namespace {

// Each converts as many whole fours as it can, and says how many numbers that was.
#if defined(__aarch64__)
std::size_t convert_fours(const float* values, std::size_t count, unsigned char* halves) {
  std::size_t i = 0;
  for (; i + 4 <= count; i += 4) vst1_u8(halves + 2 * i, vreinterpret_u8_f16(vcvt_f16_f32(vld1q_f32(values + i))));
  return i;
}
#elif defined(__x86_64__) && defined(__GNUC__)
__attribute__((target("f16c"))) std::size_t convert_by_f16c(const float* values, std::size_t count,
                                                            unsigned char* halves) {
  std::size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    const __m128i four = _mm_cvtps_ph(_mm_loadu_ps(values + i), _MM_FROUND_TO_NEAREST_INT);
    std::memcpy(halves + 2 * i, &four, 8);
  }
  return i;
}

// Every processor with AVX2 has F16C, which not every compiler can ask for.
std::size_t convert_fours(const float* values, std::size_t count, unsigned char* halves) {
  return __builtin_cpu_supports("avx2") ? convert_by_f16c(values, count, halves) : 0;
}
#else
std::size_t convert_fours(const float* /*values*/, std::size_t /*count*/, unsigned char* /*halves*/) { return 0; }
#endif

}  // namespace

void to_halves(const float* values, std::size_t count, void* halves) {
  auto* bytes = static_cast<unsigned char*>(halves);
  for (std::size_t i = convert_fours(values, count, bytes); i < count; ++i) {
    const std::uint16_t half = to_half(values[i]);
    std::memcpy(bytes + 2 * i, &half, sizeof half);
  }
}

}  // namespace texelnet
