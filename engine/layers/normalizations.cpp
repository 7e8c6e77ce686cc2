#include <algorithm>
#include <cmath>

#include "layers/reduce.hpp"
#include "layers/registry.hpp"

namespace texelnet::layers {
namespace {

float epsilon_of(const Call& call) { return call.attributes.real("epsilon", 1e-5F); }

// The shape in which one value for each channel broadcasts onto `shape`.
Shape channel_shape(const Sizes& shape) {
  Shape result(shape.size(), 1);
  result[ir::channel_axis(shape)] = shape[ir::channel_axis(shape)].fixed();
  return result;
}

void require_one_per_channel(const Call& call, int input, const Size& channels) {
  require(element_count(call.shape(input)) == channels, "input ", input, " needs ", channels, " values, but has shape ",
          call.shape(input));
}

// Along a long axis each takes passes of its own. Summing differences from the first element keeps the mean of a
// constant, or of large values, exact.
Statistics mean_and_variance(ir::Terms& terms, const Term* source, const std::vector<int>& axes) {
  if (axes.empty()) return {source, terms.expand(terms.scalar(0), source->shape)};
  if (std::all_of(axes.begin(), axes.end(), [&](int axis) { return suits_one_sweep(source->shape[axis]); })) {
    return moments(terms, source, axes);
  }
  const Term* first = terms.crop(source, Sizes(source->shape.size()), reduced_shape(source->shape, axes));
  const Term* mean = terms.sum(reduce_mean(terms, terms.pointwise("$a - $b", {source, first}), axes), first);
  return {mean, reduce_mean(terms, terms.pointwise("($a - $b) * ($a - $b)", {source, mean}, 2), axes)};
}

template <class Values>
struct Normalized {
  Values values;
  Values mean;
  Values inverse_deviation;
};

Normalized<const Term*> normalize(ir::Terms& terms, const Term* source, float epsilon, const Statistics& statistics) {
  const auto [mean, variance] = statistics;
  const Term* inverse = terms.pointwise("inversesqrt($a + $b)", {variance, terms.scalar(epsilon)}, ir::Terms::costly);
  return {terms.pointwise("($a - $b) * $c", {source, mean, inverse}, 2), mean, inverse};
}

// Normalises each run of `count` values.
Normalized<std::vector<double>> normalize(const Tensor& tensor, Index count, float epsilon) {
  Normalized<std::vector<double>> result{doubles_of(tensor), {}, {}};
  for (Index start = 0; start < std::ssize(result.values); start += count) {
    const std::span run(&result.values[start], count);
    double mean = 0;
    double variance = 0;
    for (double value : run) mean += value / static_cast<double>(count);
    for (double value : run) variance += (value - mean) * (value - mean) / static_cast<double>(count);
    result.mean.push_back(mean);
    result.inverse_deviation.push_back(1 / std::sqrt(variance + epsilon));
    for (double& value : run) value = (value - mean) * result.inverse_deviation.back();
  }
  return result;
}

class BatchNormOperator : public GpuOperator {
 public:
  Signature signature() const override { return {.min_inputs = 5, .max_inputs = 5, .constant_inputs = {1, 2, 3, 4}}; }

  void check(const graph::Attributes& attributes) const override {
    require_support(!attributes.flag("training_mode"), "training mode is not supported");
  }

  std::vector<Operand> infer(const Call& call) const override {
    require(call.rank() >= 2, "its input needs a batch and channels, but has shape ", call.sizes());
    for (int input = 1; input < 5; ++input) require_one_per_channel(call, input, call.sizes()[1]);
    return {{call.sizes(), call.type()}};
  }

  std::optional<graph::ChannelAffine> as_affine(const Call& call) const override { return affine_of(call); }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    ir::Terms& terms = lowering.terms;
    const graph::ChannelAffine affine = affine_of(lowering.call);
    const Shape shape = channel_shape(lowering.output_shape());
    return {terms.pointwise("$a * $b + $c", {lowering.input(0), terms.constant({shape, affine.scale}),
                                             terms.constant({shape, affine.shift})})};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    const graph::ChannelAffine affine = affine_of(call);
    std::vector<double> values = doubles_of(call.value());
    for_each_broadcast(channel_shape(call.shape()), call.shape(), [&](Index i, Index channel) {
      values[i] = values[i] * affine.scale[channel] + affine.shift[channel];
    });
    return {tensor_like(outputs[0], values)};
  }

