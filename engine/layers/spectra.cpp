// DFT and STFT. A complex number is a last axis of two.

#include <bit>
#include <cmath>
#include <numbers>

#include "layers/composite.hpp"
#include "layers/registry.hpp"

namespace texelnet::layers {
namespace {

// Up to this length, one product with a matrix costs less than the passes of a faster transform.
constexpr Index longest_direct_transform = 64;

// For a length with a large prime factor.
constexpr Index most_transform_weights = 1 << 25;

// A real signal's mean has no imaginary part. Engines get that exactly if the length is a power of two, and otherwise
// round to either side. We then lean by far less than a rounding error, to the side where a negative mean has the phase
// +pi that models are trained with: atan2 as PyTorch exports it gives -pi for an exact zero.
constexpr float lean = 0x1p-40F;

// Quarter turns are exact, so that rounding does not decide those phases.
std::pair<float, float> cosine_and_sine(Index turned, Index whole) {
  const Index quarters = floor_mod(4 * turned, 4 * whole);
  const double angle = std::numbers::pi / 2 * static_cast<double>(quarters % whole) / static_cast<double>(whole);
  std::pair result(static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle)));
  for (Index i = 0; i < quarters / whole; ++i) result = {0 - result.second, result.first};
  return result;
}

class Transform {
 public:
  Transform(Composer& composer, bool is_inverse, Index length)
      : composer_(composer),
        sign_(is_inverse ? 1 : -1),
        leans_(!std::has_single_bit(static_cast<std::size_t>(length))) {}

  // From {lines, length, 1 or 2} to the first `kept` frequencies of each line. It takes the length apart as Cooley and
  // Tukey do, into factors that are each one product.
  Part of(Part x, Index kept) {
    const Size lines = x->size(0);
    const Index length = x->size(1).fixed();
    const Index first = first_factor(length);
    if (first == length) return direct(x, kept);

    const Index rest = length / first;
    const Part interleaved = composer_.transpose(composer_.reshape(x, {lines, first, rest, x->size(2)}), {0, 2, 1, 3});
    const Part coarse = direct(composer_.reshape(interleaved, {lines * rest, first, x->size(2)}), first);
    const Part turned = composer_.transpose(twiddled(composer_.reshape(coarse, {lines, rest, first, 2})), {0, 2, 1, 3});
    const Index fine = ceil_div(kept, first);
    const Part all =
        composer_.reshape(of(composer_.reshape(turned, {lines * first, rest, 2}), fine), {lines, first, fine, 2});
    return composer_.slice(composer_.reshape(composer_.transpose(all, {0, 2, 1, 3}), {lines, fine * first, 2}), 1, 0,
                           kept);
  }

 private:
  static Index first_factor(Index length) {
    if (length <= longest_direct_transform) return length;
    for (Index factor = std::min(static_cast<Index>(std::sqrt(length)), longest_direct_transform); factor > 1;
         --factor) {
      if (length % factor == 0) return factor;
    }
    return length;
  }

  Part direct(Part x, Index kept) {
    const Index length = x->size(1).fixed();
    const Index parts = x->size(2).fixed();
    require_support(length * parts * 2 * kept <= most_transform_weights, "its length has the factor ", length,
                    ", which is too large and too hard to divide");
    std::vector<float> weights;
    for (Index row = 0; row < length * parts; ++row) {
      for (Index k = 0; k < kept; ++k) {
        auto [cosine, sine] = cosine_and_sine(sign_ * (row / parts) * k, length);
        if (leans_ && parts == 1 && 2 * k % length == 0) sine = -cosine * lean;
        weights.push_back(row % parts == 0 ? cosine : 0 - sine);
        weights.push_back(row % parts == 0 ? sine : cosine);
      }
    }
    const Part matrix = composer_.constant(Tensor({length * parts, 2 * kept}, std::move(weights)));
    return composer_.reshape(composer_.apply("MatMul", {composer_.reshape(x, {x->size(0), length * parts}), matrix}),
                             {x->size(0), kept, 2});
  }

  // Turns element (i, k) of each line by i * k steps.
  Part twiddled(Part x) {
    const Shape shape{x->size(1).fixed(), x->size(2).fixed(), 2};
    std::vector<float> cosines;
    std::vector<float> sines;
    for (Index i = 0; i < shape[0] * shape[1]; ++i) {
      const auto [cosine, sine] = cosine_and_sine(sign_ * (i / shape[1]) * (i % shape[1]), shape[0] * shape[1]);
      cosines.insert(cosines.end(), {cosine, cosine});
      sines.insert(sines.end(), {-sine, sine});
    }
    const auto times = [&](Part a, std::vector<float>& factors) {
      return composer_.apply("Mul", {a, composer_.constant(Tensor(shape, std::move(factors)))});
    };
    return composer_.apply("Add", {times(x, cosines), times(composer_.slice(x, 3, 1, -3, -1), sines)});
  }

