#include "formats/importing/quantisation.hpp"

#include "core/data_type.hpp"
#include "core/text.hpp"

namespace texelnet::importing {
namespace {

float only_number(const Tensor& tensor) { return tensor ? tensor.cast(DataType::float32).floats()[0] : 0; }

bool same_steps(const RealForm& real, const Tensor& scale, const Tensor& zero_point) {
  return only_number(real.scale) == only_number(scale) && only_number(real.zero_point) == only_number(zero_point);
}

Symbol as_real_operand(Builder& builder, const Symbol& parameter, const Symbol& x, Index axis) {
  return builder.line_up(builder.cast(parameter, DataType::float32), x, axis);
}

}  // namespace

Symbol dequantise(Builder& builder, const Symbol& x, const Quantisation& q) {
  if (x.real && q.is_one_constant() && same_steps(*x.real, q.scale.constant, q.zero_point.constant)) {
    return x.real->numbers;
  }
  Symbol steps = builder.cast(x, DataType::float32);
  if (q.zero_point) steps = builder.apply("Sub", {steps, as_real_operand(builder, q.zero_point, x, q.axis)});
  const Symbol real = builder.apply("Mul", {steps, as_real_operand(builder, q.scale, x, q.axis)});
  return q.scale.constant && q.scale.constant.type() != DataType::float32 ? builder.cast(real, q.scale.constant.type())
                                                                          : real;
}

Symbol quantise(Builder& builder, const Symbol& x, const Quantisation& q, DataType default_type) {
  require_support(!q.zero_point.value || q.axis == 0, "its zero point must be a constant");
  const DataType type = q.zero_point.constant ? q.zero_point.constant.type() : default_type;
  require_support(!is_floating(type) && type != DataType::boolean && size_of(type) <= 2, "quantising to ", type,
                  " is not supported");
  const auto low = static_cast<float>(range_of(type).lowest / (q.has_four_bits ? 16 : 1));
  const auto high = q.has_four_bits ? low + 15 : static_cast<float>(range_of(type).highest);
  const Symbol unrounded = builder.apply("Div", {x, as_real_operand(builder, q.scale, x, q.axis)});
  Symbol steps = builder.apply("Round", {unrounded});
  if (q.zero_point) steps = builder.apply("Add", {steps, as_real_operand(builder, q.zero_point, x, q.axis)});
  Symbol result = builder.cast(builder.apply("Clip", {steps, scalar(low), scalar(high)}), type);

  // fp16 could not count the steps of 16 bits, so those stay integers.
  if (x.constant || !q.is_one_constant() || size_of(type) > 1) return result;
  const float zero = only_number(q.zero_point.constant);
  const Symbol saturated = builder.apply("Clip", {unrounded, scalar(low - zero), scalar(high - zero)});
  const Symbol real =
      builder.apply("Mul", {builder.apply("Round", {saturated}), scalar(only_number(q.scale.constant))});
  result.real = std::make_shared<RealForm>(RealForm{real, q.scale.constant, Tensor({}, {zero}).cast(type)});
  return result;
}

}  // namespace texelnet::importing
