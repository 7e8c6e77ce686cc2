#include "runtime/verify.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "backends/comparison.hpp"
#include "core/data_type.hpp"
#include "core/half.hpp"
#include "core/text.hpp"
#include "player/channel_order.hpp"

namespace texelnet::runtime {
namespace {

// But for masks. As infinities they do as well, or else a later pass departs.
float largest_ordinary(const Tensor& tensor) {
  const Tensor floats = tensor.cast(DataType::float32);
  float largest = 0;
  for (float value : floats.floats()) {
    if (std::abs(value) < backends::least_infinite) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

bool holds_halves(const plan::Place& place) { return texelnet::holds_halves(place.form.room.storage); }

// Says so if these values do not fit where they are kept.
std::optional<std::string> overflow(const std::string& label, const Tensor& values, bool is_in_halves) {
  const float largest = is_in_halves ? largest_ordinary(values) : 0;
  if (largest <= max_half) return std::nullopt;
  return text(label, " overflows fp16: it reaches ", largest, ", and fp16 ends at ", max_half,
              ". Use --precision auto, which keeps such tensors in fp32");
}

std::string pass_label(const compiler::Lowered& lowered, const compiler::Fused& pass) {
  if (pass.source->node == pass.result->node) return lowered.label(*pass.source);
  return text(lowered.label(*pass.source), ", fused with ", lowered.label(*pass.result), ",");
}

}  // namespace

std::optional<std::string> verify_passes(LoadedPlan& loaded, const backends::ReferenceFrame& reference) {
  const plan::Plan& plan = loaded.player().plan();
  const compiler::Lowered& lowered = loaded.compilation().lowered();
  for (std::size_t i = 0; i < reference.inputs.size(); ++i) {
    const std::string label = message_of({"the input \"", lowered.graph.inputs[i].name, "\""});
    if (auto fault = overflow(label, reference.inputs[i], holds_halves(plan.inputs[i].place))) return fault;
  }
  std::map<const ir::Term*, Tensor> expected;
  for (std::size_t id = 0; id < reference.values.size(); ++id) {
    const Tensor& values = reference.values[id];
    const ir::Term* term = lowered.values[id];
    if (!values || term == nullptr) continue;
    expected.emplace(term, values);
    if (term->columns == nullptr || !is_floating(values.type()) || values.size() == 0) continue;
    const Index row = values.shape().back();
    const Index rows = std::ssize(values) / row;
    const Tensor picture = values.cast(DataType::float32).reshaped({1, 1, rows, row});
    expected.emplace(term->columns, player::with_channels_first(picture).reshaped({1, row, rows}));
  }
  // A turned output shares its operand's term, and that operand may be one that a rewrite made.
  for (std::size_t i = 0; i < lowered.outputs.size(); ++i) {
    if (!lowered.turned.outputs[i]) continue;
    const Tensor& output = reference.values[lowered.graph.outputs[i].value];
    expected[lowered.outputs[i]] = player::with_channels_first(output.cast(DataType::float32)).cast(output.type());
  }

  for (std::size_t i = 0; i < plan.passes.size(); ++i) {
    loaded.player().draw(i, i + 1);
    const compiler::Fused& pass = loaded.compilation().schedule.tasks[i].fused;
    if (pass.result->node < 0 || loaded.player().bound_passes()[i].draws.empty()) continue;
    // Another size or another device would store these.
    const compiler::Outline& outline = *loaded.compilation().outline;
    for (const ir::Term* term : pass.pending) {
      const auto values = expected.find(term);
      if (values == expected.end() || !outline.fusion.is_absorbed[*term] || term->bounds.fits_halves()) continue;
      const bool is_in_halves = outline.precisions[*term] == Precision::fp16;
      if (auto fault = overflow(lowered.label(*term), values->second, is_in_halves)) return fault;
    }

    // A layer's inner steps have no reference, but its output shows whether they overflow.
    const auto found = expected.find(pass.result);
    const graph::Node& node = lowered.node_of(*pass.result);
    const int output = node.rearranges == graph::no_value ? node.outputs[0] : node.rearranges;
    const Tensor& wanted = found != expected.end() ? found->second : reference.values[output];
    if (wanted && !pass.result->bounds.fits_halves()) {
      if (auto fault = overflow(pass_label(lowered, pass), wanted, holds_halves(plan.passes[i].target))) return fault;
    }
    if (found == expected.end()) continue;
    if (const auto fault = backends::departure(loaded.read_result(i), wanted, reference.precision)) {
      return text(pass_label(lowered, pass), " ", *fault);
    }
  }
  return std::nullopt;
}

}  // namespace texelnet::runtime
