#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "core/shape.hpp"
#include "core/size.hpp"
#include "graph/attributes.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet::graph {

// What is known of one tensor in a graph.
struct Operand {
  Sizes sizes;
  DataType type = DataType::float32;
  Tensor value = {};   // Set for constants, and for every input of a reference.
  Sizes numbers = {};  // The elements of a short list of integers that follow from open sizes, such as a shape.

  // A plan that relies on this holds only for this frame's sizes.
  Shape shape() const { return sizes.fixed(); }
  bool is_known() const { return value || !numbers.empty(); }
};

// The longest list whose elements are followed as sizes.
inline constexpr Index most_followed_numbers = 16;

inline Operand operand_of(const Tensor& tensor) { return {tensor.shape(), tensor.type(), tensor}; }
inline Tensor empty_tensor(const Operand& like) { return Tensor(like.shape(), {}).cast(like.type); }

// y = x * scale + shift, with one pair for each channel.
struct ChannelAffine {
  std::vector<float> scale;
  std::vector<float> shift;
};

// The axes along which a layer's outputs are counted.
struct OutputAxes {
  int of_weights;
  int of_result;
};

// One use of an operator.
struct Call {
  const Attributes& attributes;
  std::vector<const Operand*> inputs;  // Null where an optional input is left out.
  int output_count = 1;

  int count() const { return static_cast<int>(inputs.size()); }
  bool has(int i) const { return i < count() && inputs[i] != nullptr; }
  // The first leaves open sizes open. The second is simpler, but each new size then needs a new plan.
  const Sizes& sizes(int i = 0) const { return inputs[i]->sizes; }
  Shape shape(int i = 0) const { return inputs[i]->shape(); }
  int rank(int i = 0) const { return rank_of(sizes(i)); }
  bool is_single(int i) const { return element_count(sizes(i)) == 1; }
  DataType type(int i = 0) const { return inputs[i]->type; }
  const Tensor& value(int i = 0) const { return inputs[i]->value; }

  // A known input's elements, converted. Empty if the input is left out. Only the first leaves open sizes open.
  Sizes numbers(int i) const;
  Integers integers(int i) const;
  std::vector<float> floats(int i) const;
};

// Some of a layer's first 32 inputs.
class Positions {
 public:
  constexpr Positions(std::initializer_list<int> positions = {}) {
    for (const int position : positions) bits_ |= 1U << position;
  }

  bool contains(int position) const { return position < 32 && (bits_ >> position & 1U) != 0; }

 private:
  std::uint32_t bits_ = 0;
};

// What can be checked before any size is known.
struct Signature {
  static constexpr int many = 1 << 20;

  int min_inputs = 1;
  int max_inputs = 1;
  Positions constant_inputs = {};  // These must be known on the host before the layer is compiled.
  int max_outputs = 1;
  bool reads_only_shapes = false;  // Its result is a constant whatever its inputs hold.
  bool takes_real_sizes = false;   // Its constant inputs may be real numbers that change from frame to frame.
  bool is_branch = false;          // Its readers get input 1 if the constant input 0 is true, else input 2.
  const char* shorthands = "";     // The attributes that Layer's named setters, such as pad(), may set.
  Positions index_inputs = {};     // These say where in another input to look.

  // It has no shader, and selects by value. infer() may give upper bounds, and reference() then gives the true lengths.
  bool runs_on_host = false;

  // It checks its input, and is left out of the resolved graph unless it changes the element type.
  bool only_adapts = false;
  bool is_identity = false;
  bool is_heavy = false;  // It never runs on the host beside the GPU, however small it is.
};

class Loop;

// What a layer means. Errors need not name the layer: the caller adds that.
class Operator {
 public:
  Operator() = default;
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;
  virtual ~Operator() = default;

  virtual Signature signature() const { return {}; }

  // Throws for attributes that no input could make right.
  virtual void check(const Attributes& /*attributes*/) const {}

  // The shapes and types of the outputs. It validates the call, so the other methods need not.
  virtual std::vector<Operand> infer(const Call& call) const = 0;

  // The outputs, computed plainly on the CPU. The caller casts them to the types in `outputs`.
  virtual std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const = 0;
  virtual bool has_reference() const { return true; }
  virtual bool has_shader() const { return false; }  // It is a layers::GpuOperator.

  // The same for shape arithmetic: the inputs are short lists that are all known, and some are open. Without this, the
  // layer is computed in each frame.
  virtual std::optional<std::vector<Sizes>> follow_sizes(const Call& /*call*/,
                                                         const std::vector<Operand>& /*outputs*/) const {
    return std::nullopt;
  }

  // About how many steps reference() takes, if that can be far more than it has inputs and outputs.
  virtual double steps(const Call& /*call*/, const Sizes& /*output*/) const { return 0; }

  // Set if the call only scales and shifts each channel of its one input that is not constant.
  virtual std::optional<ChannelAffine> as_affine(const Call& /*call*/) const { return std::nullopt; }

  // Set if the call only reorders the axes of its one input, as its attribute "perm" says: output axis i is order[i].
  virtual std::optional<std::vector<int>> as_transpose(const Call& /*call*/) const { return std::nullopt; }

  // Set if it joins its inputs along this axis.
  virtual std::optional<Index> as_concat(const Attributes& /*attributes*/) const { return std::nullopt; }

  virtual const Loop* as_loop() const { return nullptr; }

  // Whether each element of its one output depends only on the inputs' elements at the same position.
  virtual bool is_pointwise() const { return false; }

  // Whether each row of its one output, along the last axis, depends only on that row of input 0 and on constants.
  virtual bool works_on_rows(const Call& /*call*/) const { return false; }

  // Operators with the same identity give the same results for the same call.
  virtual const void* identity() const { return this; }

  // Whether each element of its outputs is one of its inputs' elements, and so needs no more room than they do.
  virtual bool only_picks(const Call& /*call*/) const { return false; }

  // Set if the call is a sum with constant weights, input 1, that would give more outputs for more weights. Its bias,
  // input 2, must be a constant with one number for each output, or be left out.
  virtual std::optional<OutputAxes> as_weighted_sum(const Call& /*call*/) const { return std::nullopt; }

  // Whether the call can take a following ChannelAffine into its weights.
  virtual bool absorbs_affine(const Call& /*call*/) const { return false; }
};

}  // namespace texelnet::graph
