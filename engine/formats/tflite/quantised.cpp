#include "formats/tflite/quantised.hpp"

#include <algorithm>

#include "core/data_type.hpp"
#include "formats/importing/quantisation.hpp"
#include "formats/tflite/constants.hpp"
#include "formats/tflite/declarations.hpp"

namespace texelnet::tflite {
namespace {

importing::Quantisation quantisation_of(const FileTensor& tensor) {
  require_support(tensor.steps.scales.size() == 1, "only a constant may have a scale for each channel");
  return {{tensor.steps.scales}, {tensor.steps.zero_points.cast(tensor.type)}};
}

bool has_same_steps(const FileTensor& a, const FileTensor& b) {
  const auto are_equal = [](const Tensor& x, const Tensor& y) {
    return std::equal(x.floats().begin(), x.floats().end(), y.floats().begin(), y.floats().end());
  };
  if (a.type != b.type || !a.steps || !b.steps) return a.type == b.type && !a.steps && !b.steps;
  return are_equal(a.steps.scales, b.steps.scales) && are_equal(a.steps.zero_points, b.steps.zero_points);
}

// The same integers, as the other tensor's steps read them.
Symbol reread(Node& node, const Symbol& reals, const FileTensor& from, const FileTensor& to) {
  if (from.type != to.type || has_same_steps(from, to)) return reals;
  return to_real(node.builder, to_stored(node.builder, reals, from), to);
}

}  // namespace

Symbol to_real(importing::Builder& builder, const Symbol& integers, const FileTensor& tensor) {
  if (!tensor.steps) return integers;
  if (integers.constant && integers.constant.shape() == tensor.shape)
    return {dequantised(integers.constant, tensor.steps)};
  return importing::dequantise(builder, integers, quantisation_of(tensor));
}

Symbol to_stored(importing::Builder& builder, const Symbol& reals, const FileTensor& tensor) {
  return tensor.steps ? importing::quantise(builder, reals, quantisation_of(tensor), tensor.type) : reals;
}

void give_inputs_the_steps_of_the_result(Node& node) {
  const FileTensor& output = node.declared_outputs[0];
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    FileTensor& input = node.declared_inputs[i];
    const bool are_positions = node.is("GATHER") && i == 1;
    if (!node.has(i) || input.type != output.type || are_positions) continue;
    node.inputs[i].symbol = reread(node, node.inputs[i].symbol, input, output);
    input.steps = output.steps;
  }
}

void take_bytes_as_signed(Node& node, std::size_t input) {
  FileTensor weights = node.declared(input);
  if (weights.type != DataType::uint8 || !weights.steps) return;
  weights.type = DataType::int8;
  require_support(!weights.data.empty() && weights.steps.zero_point() == 0,
                  "uint8 weights with a zero point cannot give floats");
  node.inputs[input].symbol = {dequantised(decode_constant(weights), weights.steps)};
}

void apply_to_real_numbers(const Rule& rule, Node& node) {
  if (rule.kind == Rule::reads_raw) {
    node.inputs[0].symbol = to_stored(node.builder, node.input(0).symbol, node.declared(0));
  }
  if (rule.kind == Rule::picks) give_inputs_the_steps_of_the_result(node);
  rule.import(node, rule.layer);
  require(node.results.size() >= node.declared_outputs.size(), "it has too many outputs");
  for (std::size_t i = 0; i < node.declared_outputs.size(); ++i) {
    const FileTensor& output = node.declared_outputs[i];
    hold_to_declaration(node, i, output.steps && rule.kind != Rule::reads_raw ? DataType::float32 : output.type);
    Symbol& result = node.results[i].symbol;
    const auto is_on_its_steps = [&](const FileTensor& input) { return has_same_steps(input, output); };
    const auto& inputs = node.declared_inputs;
    if (rule.kind == Rule::picks) {
      result = reread(node, result, node.declared_outputs[0], output);
    } else if (rule.kind == Rule::reads_raw) {
      result = to_real(node.builder, result, output);
    } else if (rule.kind == Rule::computes || !std::all_of(inputs.begin(), inputs.end(), is_on_its_steps)) {
      result = to_real(node.builder, to_stored(node.builder, result, output), output);
    }
  }
}

}  // namespace texelnet::tflite
