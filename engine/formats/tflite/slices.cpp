// Operators that cut tensors, join them, or add to their edges.

#include <algorithm>

#include "formats/tflite/quantised.hpp"
#include "formats/tflite/rules.hpp"

namespace texelnet::tflite {
namespace {

Integers all_positions(const Arranged& x) { return x.positions_of(file_order(x.rank())); }
Symbol wide_list(Node& node, std::size_t input) { return node.builder.cast(node.plain(input), DataType::int64); }

void import_concatenation(Node& node, const char* layer) {
  enum { axis, activation };
  if (node.declared_outputs[0].type != DataType::uint8) give_inputs_the_steps_of_the_result(node);
  const Arranged joined{{}, node.common_order()};
  Symbols parts;
  for (const Arranged& part : node.inputs) parts.push_back(node.arrange(part, joined.order));
  const Layer concat = layer_with(layer, "axis", joined.position_of(node.op.options.integer(axis)));
  node.give(node.activate(node.builder.apply(concat, parts), activation), joined.order);
}

void import_pack(Node& node, const char* layer) {
  enum { axis = 1 };
  const Index new_axis = node.op.options.integer(axis);
  Symbols parts;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    parts.push_back(node.apply("Unsqueeze", node.plain(i), list_of({new_axis})));
  }
  node.give_plain(node.builder.apply(layer_with(layer, "axis", new_axis), parts), node.input(0).rank() + 1);
}

// Into as many parts as the operator has outputs. They are equal if `sizes` is left out.
Symbols split_at(Node& node, const Arranged& x, Index position, const Symbol& sizes = left_out) {
  const auto count = static_cast<int>(node.declared_outputs.size());
  return node.builder.apply_all(layer_with("Split", "axis", position).outputs(count), {x.symbol, sizes});
}

void import_unpack(Node& node, const char* /*layer*/) {
  enum { axis = 1 };
  const Arranged& x = node.input(0);
  const Index position = x.position_of(node.op.options.integer(axis));
  for (const Symbol& part : split_at(node, x, position)) {
    node.give(node.apply("Squeeze", part, list_of({position})), x.order_without({position}));
  }
}

void import_equal_split(Node& node, const char* /*layer*/) {
  const Arranged& x = node.input(1);
  for (const Symbol& part : split_at(node, x, x.position_of(node.integer(0)))) node.give(part, x.order);
}

void import_split_by_sizes(Node& node, const char* /*layer*/) {
  const Arranged& x = node.input(0);
  const Index position = x.position_of(node.integer(2));
  Symbol sizes = wide_list(node, 1);
  if (!sizes.constant || std::count(sizes.constant.integers().begin(), sizes.constant.integers().end(), -1) != 0) {
    // A size of -1 takes what the others leave.
    const Symbol total = node.apply("Gather", node.apply("Shape", x.symbol), list_of({position}));
    const Symbol rest = node.apply("Sub", total, node.apply("ReduceSum", node.apply("Max", sizes, list_of({0}))));
    sizes = node.apply("Where", node.apply("Less", sizes, list_of({0})), rest, sizes);
  }
  for (const Symbol& part : split_at(node, x, position, sizes)) node.give(part, x.order);
}

void import_slice(Node& node, const char* /*layer*/) {
  const Arranged& x = node.input(0);
  const Symbol starts = wide_list(node, 1);
  const Symbol sizes = wide_list(node, 2);
  const Symbol takes_rest = node.apply("Less", sizes, list_of({0}));
  const Symbol ends = node.apply("Where", takes_rest, list_of({far_end}), node.apply("Add", starts, sizes));
  node.give(node.slice(x.symbol, starts, ends, all_positions(x)), x.order);
}

// It indexes as NumPy does. Each mask has a bit for each entry of its three lists.
void import_strided_slice(Node& node, const char* /*layer*/) {
  enum { open_start_mask, open_end_mask, ellipsis_mask, new_axis_mask, single_mask, ends_are_lengths };
  const Arranged& x = node.input(0);
  const Integers steps = node.integers(3);
  require(steps.size() < 32, "it has too many strides");
  const auto is_in = [&](int mask, Index entry) { return ((node.op.options.integer(mask) >> entry) & 1) != 0; };
  Index skipped_by_ellipsis = x.rank();
  for (Index i = 0; i < std::ssize(steps); ++i) {
    if (!is_in(ellipsis_mask, i) && !is_in(new_axis_mask, i)) --skipped_by_ellipsis;
  }

  Symbol y = x.symbol;
  Integers dropped;
  Integers added;
  for (Index i = 0, axis = 0; i < std::ssize(steps); ++i) {
    if (is_in(ellipsis_mask, i)) {
      axis += skipped_by_ellipsis;
      continue;
    }
    if (is_in(new_axis_mask, i)) {
      added.push_back(axis + std::ssize(added) - std::ssize(dropped));
      continue;
    }
    const Index position = x.position_of(axis++);
    const bool is_single = is_in(single_mask, i);
    if (!is_single && steps[i] == 1 && is_in(open_start_mask, i) && is_in(open_end_mask, i)) continue;

    const auto entry = [&](int input) { return node.apply("Gather", wide_list(node, input), list_of({i})); };
    const bool is_forwards = steps[i] > 0;
    const Symbol start = is_in(open_start_mask, i) ? list_of({is_forwards ? 0 : -1}) : entry(1);
    if (is_single) {
      y = node.apply(layer_with("Gather", "axis", position), y, start);
      dropped.push_back(position);
      continue;
    }
    Symbol end = node.op.options.byte(ends_are_lengths) != 0 ? node.apply("Add", entry(1), entry(2)) : entry(2);
    if (is_in(open_end_mask, i)) end = list_of({is_forwards ? far_end : -far_end});
    if (!is_forwards && !is_in(open_start_mask, i)) {
      // From before the first element, a Slice would still give that one.
      const Symbol size = node.apply("Gather", node.apply("Shape", y), list_of({position}));
      end = node.apply("Where", node.apply("Less", start, node.apply("Neg", size)), list_of({0}), end);
    }
    y = node.slice(y, start, end, {position}, {steps[i]});
  }

  const Arranged cut{dropped.empty() ? y : node.apply("Squeeze", y, list_of(dropped)), x.order_without(dropped)};
  if (added.empty()) return node.give(cut.symbol, cut.order);
  const Symbol plain = node.arrange(cut, file_order(cut.rank()));
  node.give_plain(node.apply("Unsqueeze", plain, list_of(added)), cut.rank() + std::ssize(added));
}

Symbol backwards(Node& node, const Symbol& x, Index position, Index start, Index end) {
  return node.slice(x, list_of({start}), list_of({end}), {position}, {-1});
}

void import_reverse(Node& node, const char* /*layer*/) {
  const Arranged& x = node.input(0);
  Symbol y = x.symbol;
  for (Index position : x.positions_of(node.integers(1))) y = backwards(node, y, position, -1, -far_end);
  node.give(y, x.order);
}

// Input 1 has a row for each axis, with what goes before and after it.
void give_padded(Node& node, const char* mode) {
  const Arranged& x = node.input(0);
  const Symbol pads = node.apply("Reshape", node.arrange(node.input(1), {1, 0}), list_of({-1}));
  const Symbol fill = node.has(2) ? node.plain(2) : left_out;
  node.give(node.apply(layer_with("Pad", "mode", mode), x.symbol, pads, fill, list_of(all_positions(x))), x.order);
}

void import_pad(Node& node, const char* /*layer*/) { give_padded(node, "constant"); }

void import_mirror_pad(Node& node, const char* /*layer*/) {
  enum { repeats_edge };
  if (node.op.options.byte(repeats_edge) == 0) return give_padded(node, "reflect");
  const Integers pads = node.integers(1);
  if (std::all_of(pads.begin(), pads.end(), [](Index pad) { return pad <= 1; })) return give_padded(node, "edge");

  const Arranged& x = node.input(0);
  require(pads.size() == 2 * x.order.size(), "it needs ", 2 * x.rank(), " pads, not ", pads.size());
  Symbol y = x.symbol;
  for (Index position = 0; position < x.rank(); ++position) {
    const Index before = pads[2 * x.order[position]];
    const Index after = pads[2 * x.order[position] + 1];
    Symbols parts{y};
    if (before > 0) parts.insert(parts.begin(), backwards(node, y, position, before - 1, -far_end));
    if (after > 0) parts.push_back(backwards(node, y, position, -1, -1 - after));
    if (parts.size() > 1) y = node.builder.apply(layer_with("Concat", "axis", position), parts);
  }
  node.give(y, x.order);
}

}  // namespace

Rules slice_rules() {
  static constexpr Rule rules[]{
      {"CONCATENATION", import_concatenation, "Concat", Rule::rescales},
      {"PACK", import_pack, "Concat", Rule::picks},
      {"UNPACK", import_unpack, nullptr, Rule::picks},
      {"SPLIT", import_equal_split, nullptr, Rule::picks},
      {"SPLIT_V", import_split_by_sizes, nullptr, Rule::picks},
      {"SLICE", import_slice, nullptr, Rule::picks},
      {"STRIDED_SLICE", import_strided_slice, nullptr, Rule::picks},
      {"REVERSE_V2", import_reverse, nullptr, Rule::picks},
      {"PAD", import_pad, nullptr, Rule::picks},
      {"PADV2", import_pad, nullptr, Rule::picks},
      {"MIRROR_PAD", import_mirror_pad, nullptr, Rule::picks},
  };
  return rules;
}

}  // namespace texelnet::tflite
