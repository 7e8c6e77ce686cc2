// Layers that reorder or repeat all of a tensor.

#include <algorithm>

#include "layers/reduce.hpp"
#include "layers/registry.hpp"
#include "layers/remap.hpp"

namespace texelnet::layers {
namespace {

std::vector<int> order_of_transpose(const Call& call) {
  std::vector<int> order = axes_from(0, call.rank());
  std::reverse(order.begin(), order.end());
  if (call.attributes.has("perm")) order = resolve_axes(call.attributes.integers("perm"), call.rank());
  require(std::ssize(order) == call.rank(), "its order has ", order.size(), " axes, but its input has shape ",
          call.sizes());
  return order;
}

std::vector<Remapping> describe_transpose(const Call& call) {
  const std::vector<int> order = order_of_transpose(call);
  Sizes shape;
  for (int axis : order) shape.push_back(call.sizes()[axis]);
  return {{shape, ir::IndexMap::transposing(order)}};
}

class TransposeOperator : public Remap {
 public:
  TransposeOperator() : Remap(Signature{}, describe_transpose) {}
  std::optional<std::vector<int>> as_transpose(const Call& call) const override { return order_of_transpose(call); }
  std::vector<const Term*> lower(const Lowering& lowering) const override {
    return {lowering.terms.transpose(lowering.input(0), order_of_transpose(lowering.call))};
  }
};

std::vector<Remapping> describe_expand(const Call& call) {
  const Sizes shape = broadcast_shapes(call.sizes(), call.numbers(1));
  return {{shape, ir::IndexMap::broadcasting(call.sizes(), shape)}};
}

std::vector<Remapping> describe_tile(const Call& call) {
  const Sizes repeats = call.numbers(1);
  require(std::ssize(repeats) == call.rank(), "it has ", repeats.size(), " repeats for an input of shape ",
          call.sizes());
  Remapping result{call.sizes(), ir::IndexMap::identity(call.rank())};
  for (int axis = 0; axis < call.rank(); ++axis) {
    if (!surely_equal(repeats[axis], 1)) result.map.digits[axis].modulus = call.sizes()[axis];
    result.shape[axis] = element_count(Sizes{call.sizes()[axis], repeats[axis]});
  }
  return {result};
}

Index block_size_of(const Call& call) {
  const Index size = call.attributes.integer("blocksize");
  require(size > 0 && size < 1 << 15, "its block size cannot be ", size);
  require(call.rank() == 4, "its input must have four axes, but has shape ", call.sizes());
  return size;
}

bool keeps_channels_together(const graph::Attributes& attributes) {
  return attributes.choice("mode", {"DCR", "CRD"}) == 1;
}

std::vector<Remapping> describe_depth_to_space(const Call& call) {
  const Index size = block_size_of(call);
  const Sizes& input = call.sizes();
  require(input[1] % (size * size) == 0, "its ", input[1], " channels do not form blocks of ", size, "x", size);
  const Index channels = input[1].fixed() / (size * size);
  const bool by_channel = keeps_channels_together(call.attributes);
  const Index column_step = by_channel ? 1 : channels;
  const std::vector<ir::Digit> digits{{0, 0},
                                      {1, 1, by_channel ? size * size : 1},
                                      {2, 1, column_step * size, 1, size},
                                      {3, 1, column_step, 1, size},
                                      {2, 2, 1, size},
                                      {3, 3, 1, size}};
  return {{{input[0], channels, input[2] * size, input[3] * size}, {digits, Sizes(4)}}};
}

std::vector<Remapping> describe_space_to_depth(const Call& call) {
  const Index size = block_size_of(call);
  const Sizes& input = call.sizes();
  require(input[2] % size == 0 && input[3] % size == 0, "an input of shape ", input, " does not form blocks of ", size);
  // An output channel counts through the input's channels, and through the rows and the columns of a block.
  const Index column_step = keeps_channels_together(call.attributes) ? 1 : input[1].fixed();
  const Index channel_step = keeps_channels_together(call.attributes) ? size * size : 1;
  const std::vector<ir::Digit> digits{{0, 0},       {1, 1, 1, channel_step, input[1]},
                                      {2, 2, size}, {1, 2, 1, column_step * size, size},
                                      {3, 3, size}, {1, 3, 1, column_step, size}};
  return {{{input[0], input[1] * size * size, input[2] / size, input[3] / size}, {digits, Sizes(4)}}};
}

}  // namespace

void add_rearrangements(Registry& registry) {
  registry["Transpose"] = std::make_shared<TransposeOperator>();
  registry["Expand"] = std::make_shared<Remap>(Signature{2, 2, {1}}, describe_expand);
  registry["Tile"] = std::make_shared<Remap>(Signature{2, 2, {1}}, describe_tile);
  registry["DepthToSpace"] = std::make_shared<Remap>(Signature{}, describe_depth_to_space);
  registry["SpaceToDepth"] = std::make_shared<Remap>(Signature{}, describe_space_to_depth);
}

}  // namespace texelnet::layers
