// MediaPipe's custom operators. The options of each are a C struct of 32-bit integers.

#include <limits>
#include <numeric>

#include "core/elements.hpp"
#include "formats/tflite/rules.hpp"
#include "formats/tflite/windows.hpp"

namespace texelnet::tflite {
namespace {

constexpr Index max_indexed_taps = 64;

Integers leading_options(const Node& node, Index count) {
  const Bytes options = node.op.custom_options;
  if (std::ssize(options) < 4 * count) fail(ErrorCode::invalid_file, "its options are cut short");
  return integers_of(Tensor::from_bytes(DataType::int32, {count}, options.first(4 * count)));
}

Sliding custom_sliding(const Node& node) {
  enum { padding, stride_across, stride_down, count };
  constexpr Index same_padding = 1;
  const Integers options = leading_options(node, count);
  return {options[padding] == same_padding, {options[stride_down], options[stride_across]}};
}

// Its height and width.
Shape custom_window(const Node& node) {
  enum { width = 3, height, activation, count };
  const Integers options = leading_options(node, count);
  Shape window{options[height], options[width]};
  require_support(options[activation] == 0, "an activation is not supported");
  require_support(window[0] > 0 && window[1] > 0 && window[0] * window[1] <= max_indexed_taps, "its window of ", window,
                  " must have from 1 to ", max_indexed_taps, " taps");
  return window;
}

void import_transposed_with_bias(Node& node, const char* layer) {
  node.give_picture(
      node.apply(custom_sliding(node).layer(layer), node.picture(0), scattering_weights(node), node.plain(2)));
}

// Its second result is the number of the first largest tap, counted along the window's rows, as a float.
void import_pool_with_taps(Node& node, const char* layer) {
  const Sliding sliding = custom_sliding(node);
  const Shape window = custom_window(node);
  const Symbol x = node.picture(0);
  const Symbol pooled = node.apply(sliding.layer(layer).set("kernel_shape", window), x);
  node.give_picture(pooled);

  const Symbol one = list_of({1});
  const Symbol last_start =
      node.apply("Mul", node.apply("Sub", picture_size(node, pooled), one), list_of(sliding.strides));
  const Symbol overhang = node.apply("Sub", node.apply("Add", last_start, list_of(window)), picture_size(node, x));
  const Symbol padding = node.apply("Max", overhang, list_of({0}));
  const Symbol before = node.apply("Div", padding, list_of({2}));
  const Symbol pads = node.apply(layer_with("Concat", "axis", Index{0}), before, node.apply("Sub", padding, before));
  const Symbol padded =
      node.apply(Layer("Pad"), x, pads, scalar(std::numeric_limits<float>::lowest()), list_of({2, 3}));

  Symbol largest;
  Symbol largest_tap = node.apply("Expand", scalar(0), node.apply("Shape", pooled));
  for (Index tap = 0; tap < window[0] * window[1]; ++tap) {
    const Symbol start = list_of({tap / window[1], tap % window[1]});
    const Symbol end = node.apply("Add", node.apply("Add", start, last_start), one);
    const Symbol values = node.slice(padded, start, end, {2, 3}, sliding.strides);
    if (tap > 0) {
      const Symbol is_larger = node.apply("Greater", values, largest);
      largest_tap = node.apply("Where", is_larger, scalar(static_cast<float>(tap)), tap == 1 ? scalar(0) : largest_tap);
    }
    largest = tap == 0 ? values : node.apply("Max", largest, values);
  }
  node.give_picture(largest_tap);
}

// Each value goes to the tap that input 1 names, and the window's other taps are zero.
void import_unpool(Node& node, const char* layer) {
  const Shape window = custom_window(node);
  require_support(custom_sliding(node).strides == window, "its strides must equal its window");
  Layer enlarge = layer_with(layer, "nearest_mode", "floor");
  enlarge.set("coordinate_transformation_mode", "asymmetric").set("axes", Integers{2, 3});
  const Symbol factors = node.builder.cast(list_of(window), DataType::float32);
  const Symbol x = node.picture(0);

  std::vector<float> numbers(window[0] * window[1]);
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  const Symbol own_tap = node.apply("Tile", {Tensor(window, numbers)}, picture_size(node, x));
  const Symbol named_tap = node.apply("Floor", node.apply(enlarge, node.picture(1), left_out, factors));
  const Symbol values = node.apply(enlarge, x, left_out, factors);
  node.give_picture(node.apply("Where", node.apply("Equal", named_tap, own_tap), values, scalar(0)));
}

}  // namespace

Rules mediapipe_rules() {
  static constexpr Rule rules[]{
      {"Convolution2DTransposeBias", import_transposed_with_bias, "ConvTranspose"},
      {"MaxPoolingWithArgmax2D", import_pool_with_taps, "MaxPool"},
      {"MaxUnpooling2D", import_unpool, "Resize"},
  };
  return rules;
}

}  // namespace texelnet::tflite
