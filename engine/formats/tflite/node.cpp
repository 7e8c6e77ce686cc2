#include "formats/tflite/node.hpp"

#include <algorithm>
#include <limits>

#include "core/data_type.hpp"
#include "core/elements.hpp"
#include "formats/tflite/constants.hpp"

namespace texelnet::tflite {
namespace {

enum class Activation { none, relu, relu_minus_one_to_one, relu6, tanh };

// Converters choose a quantised result's range so that saturating it is the activation.
bool saturates_within(const FileTensor& result, float low, float high) {
  if (!result.steps || size_of(result.type) != 1) return false;
  const float lowest_step = (result.type == DataType::int8 ? -128 : 0) - result.steps.zero_point();
  return low / result.steps.scale() < lowest_step + 0.5F && high / result.steps.scale() > lowest_step + 254.5F;
}

}  // namespace

Layer layer_with(const char* op, const char* attribute, Index value) { return Layer(op).set(attribute, value); }

Layer layer_with(const char* op, const char* attribute, const char* value) {
  return Layer(op).set(attribute, std::string(value));
}

const Arranged& Node::as_stored(std::size_t i) const {
  require(has(i), "input ", i, " is missing");
  return inputs[i];
}

const Arranged& Node::input(std::size_t i) {
  const Tensor& constant = as_stored(i).symbol.constant;
  if (constant && is_floating(constant.type())) inputs[i].symbol.constant = constant.cast(DataType::float32);
  return inputs[i];
}

Symbol Node::plain(std::size_t i) { return arrange(input(i), file_order(input(i).rank())); }

Symbol Node::picture(std::size_t i) {
  require(input(i).rank() == 4, "input ", i, " needs 4 axes, not ", input(i).rank());
  return arrange(input(i), channels_first());
}

const FileTensor& Node::declared(std::size_t i) const {
  as_stored(i);
  return declared_inputs[i];
}

Integers Node::integers(std::size_t i) {
  require_support(static_cast<bool>(input(i).symbol.constant), "input ", i, " must be a constant");
  return integers_of(plain(i).constant.cast(DataType::int32));
}

Index Node::integer(std::size_t i) {
  const Integers numbers = integers(i);
  require(numbers.size() == 1, "input ", i, " must be one number");
  return numbers[0];
}

Index Node::length(std::size_t i) const {
  const Tensor& constant = as_stored(i).symbol.constant;
  return element_count(constant ? constant.shape() : declared_inputs[i].shape);
}

Symbol Node::arrange(const Arranged& x, const Order& order) {
  const Index added = std::ssize(order) - x.rank();
  require(added >= 0, "an input has ", x.rank(), " axes, which is more than ", order.size());
  Integers moves;
  for (Index axis : order) moves.push_back(axis < added ? axis : added + x.position_of(axis - added));
  return transpose(added == 0 ? x.symbol : apply("Unsqueeze", x.symbol, list_of(file_order(added))), moves);
}

Order Node::common_order() {
  const Arranged* leader = &input(0);
  for (std::size_t i = 1; i < inputs.size(); ++i) {
    const Arranged& x = input(i);
    const bool has_moved = x.symbol.value && !x.is_in_file_order();
    const bool leader_has_moved = leader->symbol.value && !leader->is_in_file_order();
    if (x.rank() > leader->rank() || (x.rank() == leader->rank() && has_moved && !leader_has_moved)) leader = &x;
  }
  return leader->order;
}

Symbol Node::apply(const char* layer, const Symbol& a, const Symbol& b, const Symbol& c) {
  return apply(Layer(layer), a, b, c);
}

Symbol Node::apply(const Layer& layer, const Symbol& a, const Symbol& b, const Symbol& c, const Symbol& d,
                   const Symbol& e) {
  return builder.apply(layer, {a, b, c, d, e});
}

Symbol Node::clip(const Symbol& x, float low, float high) { return apply("Clip", x, scalar(low), scalar(high)); }

Symbol Node::transpose(const Symbol& x, const Integers& order) {
  if (std::is_sorted(order.begin(), order.end())) return x;
  if (x.constant) return {transposed_constant(x.constant, order)};
  return apply(Layer("Transpose").set("perm", order), x);
}

Symbol Node::slice(const Symbol& x, const Symbol& starts, const Symbol& ends, const Integers& axes,
                   const Integers& steps) {
  return apply(Layer("Slice"), x, starts, ends, list_of(axes), steps.empty() ? left_out : list_of(steps));
}

Symbol Node::as_result_type(const Symbol& x) {
  const DataType type = declared_outputs[std::min(results.size(), declared_outputs.size() - 1)].type;
  return builder.cast(x, is_floating(type) ? DataType::float32 : type);
}

Symbol Node::activate(const Symbol& x, int field) {
  const FileTensor& result = declared_outputs[0];
  switch (static_cast<Activation>(op.options.byte(field))) {
    case Activation::none:
      return x;
    case Activation::relu:
      return saturates_within(result, 0, std::numeric_limits<float>::infinity()) ? x : apply("Relu", x);
    case Activation::relu_minus_one_to_one:
      return clip(x, -1, 1);
    case Activation::relu6:
      return saturates_within(result, 0, 6) ? x : clip(x, 0, 6);
    case Activation::tanh:
      return apply("Tanh", x);
  }
  fail(ErrorCode::unsupported, "the activation number ", op.options.byte(field), " is not supported");
}

void Node::give(const Symbol& symbol, const Order& order) { results.push_back({symbol, order}); }
void Node::give_plain(const Symbol& symbol, Index rank) { give(symbol, file_order(rank)); }
void Node::give_picture(const Symbol& symbol) { give(symbol, channels_first()); }

}  // namespace texelnet::tflite
