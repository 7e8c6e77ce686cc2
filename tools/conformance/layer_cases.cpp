#include "conformance/layer_cases.hpp"

#include <algorithm>
#include <random>

#include "texelnet/layers.hpp"

namespace texelnet::conformance {
namespace {

using Cases = std::vector<LayerCase>;

const Spread picture{{1, 13, 7, 5}};
const Spread batch{{2, 6, 9, 8}};
const Spread line{{2, 6, 11}};
const Spread matrix{{3, 7}};
const Spread positive{picture.shape, 0.25F, 3};
const Spread truths{picture.shape, 0, 1.99F, DataType::boolean};
const Spread whole_numbers{picture.shape, -50, 50, DataType::int32};

Tensor weights(const Shape& shape, unsigned seed = 100) { return Spread{shape, -0.5F, 0.5F}.draw(seed); }

// The cases of one operator, added a line at a time.
struct Family {
  Cases& cases;
  std::string op;

  Family& add(const std::string& what, const Layer& layer, const std::vector<Spread>& inputs) {
    cases.push_back({op + "/" + what, layer, inputs});
    return *this;
  }
  Family& hinted(const std::string& key, const std::string& value) {
    cases.back().hints[key] = value;
    return *this;
  }
  Family& add(const std::string& what, const std::vector<Spread>& inputs) { return add(what, Layer(op), inputs); }
};

void add_activations(Cases& cases) {
  for (const char* op : {"Abs",
                         "Atan",
                         "Ceil",
                         "Celu",
                         "Cos",
                         "Dropout",
                         "Elu",
                         "Erf",
                         "Exp",
                         "Floor",
                         "Gelu",
                         "Identity",
                         "HardSigmoid",
                         "HardSwish",
                         "IsNaN",
                         "LeakyRelu",
                         "Mish",
                         "Neg",
                         "Relu",
                         "Round",
                         "Selu",
                         "Sigmoid",
                         "Sign",
                         "SiLU",
                         "Sin",
                         "Softplus",
                         "Softsign",
                         "Tanh",
                         "ThresholdedRelu"}) {
    Family{cases, op}.add("picture", {{picture.shape, -4, 4}}).add("matrix", {matrix});
  }
  for (const char* op : {"Log", "Reciprocal", "Sqrt"}) Family{cases, op}.add("picture", {positive});
  for (const char* op : {"Celu", "Elu", "HardSigmoid", "LeakyRelu", "Selu", "ThresholdedRelu"}) {
    Family{cases, op}.add("alpha", Layer(op).set("alpha", 0.375F), {picture});
  }
  Family{cases, "Tan"}.add("picture", {{picture.shape, -1, 1}});
  Family{cases, "Gelu"}.add("tanh", Gelu().set("approximate", "tanh"), {picture});
  Family{cases, "Relu"}.add("integers", {whole_numbers}).add("scalar", {Spread{{}, 1, 2}});
  Family{cases, "Clip"}
      .add("range", Clip(-0.5F, 1), {picture})
      .add("maximum", Layer("Clip").operand(2, Tensor({}, {0.5F})), {picture})
      .add("computed", {picture, {{}, -1, 0}, {{}, 0.5F, 1}});
  Family{cases, "PRelu"}
      .add("channels", PRelu(weights({13, 1, 1})), {picture})
      .add("columns", PRelu(weights({5})), {picture})
      .add("shared", PRelu(Tensor({1}, {0.25F})), {picture});
  Family{cases, "Cast"}
      .add("to-integers", Cast(DataType::int32), {picture})
      .add("from-bytes", Cast(DataType::float32), {{picture.shape, 0, 255, DataType::uint8}});
  Family{cases, "CastLike"}.add("to-floats", {whole_numbers, matrix});
}

void add_arithmetic(Cases& cases) {
  const auto divisors = [](const Shape& shape) { return Spread{shape, 0.5F, 2}; };
  for (const char* op : {"Add", "Sub", "Mul", "Div", "Min", "Max", "Sum", "Mean", "Equal", "Less", "LessOrEqual",
                         "Greater", "GreaterOrEqual"}) {
    Family{cases, op}
        .add("same-shape", {picture, divisors(picture.shape)})
        .add("broadcast", {{{2, 1, 7, 1}}, divisors({3, 1, 5})})
        .add("constant-channels", Layer(op).operand(1, divisors({13, 1, 1}).draw()), {picture})
        .add("constant-first", Layer(op).operand(0, Tensor({}, {1.5F})), {divisors({3, 7})});
  }
  for (const char* op : {"Min", "Max", "Sum", "Mean"}) Family{cases, op}.add("three", {picture, {{5}}, picture});
  for (const char* op : {"Add", "Mul", "Equal"}) Family{cases, op}.add("integers", {whole_numbers, whole_numbers});
  for (const char* op : {"And", "Or", "Xor"}) Family{cases, op}.add("picture", {truths, truths});
  Family{cases, "Not"}.add("picture", {truths});
  Family{cases, "Mod"}.add("integers", {whole_numbers, {{5}, 2, 9, DataType::int32}});
  const Spread millions{picture.shape, -16e6F, 16e6F, DataType::int32};
  const Spread shorts{picture.shape, -32768, 32767, DataType::int16};
  Family{cases, "Div"}.add("integers", {millions, {{5}, 1, 9, DataType::int32}});
  Family{cases, "Mul"}.add("wrapping", {shorts, shorts});
  Family{cases, "Pow"}.add("integers", {{picture.shape, -7, 7, DataType::int64}, {{5}, 0, 8.99F, DataType::int64}});
  Family{cases, "Where"}.add("broadcast", {truths, picture, {{7, 1}}});
  Family{cases, "Pow"}.add("picture", {positive, picture}).add("square", Pow().operand(1, Tensor({}, {2})), {picture});
}

void add_convolutions(Cases& cases) {
  const auto conv = [](const Shape& shape) { return Conv(weights(shape), weights({shape[0]}, 101)); };
  Family{cases, "Conv"}
      .add("1x1", conv({9, 13, 1, 1}), {picture})
      .add("3x3", conv({9, 13, 3, 3}).pad(1), {picture})
      .add("no-bias", Conv(weights({5, 6, 2, 3})), {batch})
      .add("strided", conv({5, 6, 3, 3}).stride({2, 3}).pad({0, 1, 2, 1}), {batch})
      .add("dilated", conv({5, 6, 3, 2}).dilation({2, 3}).pad(2), {batch})
      .add("grouped", conv({4, 3, 3, 3}).groups(2).pad(1), {batch})
      .add("depthwise", conv({13, 1, 3, 3}).groups(13).pad(1), {picture})
      .add("depthwise-doubling", conv({12, 1, 5, 5}).groups(6).stride(2).pad(2), {batch})
      .add("same-upper", conv({5, 6, 3, 3}).stride(2).set("auto_pad", "SAME_UPPER"), {batch})
      .add("same-lower", conv({5, 6, 3, 3}).stride(2).set("auto_pad", "SAME_LOWER"), {batch})
      .add("float16", Conv(weights({5, 6, 3, 3}).cast(DataType::float16)), {{batch.shape, -2, 2, DataType::float16}})
      .add("1-d", conv({5, 6, 3}).pad({2, 0}), {line});
  const auto transposed = [](const Shape& shape) { return ConvTranspose(weights(shape), weights({shape[1]}, 101)); };
  Family{cases, "ConvTranspose"}
      .add("2x2", transposed({13, 3, 2, 2}).stride(2), {picture})
      .add("padded", transposed({6, 5, 3, 4}).stride({2, 3}).pad({1, 0, 1, 2}), {batch})
      .add("dilated", transposed({6, 5, 3, 3}).dilation(2).pad(1), {batch})
      .add("grouped", ConvTranspose(weights({6, 2, 3, 3})).groups(3).stride(2), {batch})
      .add("same-upper", transposed({6, 5, 3, 3}).stride(2).set("auto_pad", "SAME_UPPER"), {batch})
      .add("output-shape", transposed({6, 5, 4, 3}).stride(2).set("output_shape", Integers{17, 18}), {batch})
      .add("1-d", transposed({6, 5, 3}).stride(3).pad({1, 0}), {line})
      .add("output-padding", transposed({6, 5, 3, 3}).stride(2).pad(1).set("output_padding", Integers{1, 0}), {batch});
  Family{cases, "Gemm"}
      .add("plain", Gemm(weights({7, 9}), weights({9})), {matrix})
      .add("transposed", Gemm(weights({9, 7})).transposed(), {matrix})
      .add("scaled", Gemm(weights({3, 9}), weights({1})).set("transA", 1).set("alpha", 0.5F).set("beta", 2), {matrix})
      .add("column-bias", Gemm(weights({7, 3}), weights({3, 1})), {matrix})
      .add("computed", {matrix, {{7, 5}}, {{3, 5}}});
  Family{cases, "MatMul"}
      .add("constant", MatMul().operand(1, weights({5, 9})), {picture})
      .add("vector", MatMul().operand(1, weights({7, 9})), {{{7}}})
      .add("batched", {line, {{1, 11, 3}}});
}

// Large networks sum over several draws, and spread a tensor over several pages of a texture. These small ones do too.
void add_large_network_paths(Cases& cases) {
  // The second half of the weights cancels the first, whose sum is beyond fp16.
  std::vector<float> cancelling(std::size_t{2400}, 8);
  std::fill(cancelling.begin() + 1200, cancelling.end(), -8);
  const Spread deep{{1, 250, 6, 7}};
  Family{cases, "Conv"}
      .add("blended", Conv(weights({9, 250, 3, 3}), weights({9}, 101)).pad(1), {deep})
      .hinted("conv.weights", "uniform")
      .hinted("device.small_uniform_blocks", "1")
      .add("blended-cancelling", Conv(Tensor({1, 2400, 1, 1}, cancelling)), {{{1, 2400, 3, 4}, 8, 15}})
      .hinted("conv.weights", "uniform")
      .hinted("device.small_uniform_blocks", "1")
      .hinted("conv.block", "1x1")
      .add("blended-pages", Conv(weights({41, 250, 3, 3}), weights({41}, 101)).pad(1), {deep})
      .hinted("conv.weights", "uniform")
      .hinted("device.small_uniform_blocks", "1")
      .hinted("conv.block", "1x1")
      .hinted("device.max_texture_size", "16")
      .add("pages", Conv(weights({90, 6, 3, 3})).pad(1), {{{2, 6, 13, 14}}})
      .hinted("device.max_texture_size", "16");
  Family{cases, "MaxPool"}.add("pages", MaxPool(3).pad(1), {{{1, 41, 13, 14}}}).hinted("device.max_texture_size", "16");
}

void add_pools(Cases& cases) {
  const Spread negative{batch.shape, -9, -1};
  for (const char* op : {"MaxPool", "AveragePool"}) {
    const auto pool = [&](const Integers& kernel, const Integers& strides, const Integers& pads) {
      return Layer(op).set("kernel_shape", kernel).set("strides", strides).set("pads", pads);
    };
    Family{cases, op}
        .add("2x2", pool({2, 2}, {2, 2}, {}), {picture})
        .add("1x1", pool({1, 1}, {2, 2}, {}), {picture})
        .add("padded", pool({3, 3}, {2, 1}, {1, 0, 1, 2}), {negative})
        .add("large", pool({5, 5}, {1, 1}, {2, 2, 2, 2}), {batch})
        .add("ceil-mode", pool({3, 3}, {2, 2}, {}).set("ceil_mode", 1), {negative})
        .add("dilated", pool({2, 3}, {1, 2}, {}).set("dilations", Integers{3, 2}), {batch})
        .add("dilated-padded", pool({3, 3}, {1, 1}, {1, 1, 1, 1}).set("dilations", Integers{2, 2}), {batch})
        .add("same-lower", pool({3, 3}, {2, 2}, {}).set("auto_pad", "SAME_LOWER"), {negative})
        .add("1-d", pool({3}, {2}, {1, 1}), {line});
  }
  Family{cases, "AveragePool"}.add("counts-padding", AveragePool(3).pad(1).set("count_include_pad", 1), {batch});
  for (const char* op : {"GlobalAveragePool", "GlobalMaxPool"}) {
    Family{cases, op}.add("picture", {picture}).add("batch", {negative}).add("1-d", {line});
  }
}

void add_reductions(Cases& cases) {
  const Spread near_one{{2, 3, 4, 3}, 0.75F, 1.25F};
  for (const char* op : {"ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceMax", "ReduceMean",
                         "ReduceMin", "ReduceProd", "ReduceSum", "ReduceSumSquare"}) {
    Family{cases, op}
        .add("all", {near_one})
        .add("pixels", Layer(op).operand(1, Tensor::from_integers({2}, {2, 3})), {near_one})
        .add("batch-and-rows", Layer(op).operand(1, Tensor::from_integers({2}, {0, -2})), {near_one})
        .add("channels", Layer(op).operand(1, Tensor::from_integers({1}, {1})).set("keepdims", 0), {positive});
  }
  for (const char* op : {"ArgMax", "ArgMin", "Softmax", "LogSoftmax"}) {
    Family{cases, op}.add("default-axis", {matrix}).add("channels", Layer(op).set("axis", 1), {batch});
  }
  Family{cases, "Softmax"}.add("far-below-zero", {{matrix.shape, -31, -28}});
  const auto along = [](int axis) { return Layer("CumSum").operand(1, Tensor::from_integers({}, {axis})); };
  Family{cases, "CumSum"}
      .add("channels", along(1), {picture})
      .add("exclusive", along(-1).set("exclusive", 1), {batch})
      .add("reverse", along(0).set("reverse", 1), {matrix})
      .add("long", along(2).set("exclusive", 1).set("reverse", 1), {{{1, 5, 300}}})
      .add("integers", along(2), {whole_numbers});

  const Tensor scale = weights({6});
  const Tensor bias = weights({6}, 101);
  const BatchNormalization batch_norm(scale, bias, weights({6}, 102), Spread{{6}, 0.5F, 2}.draw(), 0.125F);
  Family{cases, "BatchNormalization"}.add("batch", batch_norm, {batch}).add("matrix", batch_norm, {{{3, 6}}});
  Family{cases, "InstanceNormalization"}.add("batch", InstanceNormalization(scale, bias), {batch});
  Family{cases, "GroupNormalization"}.add("batch", GroupNormalization(2, scale, bias), {batch});
  Family{cases, "LayerNormalization"}.add("last-axis", LayerNormalization(weights({11}), weights({11}, 101)), {line});
  Family{cases, "LRN"}.add("picture", LRN(3, 0.5F), {picture});
}

void add_movements(Cases& cases) {
  Family{cases, "Reshape"}.add("picture", Reshape({0, -1, 7}), {picture});
  Family{cases, "Flatten"}.add("batch", Flatten(), {batch});
  Family{cases, "Squeeze"}.add("picture", Squeeze({0}), {picture});
  Family{cases, "Unsqueeze"}.add("matrix", Unsqueeze({1, 3}), {matrix});
  Family{cases, "Expand"}.add("column", Expand({2, 3, 5}), {{{3, 1}}});
  Family{cases, "Tile"}.add("line", Tile({1, 2, 3}), {line});
  Family{cases, "Transpose"}.add("reversed", {line}).add("channels-last", Transpose({0, 2, 3, 1}), {batch});
  Family{cases, "SpaceToDepth"}.add("batch", SpaceToDepth(2), {{{2, 3, 4, 6}}});
  Family{cases, "DepthToSpace"}
      .add("dcr", DepthToSpace(2), {{{2, 12, 3, 5}}})
      .add("crd", DepthToSpace(2).set("mode", "CRD"), {{{2, 12, 3, 5}}});
  Family{cases, "Concat"}
      .add("channels", Concat(1), {picture, {{1, 2, 7, 5}}, picture})
      .add("constant-columns", Concat(-1).operand(1, weights({3, 2})), {matrix});
  Family{cases, "Split"}.add("channels", Split(1, {1, 3, 2}), {batch}).add("columns", Split(-1, {4, 3}), {matrix});
  Family{cases, "Slice"}
      .add("channels", Slice(1, 3, -2), {picture})
      .add("strided", Slice(3, -7, 100, 3), {batch})
      .add("backwards", Slice(2, 5, 0, -2), {picture});
  Family{cases, "Gather"}
      .add("constant", Gather(1, Tensor::from_integers({3}, {4, -1, 0})), {picture})
      .add("scalar", Gather(-2, Tensor::from_integers({}, {3})), {batch})
      .add("computed", Gather(1), {matrix, {{2, 2}, 0, 6, DataType::int64}});
  Family pad{cases, "Pad"};
  for (const char* mode : {"constant", "reflect", "edge", "wrap"}) {
    pad.add(mode, Pad({0, 1, 2, 0, 0, 2, 1, 3}).set("mode", mode), {picture});
  }
  pad.add("value", Pad({1, 0, 0, 2}).operand(2, Tensor({}, {1.5F})), {matrix})
      .add("crop", Pad({0, -1, 1, -2}), {matrix});
}

void add_indexed_movements(Cases& cases) {
  const auto top = [](int k) { return Layer("TopK").operand(1, Tensor::from_integers({1}, {k})).outputs(2); };
  Family{cases, "TopK"}
      .add("rows", top(5), {{{3, 70}}})
      .add("smallest-channels", top(13).set("axis", 1).set("largest", 0), {picture});
  const Spread rows{{2, 4, 11}, -6, 5, DataType::int64};
  const Spread pairs{{5, 2}, -2, 1, DataType::int64};
  Family{cases, "GatherElements"}.add("rows", Layer("GatherElements").set("axis", 1), {line, rows});
  Family{cases, "GatherND"}.add("pairs", {line, pairs});
  Family{cases, "ScatterElements"}.add("sums", Layer("ScatterElements").set("axis", 1).set("reduction", "add"),
                                       {line, rows, {rows.shape}});
  Family{cases, "ScatterND"}.add("largest", Layer("ScatterND").set("reduction", "max"), {line, pairs, {{5, 11}}});
}

void add_resampling(Cases& cases) {
  Family resize{cases, "Resize"};
  for (const char* coordinates : {"half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"}) {
    const auto with = [&](Layer layer) { return layer.set("coordinate_transformation_mode", coordinates); };
    resize.add(std::string("linear-") + coordinates, with(Resize(13, 5)), {batch})
        .add(std::string("nearest-") + coordinates, with(Upsample(2)), {picture})
        .add(std::string("floor-") + coordinates, with(Upsample(3)).set("nearest_mode", "floor"), {batch});
  }
  resize.add("fraction", Upsample(1.5F, Interpolation::linear), {picture})
      .add("cubic", Resize(11, 12, Interpolation::cubic), {batch})
      .add("antialias", Resize(4, 3).set("antialias", 1), {batch});
  const Spread grid{{2, 4, 5, 2}, -1.25F, 1.25F};
  const Spread boxes{{2, 5}, 0, 6};
  Family{cases, "RotatedCrop"}.add("batch", RotatedCrop(4, 5), {batch, boxes});
  Family{cases, "GridSample"}
      .add("zeros", GridSample(), {batch, grid})
      .add("border", GridSample().set("padding_mode", "border").set("align_corners", 1), {batch, grid});
}

void add_sequence_layers(Cases& cases) {
  const Spread queries{{2, 4, 5, 6}};
  const Spread keys{{2, 2, 7, 6}};
  Family{cases, "Attention"}
      .add("causal", Layer("Attention").set("is_causal", 1), {queries, keys, keys})
      .add("masked", {queries, keys, keys, {{5, 7}, 0, 1.25F, DataType::boolean}});
  Family{cases, "RotaryEmbedding"}.add("halves", {queries, {{2, 5, 3}}, {{2, 5, 3}}});
  Family{cases, "RMSNormalization"}.add("last-axis", {line, {{11}}});
  Family{cases, "Einsum"}.add("batched", Layer("Einsum").set("equation", "bahw,bcw->hac"), {batch, {{2, 3, 8}}});
  for (const auto& [op, gates] : {std::pair("LSTM", 4), std::pair("GRU", 3), std::pair("RNN", 1)}) {
    const Layer layer = Layer(op).operand(1, weights({2, gates * 5, 7})).operand(2, weights({2, gates * 5, 5}, 101));
    Family{cases, op}.add("bidirectional", Layer(layer).set("direction", "bidirectional"), {{{3, 2, 7}}});
  }
  Family{cases, "DFT"}.add("short", {{{2, 12, 1}}}).add("fast", Layer("DFT").set("inverse", 1), {{{1, 120, 2}}});
  const Layer frames = Layer("STFT").operand(1, Tensor::from_integers({}, {5})).operand(2, weights({16}));
  Family{cases, "STFT"}.add("windowed", frames, {{{2, 41, 1}}});
}

void add_computed_operands(Cases& cases) {
  Family{cases, "Conv"}
      .add("computed-weights", Layer("Conv").pad(1), {picture, {{6, 13, 3, 3}, -0.5F, 0.5F}, {{6}}})
      .add("computed-depthwise", Layer("Conv").groups(13), {picture, {{13, 1, 3, 2}}});
  Family{cases, "ConvTranspose"}.add("computed-weights", Layer("ConvTranspose").stride(2), {batch, {{6, 3, 3, 3}}});
  Family{cases, "MaxPool"}.add("indices", MaxPool(3).stride(2).pad(1).outputs(2), {batch});
  Family{cases, "MaxUnpool"}.add("anywhere", Layer("MaxUnpool").set("kernel_shape", Integers{2}).stride(2),
                                 {{{1, 2, 3}}, {{1, 2, 3}, 0, 11, DataType::int64}});
  Family{cases, "OneHot"}.add("integers", Layer("OneHot").operand(1, Tensor::from_integers({}, {5})),
                              {{matrix.shape, -6, 6, DataType::int64}, {{2}}});
  Family{cases, "Trilu"}.add("lower", Layer("Trilu").set("upper", 0).operand(1, Tensor::from_integers({}, {1})),
                             {picture});
  Family{cases, "RoiAlign"}.add("regions", Layer("RoiAlign").set("output_height", 2).set("sampling_ratio", 2),
                                {batch, {{3, 4}, 0, 8}, {{3}, 0, 1.99F, DataType::int64}});
}

}  // namespace

Tensor Spread::draw(unsigned seed) const {
  std::mt19937 random(seed);
  std::size_t count = 1;
  for (const std::int64_t size : shape) count *= size;
  const auto steps = static_cast<unsigned>((high - low) * 64) + 1;
  std::vector<float> values(count);
  for (float& value : values) value = low + static_cast<float>(random() % steps) / 64;
  const Tensor tensor(shape, std::move(values));
  return (type == DataType::boolean ? tensor.cast(DataType::int32) : tensor).cast(type);
}

std::vector<LayerCase> layer_cases() {
  Cases cases;
  for (const auto add :
       {add_activations, add_arithmetic, add_convolutions, add_large_network_paths, add_pools, add_reductions,
        add_movements, add_indexed_movements, add_resampling, add_sequence_layers, add_computed_operands}) {
    add(cases);
  }
  std::sort(cases.begin(), cases.end(), [](const LayerCase& a, const LayerCase& b) { return a.name < b.name; });
  return cases;
}

}  // namespace texelnet::conformance
