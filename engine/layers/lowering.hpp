#pragma once

#include <functional>
#include <vector>

#include "core/text.hpp"
#include "graph/operator.hpp"
#include "ir/terms.hpp"

namespace texelnet::layers {

using graph::Call;
using graph::Operand;
using graph::Signature;
using ir::KernelCode;
using ir::PrecisionRule;
using ir::Term;

// Mesa's software rasteriser ends a shader's loops after 65,535 iterations in all, without a word.
inline constexpr Index max_loop_steps = 32768;

struct WeightMatrix;

// One call of a layer, as it is turned into terms.
struct Lowering {
  const Call& call;
  const std::vector<Operand>& outputs;
  const std::optional<graph::ChannelAffine>& affine;
  ir::Terms& terms;
  std::function<const Term*(int)> input;
  bool counts_every_digit = false;  // Its result is an integer that does not just become a float.

  const Sizes& output_shape() const { return outputs[0].sizes; }
};

// An operator that runs on the GPU. It describes its work as terms, and never draws.
class GpuOperator : public graph::Operator {
 public:
  bool has_shader() const final { return true; }

  // Set if it is a product with this one matrix.
  virtual const WeightMatrix* as_product() const { return nullptr; }

  // A term for each output.
  virtual std::vector<const Term*> lower(const Lowering& lowering) const = 0;
};

// Throws unless a shader can hold each position along an axis of this size as a value.
inline void require_exact_positions(const Size& size) {
  require_support(size.most() <= max_exact_integer, "its axis of ", size.most(), " is past the limit of ",
                  max_exact_integer, " positions");
}

// The term of a constant, or of a list of sizes.
inline const Term* known_term(ir::Terms& terms, const Operand& operand) {
  return operand.value ? terms.constant(operand.value) : terms.list(operand.numbers, operand.sizes);
}

// Brings a number into the range of an integer type, as a cast does.
const Term* wrapped(ir::Terms& terms, const Term* number, DataType type);

// For Operator::steps(): each element of `output` takes this many.
inline double steps_for_each(const Sizes& output, const Size& steps) {
  return static_cast<double>(element_count(output.usual())) * static_cast<double>(steps.usual());
}

// Operator::follow_sizes() for a layer that only moves its inputs' elements, but for those that say where.
std::optional<std::vector<Sizes>> moved_sizes(const graph::Operator& mover, const Call& call,
                                              const std::vector<Operand>& outputs);

// For references: a tensor's elements, and a tensor of `like`'s shape that is floating-point if `like` is.
std::vector<double> doubles_of(const Tensor& tensor);
Tensor tensor_like(const Operand& like, const std::vector<double>& values);

}  // namespace texelnet::layers