  Composer& composer_;
  Index sign_;
  bool leans_;
};

void require_signal(Part x) {
  require(x->rank() >= 2 && (x->shape().back() == 1 || x->shape().back() == 2),
          "its input must end in an axis of 1 for real numbers or 2 for complex ones, but has shape ", x->shape());
}

// Cut short, or with zeros added.
Part with_length(Composer& composer, Part lines, const Size& length) {
  if (lines->size(1) >= length) return composer.slice(lines, 1, 0, length);
  return composer.apply("Pad", {lines, composer.list({0, 0, 0, 0, length - lines->size(1), 0})});
}

// The other half of a real signal's spectrum mirrors this one, so each frequency between the ends counts twice.
Part with_mirror_image_added(Composer& composer, Part half, Index length) {
  std::vector<float> counts(length / 2 + 1, 2);
  counts.front() = 1;
  if (length % 2 == 0) counts.back() = 1;
  const Index count = std::ssize(counts);
  return composer.apply("Mul", {with_length(composer, half, count), composer.constant(Tensor({count, 1}, counts))});
}

Parts compose_dft(Composer& composer) {
  const Call& call = composer.call;
  const Part x = composer.input(0);
  require_signal(x);
  const int axis = resolve_axis(call.has(2) ? call.integers(2).at(0) : -2, x->rank());
  require(axis < x->rank() - 1, "its axis cannot be that of the real and imaginary parts");
  const bool is_inverse = call.attributes.flag("inverse");
  const bool is_onesided = call.attributes.flag("onesided");
  const bool gives_reals = is_inverse && is_onesided;
  const Index length =
      call.has(1) ? call.integers(1).at(0) : (gives_reals ? 2 * x->size(axis) - 2 : x->size(axis)).fixed();
  require(length > 0 && length <= max_folded_elements, "its length cannot be ", length);

  const Size outer = element_count(x->shape(), 0, axis);
  const Size inner = element_count(x->shape(), axis + 1, x->rank() - 1);
  const auto swapped = [&](Part y, const Size& first, const Size& second) {
    return composer.transpose(composer.reshape(y, {outer, first, second, y->shape().back()}), {0, 2, 1, 3});
  };
  Part lines = composer.reshape(swapped(x, x->size(axis), inner), {outer * inner, x->size(axis), x->shape().back()});
  if (gives_reals) lines = with_mirror_image_added(composer, lines, length);

  Sizes shape = x->shape();
  shape[axis] = is_onesided && !is_inverse ? length / 2 + 1 : length;
  shape.back() = gives_reals ? 1 : 2;
  lines = Transform(composer, is_inverse, length).of(with_length(composer, lines, length), shape[axis].fixed());
  if (is_inverse) lines = composer.apply("Div", {composer.slice(lines, 2, 0, shape.back()), composer.real(length)});
  composer.keep_all_precise();  // A loud frequency would otherwise drown the quiet ones.
  return {composer.reshape(swapped(lines, inner, shape[axis]), shape)};
}

Parts compose_stft(Composer& composer) {
  const Call& call = composer.call;
  Part signal = composer.input(0);
  if (signal->rank() == 2) signal = composer.reshape(signal, {signal->size(0), signal->size(1), 1});
  require_signal(signal);
  require(signal->rank() == 3, "its signal needs 3 axes, but has shape ", signal->shape());
  const Part window = composer.input(2);
  const Index length = call.has(3) ? call.integers(3).at(0)
                                   : (window != nullptr ? element_count(window->shape()) : signal->size(1)).fixed();
  Part frames = composer.windows(signal, 1, length, call.integers(1).at(0));
  if (window != nullptr) frames = composer.apply("Mul", {frames, composer.reshape(window, {length, 1})});
  return {composer.apply(Layer("DFT").set("onesided", call.attributes.integer("onesided", 1)), {frames})};
}

}  // namespace

void add_spectra(Registry& registry) {
  registry["DFT"] = std::make_shared<Composite>(Signature{1, 3, {1, 2}}, compose_dft);
  registry["STFT"] = std::make_shared<Composite>(Signature{2, 4, {1, 3}}, compose_stft);
}

}  // namespace texelnet::layers
