// Layers with weights, which take a following batch norm and clamp into themselves.

#include <algorithm>

#include "builder.hpp"
#include "window.hpp"

namespace texelnet::xnnpack {
namespace {

// A row of weights and a bias for each output channel.
struct Filters {
  std::vector<float> weights;
  std::vector<float> bias;

  void apply(const std::optional<Affine>& affine) {
    if (!affine) return;
    const std::size_t row = weights.size() / bias.size();
    for (std::size_t c = 0; c < bias.size(); ++c) {
      for (std::size_t i = c * row; i < (c + 1) * row; ++i) weights[i] *= affine->scale[c];
      bias[c] = bias[c] * affine->scale[c] + affine->shift[c];
    }
  }
};

// Input 2, which may be one number for every channel, or left out.
std::vector<float> bias_of(const Layer& layer, std::size_t channels) {
  std::vector<float> bias(channels);
  if (!layer.has_input(2)) return bias;
  const float* given = layer.floats(2);
  const std::size_t count = layer.input(2).count;
  need(count == 1 || (count == channels && layer.shape(2).back() == channels), "its bias must be one row");
  for (std::size_t c = 0; c < channels; ++c) bias[c] = given[c % count];
  return bias;
}

// What XNNPACK's two convolutions take besides their window. Making it joins the layer to the program.
struct Convolution {
  Convolution(Builder& builder, const Layer& layer, Filters given)
      : groups(layer.integer("group", 1)),
        inputs(layer.shape()[1]),
        outputs(layer.output_shape()[1]),
        filters(std::move(given)) {
    filters.apply(builder.absorb_batch_norm(layer));
    range = builder.absorb_clamp(layer);
    in = builder.input(layer, 0, with_last(1, layer.rank()));
    out = builder.output(layer, with_last(1, layer.rank()));
  }

  // Both of XNNPACK's functions have these parameters.
  template <class Create>
  xnn_status create(Create function, const Slide& y, const Slide& x, xnn_operator_t* op) const {
    return function(y.before, x.after, y.after, x.before, y.kernel, x.kernel, y.stride, x.stride, y.dilation,
                    x.dilation, groups, inputs / groups, outputs / groups, inputs, outputs, filters.weights.data(),
                    filters.bias.data(), range.low, range.high, 0, op);
  }

  std::size_t groups;
  std::size_t inputs;
  std::size_t outputs;
  Filters filters;
  Range range;
  View in;
  View out;
};

void convolve(Builder& builder, const Layer& layer) {
  const Window window(layer);
  const Slide y = window.y;
  const Slide x = window.x;
  const float* weights = layer.floats(1);
  const std::vector<float> bias = bias_of(layer, layer.output_shape()[1]);
  if (builder.is_trial) return;

  const Convolution made(builder, layer, {reordered(weights, layer.shape(1), with_last(1, layer.rank())), bias});
  builder.program.add_operator(
      {made.in, made.out}, [&](xnn_operator_t* op) { return made.create(xnn_create_convolution2d_nhwc_f32, y, x, op); },
      [=, in = made.in, out = made.out](xnn_operator_t op, pthreadpool_t pool) {
        return xnn_setup_convolution2d_nhwc_f32(op, in.shape[0], y.input, x.input, in.data(), out.data(), pool);
      });
}

// Where a transposed convolution's output size is given, its padding follows from that.
Slide with_implied_padding(const Layer& layer, Slide slide, bool is_x) {
  const std::string_view mode = layer.text("auto_pad", "NOTSET");
  if (mode == "NOTSET" && !layer.has("output_shape")) return slide;
  const std::int64_t extra = layer.integer("output_padding", 0, is_x ? layer.rank() - 3 : 0);
  const auto whole = static_cast<std::uint32_t>((slide.input - 1) * slide.stride + slide.reach() + extra);
  const std::uint32_t total = std::max(whole, slide.output) - slide.output;
  slide.before = mode == "SAME_UPPER" ? total / 2 : total - total / 2;
  slide.after = total - slide.before;
  return slide;
}

// What ONNX calls output_padding.
std::uint32_t adjustment_of(const Slide& slide) {
  const std::uint32_t adjustment =
      slide.output + slide.before + slide.after - ((slide.input - 1) * slide.stride + slide.reach());
  need(adjustment < slide.stride, "its output_padding must be less than its stride");
  return adjustment;
}

void convolve_transposed(Builder& builder, const Layer& layer) {
  const Window window(layer);
  const Slide y = layer.rank() == 4 ? with_implied_padding(layer, window.y, false) : window.y;
  const Slide x = with_implied_padding(layer, window.x, true);
  const std::uint32_t adjust_y = adjustment_of(y);
  const std::uint32_t adjust_x = adjustment_of(x);
  const float* weights = layer.floats(1);
  const std::vector<float> bias = bias_of(layer, layer.output_shape()[1]);
  if (builder.is_trial) return;

  const std::size_t groups = layer.integer("group", 1);
  const Sizes by_input{groups, layer.shape(1)[0] / groups, layer.shape(1)[1], y.kernel * x.kernel};
  const Convolution made(builder, layer, {reordered(weights, by_input, {0, 2, 3, 1}), bias});
  builder.program.add_operator(
      {made.in, made.out},
      [&](xnn_operator_t* op) { return made.create(xnn_create_deconvolution2d_nhwc_f32, y, x, op); },
      [=, in = made.in, out = made.out](xnn_operator_t op, pthreadpool_t pool) {
        return xnn_setup_deconvolution2d_nhwc_f32(op, in.shape[0], y.input, x.input, adjust_y, adjust_x, in.data(),
                                                  out.data(), pool);
      });
}

// Gemm, and MatMul by a constant matrix.
void multiply_by_matrix(Builder& builder, const Layer& layer) {
  const bool is_gemm = layer.op() == "Gemm";
  const float* weights = layer.floats(1);
  need(layer.input(1).rank == 2, "its second input must be a matrix");
  const std::size_t outputs = layer.output_shape().back();
  const std::size_t inputs = layer.input(1).count / outputs;
  Filters filters{{}, bias_of(layer, outputs)};
  if (builder.is_trial) return;

  const auto is_set = [&](const char* flag) { return is_gemm && layer.integer(flag, 0) != 0; };
  const Order transposed{1, 0};
  filters.weights = reordered(weights, layer.shape(1), is_set("transB") ? plain_order(2) : transposed);
  if (is_gemm) {
    const float alpha = layer.real("alpha", 1);
    const float beta = layer.real("beta", 1);
    for (float& weight : filters.weights) weight *= alpha;
    for (float& bias : filters.bias) bias *= beta;
    filters.apply(builder.absorb_batch_norm(layer));
  }
  const Range range = builder.absorb_clamp(layer);
  const View in = builder.input(layer, 0, is_set("transA") ? transposed : plain_order(layer.rank()));
  const View out = builder.output(layer, plain_order(layer.rank()));
  builder.program.add_operator(
      {in, out},
      [&](xnn_operator_t* op) {
        return xnn_create_fully_connected_nc_f32(inputs, outputs, inputs, outputs, filters.weights.data(),
                                                 filters.bias.data(), range.low, range.high, 0, op);
      },
      [=](xnn_operator_t op, pthreadpool_t pool) {
        return xnn_setup_fully_connected_nc_f32(op, product(in.shape) / inputs, in.data(), out.data(), pool);
      });
}

}  // namespace

Rules weighted_rules() {
  return {{"Conv", convolve},
          {"ConvTranspose", convolve_transposed},
          {"Gemm", multiply_by_matrix},
          {"MatMul", multiply_by_matrix}};
}

}  // namespace texelnet::xnnpack
