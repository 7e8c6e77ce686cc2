#pragma once

#include <cmath>
#include <optional>

#include "core/elements.hpp"
#include "core/half.hpp"
#include "core/summary.hpp"
#include "ir/bounds.hpp"
#include "ir/layout.hpp"

// Whether some floats can be held in 16 bits each, with no loss. Models often hold fp16, bfloat16 or quantised numbers
// that have been widened. Each function takes their count, and a function that reads one.
namespace texelnet::ir {

struct NarrowForm {
  Storage storage;  // Halves or bfloats.
  float unit = 1;   // As Packing has it.
};

namespace narrowing {

// A power of two that makes normal halves of them all. GPUs may take smaller halves for zero.
inline std::optional<float> binary_unit(const Summary& summary) {
  if ((summary.set_bits & 0x1fffU) != 0 || std::isinf(summary.largest)) return std::nullopt;
  if (summary.largest <= max_half && summary.smallest >= min_normal_half) return 1;
  const float unit = std::ldexp(1.0F, std::ilogb(summary.largest) - std::ilogb(max_half));
  return std::isnormal(unit) && summary.smallest / unit >= min_normal_half ? std::optional(unit) : std::nullopt;
}

// Halves come first, since a GPU reads those with no arithmetic.
inline std::optional<NarrowForm> binary_form(const Summary& summary) {
  if (const auto unit = binary_unit(summary)) return NarrowForm{Storage::half, *unit};
  return (summary.set_bits & 0xffffU) == 0 ? std::optional(NarrowForm{Storage::bfloat}) : std::nullopt;
}

// The scale that they were dequantised with. The largest is some number of its steps, and each number is tried.
template <class Read>
std::optional<float> quantisation_step(const Summary& summary, Index count, const Read& read) {
  for (int steps = 1; steps <= Bounds::most_steps_in_halves; ++steps) {
    const float near = summary.largest / static_cast<float>(steps);
    for (const float step : {near, std::nextafter(near, 0.0F), std::nextafter(near, summary.largest)}) {
      const auto is_multiple = [step](float value) { return std::nearbyint(value / step) * step == value; };
      if (!std::isnormal(step) || !is_multiple(summary.smallest)) continue;
      Index fitting = 0;
      while (fitting < count && is_multiple(read(fitting))) ++fitting;
      if (fitting == count) return step;
    }
  }
  return std::nullopt;
}

}  // namespace narrowing

template <class Read>
std::optional<float> unit_for_halves(Index count, const Read& read) {
  const Summary summary = summarise(count, read);
  const std::optional<float> unit = narrowing::binary_unit(summary);
  return unit ? unit : narrowing::quantisation_step(summary, count, read);
}

template <class Read>
std::optional<NarrowForm> narrow_form(const Summary& summary, Index count, const Read& read) {
  if (const auto form = narrowing::binary_form(summary)) return form;
  if (const auto step = narrowing::quantisation_step(summary, count, read)) return NarrowForm{Storage::half, *step};
  return std::nullopt;
}

template <class Read>
std::optional<NarrowForm> narrow_form(Index count, const Read& read) {
  return narrow_form(summarise(count, read), count, read);
}

inline std::optional<NarrowForm> narrow_form(const Tensor& tensor) {
  const FloatReader values(tensor);
  return narrow_form(summarise(tensor), std::ssize(tensor), [&](Index i) { return values[i]; });
}

}  // namespace texelnet::ir