 private:
  static graph::ChannelAffine affine_of(const Call& call) {
    graph::ChannelAffine affine{call.floats(1), call.floats(2)};
    const std::vector<float> mean = call.floats(3);
    const std::vector<float> variance = call.floats(4);
    for (std::size_t c = 0; c < mean.size(); ++c) {
      affine.scale[c] /= std::sqrt(variance[c] + epsilon_of(call));
      affine.shift[c] -= mean[c] * affine.scale[c];
    }
    return affine;
  }
};

// Instance normalisation is group normalisation with one channel in each group.
class GroupNormOperator : public GpuOperator {
 public:
  explicit GroupNormOperator(bool by_instance) : by_instance_(by_instance) {}

  Signature signature() const override { return {.min_inputs = 3, .max_inputs = 3}; }

  std::vector<Operand> infer(const Call& call) const override {
    require(call.rank() >= 2, "its input needs a batch and channels, but has shape ", call.sizes());
    const Index channels = call.sizes()[1].fixed();
    const Index groups = groups_of(call);
    require(groups > 0 && channels % groups == 0, "its ", channels, " channels do not form ", groups, " groups");
    for (int input : {1, 2}) {
      if (element_count(call.shape(input)) != groups) require_one_per_channel(call, input, channels);
    }
    return {{call.sizes(), call.type()}};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    ir::Terms& terms = lowering.terms;
    const Sizes& shape = lowering.output_shape();
    const Index groups = groups_of(lowering.call);
    const Sizes grouped{shape[0], groups, shape[1] / groups};
    Statistics statistics = mean_and_variance(terms, lowering.input(0), axes_from(2, rank_of(shape)));
    if (groups != shape[1]) {
      const auto for_each_channel = [&](const Term* by_group) {
        return terms.with_rule(PrecisionRule::fp32,
                               terms.reshape(terms.expand(by_group, grouped), statistics.first->shape));
      };
      const auto [mean, between] = mean_and_variance(terms, terms.reshape(statistics.first, grouped), {2});
      const Term* within = reduce_mean(terms, terms.reshape(statistics.second, grouped), {2});
      statistics = {for_each_channel(mean), for_each_channel(terms.sum(between, within))};
    }
    const auto per_channel = [&](int input) {
      const Index count = element_count(lowering.call.shape(input));
      const Term* repeated = terms.expand(terms.reshape(lowering.input(input), {count, 1}), {count, shape[1] / count});
      return terms.reshape(repeated, channel_shape(shape));
    };
    const Term* normalized = normalize(terms, lowering.input(0), epsilon_of(lowering.call), statistics).values;
    return {terms.pointwise("$a * $b + $c", {normalized, per_channel(1), per_channel(2)})};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    const Index count = element_count(call.shape(), 1, call.rank()) / groups_of(call);
    std::vector<double> values = normalize(call.value(), count, epsilon_of(call)).values;
    const std::vector<float> scale = call.floats(1);
    const std::vector<float> bias = call.floats(2);
    const Index channels = call.shape()[1];
    for_each_broadcast(channel_shape(call.shape()), call.shape(), [&](Index i, Index c) {
      values[i] = values[i] * scale[c * scale.size() / channels] + bias[c * bias.size() / channels];
    });
    return {tensor_like(outputs[0], values)};
  }

 private:
  Index groups_of(const Call& call) const {
    return by_instance_ ? call.sizes()[1].fixed() : call.attributes.integer("num_groups");
  }

  bool by_instance_;
};

class LayerNormOperator : public GpuOperator {
 public:
  Signature signature() const override { return {.min_inputs = 2, .max_inputs = 3, .max_outputs = 3}; }

