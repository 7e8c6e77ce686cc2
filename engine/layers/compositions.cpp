#include <cmath>
#include <numeric>

#include "core/text.hpp"
#include "texelnet/layers.hpp"

namespace texelnet {

Value operator+(const Value& a, const Value& b) { return a.then(Add(), {b}); }
Value operator-(const Value& a, const Value& b) { return a.then(Sub(), {b}); }
Value operator*(const Value& a, const Value& b) { return a.then(Mul(), {b}); }
Value operator/(const Value& a, const Value& b) { return a.then(Div(), {b}); }

Value gaussian_blur(const Value& picture, float sigma) {
  require(sigma > 0 && sigma <= 1000, "a blur's sigma must be above 0 and at most 1000, not ", sigma);
  const auto radius = static_cast<std::int64_t>(std::ceil(3 * sigma));
  std::vector<float> bell;
  for (std::int64_t i = -radius; i <= radius; ++i)
    bell.push_back(std::exp(static_cast<float>(-i * i) / (2 * sigma * sigma)));
  const float total = std::accumulate(bell.begin(), bell.end(), 0.0F);
  for (float& weight : bell) weight /= total;

  // The channel count is not known yet, so the weights are repeated by layers that fold.
  const Value channels = picture.then(Layer("Shape").set("start", 1).set("end", 2));
  const Value repeats = channels.then(Concat(0).operand(1, Tensor::from_integers({3}, {1, 1, 1})));
  const auto blur = [&](const Value& source, const Shape& shape) {
    const Value weights = repeats.then(Layer("Tile").operand(0, Tensor(shape, bell)));
    return source.then(Layer("Conv").set("group", any_size), {weights});
  };
  const Value padded = picture.then(Pad({0, 0, radius, radius, 0, 0, radius, radius}).set("mode", "edge"));
  return blur(blur(padded, {1, 1, 1, 2 * radius + 1}), {1, 1, 2 * radius + 1, 1});
}

Value suppress_non_maxima(const Value& picture, int size) {
  require(size > 0 && size % 2 == 1, "the window of suppress_non_maxima must be odd, not ", size);
  const Value is_peak = picture.then(Equal(), {picture.then(MaxPool(size).pad(size / 2))});
  return is_peak.then(Where().operand(2, Tensor({}, {0.0F})), {picture});
}

Value swap_red_blue(const Value& picture) { return picture.then(Slice(1, 2, -4, -1)); }

}  // namespace texelnet
