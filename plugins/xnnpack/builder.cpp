#include "builder.hpp"

namespace texelnet::xnnpack {
namespace {

const Rules& all_rules() {
  static const Rules rules = [] {
    Rules all;
    for (const auto family : {weighted_rules, pool_rules, pointwise_rules, movement_rules}) all.merge(family());
    return all;
  }();
  return rules;
}

void need_floats(const texelnet_plugin_tensor& tensor) {
  need(holds_floats(tensor), "only floating-point tensors are supported");
  need(tensor.count > 0, "empty tensors are not supported");
  need(tensor.rank <= XNN_MAX_TENSOR_DIMS, "a tensor has too many axes");
}

}  // namespace

std::optional<Range> range_of(const Layer& layer) {
  if (layer.op() == "Relu") return Range{0, INFINITY};
  if (layer.op() != "Clip") return std::nullopt;
  const Range range{layer.scalar(1, -INFINITY), layer.scalar(2, INFINITY)};
  return range.low < range.high ? std::optional(range) : std::nullopt;
}

Affine affine_of(const Layer& layer) {
  const float* scale = layer.floats(1);
  const float* bias = layer.floats(2);
  const float* mean = layer.floats(3);
  const float* variance = layer.floats(4);
  const double epsilon = layer.real("epsilon", 1e-5F);
  Affine affine;
  for (std::size_t c = 0; c < layer.input(1).count; ++c) {
    const double factor = scale[c] / std::sqrt(variance[c] + epsilon);
    affine.scale.push_back(static_cast<float>(factor));
    affine.shift.push_back(static_cast<float>(bias[c] - mean[c] * factor));
  }
  return affine;
}

Builder::Builder(const texelnet_plugin_graph& graph, Program& target, bool trial)
    : program(target), is_trial(trial), graph_(graph) {
  for (std::size_t i = 0; i < graph.output_count; ++i) readers_[graph.outputs[i]].push_back(nullptr);
  for (std::size_t i = 0; i < graph.layer_count; ++i) {
    const texelnet_plugin_layer* layer = graph.layers[i];
    for (std::size_t j = 0; j < layer->input_count; ++j) readers_[layer->inputs[j]].push_back(layer);
  }
  for (std::size_t i = 0; i < graph.input_count; ++i) {
    const Sizes shape = shape_of(*graph.tensors[graph.inputs[i]]);
    const bool is_convolved = std::string_view(readers_[graph.inputs[i]][0]->op) == "Conv";
    const View view = program.temporary(shape, is_convolved ? with_last(1, shape.size()) : plain_order(shape.size()));
    program.add_input(view);
    views_[graph.inputs[i]] = {view};
  }
  for (std::size_t i = 0; i < graph.layer_count; ++i) {
    if (absorbed_.count(graph.layers[i]) == 0) add({graph, *graph.layers[i]});
  }
  if (is_trial) return;
  for (std::size_t i = 0; i < graph.output_count; ++i) program.add_output(view_of(graph.outputs[i]));
}

void Builder::add(const Layer& layer) {
  const auto rule = all_rules().find(layer.op());
  need(rule != all_rules().end(), "it has no " + std::string(layer.op()));
  need_floats(layer.input(0));
  for (std::size_t i = 0; i < layer.raw.output_count; ++i) need_floats(*graph_.tensors[layer.raw.outputs[i]]);
  absorbed_output_.reset();
  rule->second(*this, layer);
}

View Builder::view_of(std::int32_t id) {
  const texelnet_plugin_tensor& tensor = *graph_.tensors[id];
  need_floats(tensor);
  if (views_[id].empty()) {
    const auto* values = static_cast<const float*>(tensor.constant);
    views_[id] = {program.constant({values, values + tensor.count}, shape_of(tensor), plain_order(tensor.rank))};
  }
  return views_[id][0];
}

View Builder::input(const Layer& layer, std::size_t i) { return view_of(layer.raw.inputs[i]); }

View Builder::input(const Layer& layer, std::size_t i, const Order& order) {
  const View original = input(layer, i);
  std::vector<View>& views = views_[layer.raw.inputs[i]];
  for (const View& view : views) {
    const Layout layout = view.with_rank(order.size());
    if (layout.is_dense(order))
      return {{layout.shape, Layout::dense(layout.shape, order).strides, view.offset}, view.buffer};
  }
  const View source{original.with_rank(order.size()), original.buffer};
  if (layer.is_constant(i))
    return program.constant(reordered(layer.floats(i), source.shape, order), source.shape, order);
  View copy = program.temporary(source.shape, order);
  program.add_copy(source, copy);
  if (copy.shape == original.shape) views.push_back(copy);
  return copy;
}

Order Builder::order_of(const Layer& layer, std::size_t i) { return input(layer, i).order(); }

View Builder::output(const Layer& layer, const Order& order) {
  View view = program.temporary(layer.output_shape(), order);
  set_output(layer, view);
  return view;
}

void Builder::set_output(const Layer& layer, const View& view, std::size_t i) {
  views_[absorbed_output_.value_or(layer.raw.outputs[i])] = {view};
}

std::optional<Layer> Builder::only_reader(const Layer& layer) const {
  const std::int32_t result = absorbed_output_.value_or(layer.raw.outputs[0]);
  const auto readers = readers_.find(result);
  if (readers == readers_.end() || readers->second.size() != 1) return std::nullopt;
  const texelnet_plugin_layer* reader = readers->second[0];
  if (reader == nullptr || reader->inputs[0] != result) return std::nullopt;
  return Layer{graph_, *reader};
}

void Builder::absorb(const Layer& reader) {
  absorbed_.insert(&reader.raw);
  absorbed_output_ = reader.raw.outputs[0];
}

std::optional<Affine> Builder::absorb_batch_norm(const Layer& layer) {
  const std::optional<Layer> reader = only_reader(layer);
  if (!reader || reader->op() != "BatchNormalization") return std::nullopt;
  absorb(*reader);
  return affine_of(*reader);
}

Range Builder::absorb_clamp(const Layer& layer) {
  const std::optional<Layer> reader = only_reader(layer);
  const std::optional<Range> range = reader ? range_of(*reader) : std::nullopt;
  if (!reader || !range || reader->output_shape() != layer.output_shape()) return {};
  absorb(*reader);
  return *range;
}

}  // namespace texelnet::xnnpack