  std::vector<Operand> infer(const Call& call) const override {
    for (int input : {1, 2}) {
      if (call.has(input)) require_broadcast(call.sizes(input), call.sizes());
    }
    const Operand statistic{reduced_shape(call.sizes(), axes_from(axis_of(call), call.rank()))};
    return {{call.sizes(), call.type()}, statistic, statistic};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    ir::Terms& terms = lowering.terms;
    const Call& call = lowering.call;
    const std::vector<int> axes = axes_from(axis_of(call), call.rank());
    const Normalized<const Term*> parts =
        normalize(terms, lowering.input(0), epsilon_of(call), mean_and_variance(terms, lowering.input(0), axes));
    const Term* bias = call.has(2) ? lowering.input(2) : terms.scalar(0);
    return {terms.pointwise("$a * $b + $c", {parts.values, lowering.input(1), bias}), parts.mean,
            parts.inverse_deviation};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& /*outputs*/) const override {
    auto parts = normalize(call.value(), element_count(call.shape(), axis_of(call), call.rank()), epsilon_of(call));
    const std::vector<float> scale = call.floats(1);
    const std::vector<float> bias = call.floats(2);
    for_each_broadcast(call.shape(1), call.shape(), [&](Index i, Index j) { parts.values[i] *= scale[j]; });
    if (call.has(2))
      for_each_broadcast(call.shape(2), call.shape(), [&](Index i, Index j) { parts.values[i] += bias[j]; });
    const std::vector<Operand> all = infer(call);
    return {tensor_like(all[0], parts.values), tensor_like(all[1], parts.mean),
            tensor_like(all[2], parts.inverse_deviation)};
  }

 private:
  static int axis_of(const Call& call) { return resolve_axis(call.attributes.integer("axis", -1), call.rank()); }
};

class LrnOperator : public GpuOperator {
 public:
  void check(const graph::Attributes& attributes) const override {
    const Index size = attributes.integer("size");
    require(size > 0 && size <= 4096, "its size must be from 1 to 4096, not ", size);
  }

  std::vector<Operand> infer(const Call& call) const override {
    require(call.rank() >= 2, "its input needs a batch and channels, but has shape ", call.sizes());
    return {{call.sizes(), call.type()}};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    ir::Terms& terms = lowering.terms;
    const Numbers numbers(lowering.call);
    const ir::OpenGrid grid = ir::OpenGrid::of(lowering.output_shape());
    const Term* source = terms.reshape(lowering.input(0), {grid.images, grid.channels, grid.height, grid.width});

    // A new axis holds each channel's neighbours.
    const ir::IndexMap map{{{0, 0}, {1, 1}, {2, 1}, {3, 2}, {4, 3}}, {0, -numbers.before, 0, 0}, ir::Edge::constant};
    const Term* neighbours =
        terms.remap(source, {grid.images, grid.channels, numbers.size, grid.height, grid.width}, map);
    const Term* mean = reduce_mean(terms, terms.pointwise("$a * $a", {neighbours}), {2});
    const Term* base = terms.pointwise("$a * $b + $c", {terms.reshape(mean, lowering.output_shape()),
                                                        terms.scalar(numbers.alpha), terms.scalar(numbers.bias)});
    return {terms.pointwise("$a / tn_pow($b, $c)", {lowering.input(0), base, terms.scalar(numbers.beta)},
                            ir::Terms::costly)};
  }

  double steps(const Call& call, const Sizes& output) const override {
    return steps_for_each(output, Numbers(call).size);
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    const Numbers numbers(call);
    const Index channels = call.shape()[1];
    const Index plane = element_count(call.shape(), 2, call.rank());
    const std::vector<double> input = doubles_of(call.value());
    std::vector<double> result = input;
    for (Index i = 0; i < std::ssize(input); ++i) {
      const Index channel = i / plane % channels;
      const Index first = channel - numbers.before;
      double squares = 0;
      for (Index c = std::max<Index>(first, 0); c < std::min(first + numbers.size, channels); ++c) {
        squares += std::pow(input[i + (c - channel) * plane], 2);
      }
      result[i] /= std::pow(numbers.bias + numbers.alpha * squares / static_cast<double>(numbers.size), numbers.beta);
    }
    return {tensor_like(outputs[0], result)};
  }

 private:
  struct Numbers {
    explicit Numbers(const Call& call)
        : size(call.attributes.integer("size")),
          before((size - 1) / 2),
          alpha(call.attributes.real("alpha", 1e-4F)),
          beta(call.attributes.real("beta", 0.75F)),
          bias(call.attributes.real("bias", 1)) {}

    Index size;
    Index before;
    float alpha;
    float beta;
    float bias;
  };
};

}  // namespace

void add_normalizations(Registry& registry) {
  registry["BatchNormalization"] = std::make_shared<BatchNormOperator>();
  registry["InstanceNormalization"] = std::make_shared<GroupNormOperator>(true);
  registry["GroupNormalization"] = std::make_shared<GroupNormOperator>(false);
  registry["LayerNormalization"] = std::make_shared<LayerNormOperator>();
  registry["LRN"] = std::make_shared<LrnOperator>();
}

}  // namespace texelnet::layers
