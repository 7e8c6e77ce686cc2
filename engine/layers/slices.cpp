// Layers that take part of a tensor, or add to its edges.

#include <algorithm>
#include <numeric>

#include "core/data_type.hpp"
#include "layers/reduce.hpp"
#include "layers/registry.hpp"
#include "layers/remap.hpp"

namespace texelnet::layers {
namespace {

Remapping whole_input(const Call& call) { return {call.sizes(), ir::IndexMap::identity(call.rank())}; }

std::vector<Remapping> describe_slice(const Call& call) {
  const Sizes starts = call.numbers(1);
  const Sizes ends = call.numbers(2);
  Integers listed = call.integers(3);
  for (Index axis = 0; !call.has(3) && axis < std::ssize(starts); ++axis) listed.push_back(axis);
  const std::vector<int> axes = resolve_axes(listed, call.rank());
  const Integers steps = call.has(4) ? call.integers(4) : Integers(starts.size(), 1);
  require(ends.size() == starts.size() && axes.size() == starts.size() && steps.size() == starts.size(),
          "its starts, ends, axes and steps differ in length");

  Remapping result = whole_input(call);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    require(steps[i] != 0, "a step is zero");
    const Size size = call.sizes()[axes[i]];
    if (surely_equal(size, 0)) continue;
    const Index longest = size.is_open() ? max_elements : size.fixed();
    const Index step = std::clamp(steps[i], -longest, longest);
    const auto place = [&](const Size& at, const Size& least) {
      const Size last = step > 0 ? size : size - 1;
      if (!at.is_open() && (at >= max_elements || at < -max_elements)) return at > 0 ? last : least;
      return min(max(at < 0 ? at + size : at, least), last);
    };
    const Size start = place(starts[i], 0);
    const Size distance = (place(ends[i], step > 0 ? 0 : -1) - start) * (step > 0 ? 1 : -1);
    result.shape[axes[i]] = ceil_div(max(distance, 0), std::abs(step));
    result.map.offsets[axes[i]] = start;
    result.map.digits[axes[i]].step = step;
  }
  return {result};
}

std::vector<Remapping> describe_split(const Call& call) {
  const int axis = resolve_axis(call.attributes.integer("axis", 0), call.rank());
  const Size total = call.sizes()[axis];
  Sizes sizes = call.numbers(1);
  if (sizes.empty()) {
    sizes.assign(call.output_count, ceil_div(total, call.output_count));
    sizes.back() = total - sizes[0] * (call.output_count - 1);
  }
  require(std::ssize(sizes) == call.output_count, "it has ", sizes.size(), " sizes for ", call.output_count,
          " outputs");
  std::vector<Remapping> parts;
  Size start = 0;
  for (const Size size : sizes) {
    require(size >= 0 && size <= total, "a part of ", size, " does not fit an axis of ", total);
    parts.push_back(whole_input(call));
    parts.back().shape[axis] = size;
    parts.back().map.offsets[axis] = start;
    start += size;
  }
  require(start == total, "its parts add up to ", start, ", but the axis has ", total);
  return parts;
}

std::vector<Remapping> describe_gather(const Call& call) {
  require(!is_floating(call.type(1)), "its indices are ", call.type(1), ", not integers");
  const int axis = resolve_axis(call.attributes.integer("axis", 0), call.rank());
  const Size size = call.sizes()[axis];
  Remapping result = whole_input(call);
  result.shape.erase(result.shape.begin() + axis);
  result.shape.insert(result.shape.begin() + axis, call.sizes(1).begin(), call.sizes(1).end());
  result.map.digits.erase(result.map.digits.begin() + axis);
  for (ir::Digit& digit : result.map.digits) digit.from += digit.from > axis ? call.rank(1) - 1 : 0;

  const auto require_inside = [&](const Size& index) {
    require(index >= -size && index < size, "the index ", index, " is outside an axis of ", size);
  };
  for (const Index index : call.value(1) ? call.integers(1) : Integers()) require_inside(index);
  if (call.inputs[1]->is_known() && call.is_single(1)) {
    const Size index = call.numbers(1)[0];
    require_inside(index);
    result.map.offsets[axis] = index < 0 ? index + size : index;
  } else {
    result.map.lookup_axis = axis;
  }
  return {result};
}

ir::Edge pad_edge(const graph::Attributes& attributes) {
  return static_cast<ir::Edge>(1 + attributes.choice("mode", {"constant", "reflect", "edge", "wrap"}));
}

std::vector<Remapping> describe_pad(const Call& call) {
  const Sizes pads = call.numbers(1);
  const std::vector<int> axes = call.has(3) ? resolve_axes(call.integers(3), call.rank()) : axes_from(0, call.rank());
  require(pads.size() == 2 * axes.size(), "it needs ", 2 * axes.size(), " pads, not ", pads.size());
  for (const Size pad : pads) require(pad > -max_elements && pad < max_elements, "a pad of ", pad, " is too large");
  Remapping result = whole_input(call);
  result.map.edge = pad_edge(call.attributes);
  if (const std::vector<float> fill = call.floats(2); !fill.empty()) result.map.fill = fill[0];
  if (!is_floating(call.type())) require_support(std::abs(result.map.fill) < 0x1p62F, "its value is too large");
  for (std::size_t i = 0; i < axes.size(); ++i) {
    result.shape[axes[i]] += pads[i] + pads[axes.size() + i];
    result.map.offsets[axes[i]] = -pads[i];
  }
  if (result.map.edge == ir::Edge::constant ||
      std::none_of(pads.begin(), pads.end(), [](const Size& pad) { return pad < 0; })) {
    return {result};
  }

  // Negative pads crop first, so what they remove is never repeated on the other side.
  result.crop_start = Sizes(call.rank());
  result.crop_shape = call.sizes();
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const int axis = axes[i];
    result.crop_start[axis] = max(-pads[i], 0);
    result.crop_shape[axis] -= result.crop_start[axis] + max(-pads[axes.size() + i], 0);
    result.map.offsets[axis] -= result.crop_start[axis];
    require(result.crop_shape[axis] > 0 || result.shape[axis] == 0, "its pads leave nothing of axis ", axis,
            " to repeat");
  }
  return {result};
}

class PadOperator : public Remap {
 public:
  PadOperator() : Remap(Signature{2, 4, {1, 2, 3}}, describe_pad) {}
  void check(const graph::Attributes& attributes) const override { pad_edge(attributes); }
};

}  // namespace

void add_slices(Registry& registry) {
  registry["Slice"] = std::make_shared<Remap>(Signature{3, 5, {1, 2, 3, 4}}, describe_slice);
  registry["Split"] = std::make_shared<Remap>(Signature{1, 2, {1}, Signature::many}, describe_split);
  registry["Gather"] =
      std::make_shared<Remap>(Signature{.min_inputs = 2, .max_inputs = 2, .index_inputs = {1}}, describe_gather);
  registry["Pad"] = std::make_shared<PadOperator>();
}

}  // namespace texelnet::layers
