// Operators that take positions, or find them.

#include "core/data_type.hpp"
#include "formats/tflite/quantised.hpp"
#include "formats/tflite/rules.hpp"
#include "texelnet/layers.hpp"

namespace texelnet::tflite {
namespace {

void import_gather(Node& node, const char* layer) {
  enum { axis_field, batch_axes_field };
  const Arranged& x = node.input(0);
  const int index_rank = node.input(1).rank();
  const int axis = resolve_axis(node.op.options.integer(axis_field), x.rank());
  Index batch_axes = node.op.options.integer(batch_axes_field);
  if (batch_axes < 0) batch_axes += index_rank;
  const Index rank = x.rank() - 1 + index_rank - batch_axes;

  if (batch_axes != 0) {
    require_support(batch_axes == axis, "its axis must follow its batch axes");
    const Symbol tuples = node.apply("Unsqueeze", node.plain(1), list_of({-1}));
    node.give_plain(node.apply(layer_with("GatherND", "batch_dims", batch_axes), node.plain(0), tuples), rank);
  } else if (index_rank == 1) {
    node.give(node.apply(layer_with(layer, "axis", x.position_of(axis)), x.symbol, node.plain(1)), x.order);
  } else {
    node.give_plain(node.apply(layer_with(layer, "axis", axis), node.plain(0), node.plain(1)), rank);
  }
}

void import_embedding(Node& node, const char* layer) {
  if (is_floating(node.declared_outputs[0].type)) take_bytes_as_signed(node, 1);
  node.give_plain(node.apply(layer, node.plain(1), node.plain(0)), node.input(1).rank() - 1 + node.input(0).rank());
}

void import_gather_by_tuples(Node& node, const char* layer) {
  const Shape& tuples = node.declared(1).shape;
  require(!tuples.empty(), "its indices need an axis");
  const Index rank = node.input(1).rank() - 1 + node.input(0).rank() - tuples.back();
  node.give_plain(node.apply(layer, node.plain(0), node.plain(1)), rank);
}

// Updates for the same position add up.
void import_scatter(Node& node, const char* layer) {
  const Symbol zero = node.declared(1).steps ? scalar(0) : node.as_result_type(scalar(0));
  const Symbol zeros = node.apply("Expand", zero, node.plain(2));
  node.give_plain(node.apply(layer_with(layer, "reduction", "add"), zeros, node.plain(0), node.plain(1)),
                  node.length(2));
}

void import_one_hot(Node& node, const char* /*layer*/) {
  enum { axis_field };
  const int rank = node.input(0).rank() + 1;
  const int axis = resolve_axis(node.op.options.integer(axis_field), rank);
  Shape along_axis(rank, 1);
  along_axis[axis] = -1;
  const auto whole = [&](float number) { return node.builder.cast(scalar(number), DataType::int32); };
  const Symbol classes =
      node.apply("Reshape", node.apply("Range", whole(0), node.plain(1), whole(1)), list_of(along_axis));
  const Symbol is_hot = node.apply("Equal", node.apply("Unsqueeze", node.plain(0), list_of({axis})), classes);
  node.give_plain(node.apply("Where", is_hot, node.plain(2), node.plain(3)), rank);
}

// Each element inside the window looks its update up, one axis after the other.
layers::Parts compose_updated_slice(layers::Composer& composer) {
  using layers::Part;
  const Part whole = composer.input(0);
  Part update = composer.needed(1);
  const Part starts = composer.apply("CastLike", {composer.needed(2), composer.scalar(0)});
  require(update->rank() == whole->rank() && element_count(starts->shape()) == whole->rank(),
          "its update and its starts must suit ", whole->shape());
  const auto clamped = [&](Part x, const Size& last) {
    return composer.precise(composer.apply("Min", {composer.apply("Relu", {x}), composer.real(last)}));
  };
  Part is_inside = nullptr;
  for (int axis = 0; axis < whole->rank(); ++axis) {
    const Size size = whole->size(axis);
    const Size length = update->size(axis);
    require(length <= size, "its update of shape ", update->shape(), " does not fit in ", whole->shape());
    if (length == size) continue;
    const Part start = clamped(composer.slice(starts, 0, axis, axis + 1), size - length);
    const Part offset = composer.precise(composer.apply("Sub", {composer.counting(size, axis, whole->rank()), start}));
    const Part within = clamped(offset, length - 1);
    const Part fits = composer.apply("Equal", {offset, within});
    is_inside = is_inside == nullptr ? fits : composer.apply("And", {is_inside, fits});
    if (length == 1) continue;
    const Part indices = composer.apply(Cast(DataType::int64), {composer.reshape(within, {size})});
    update = composer.apply(Gather(axis), {update, indices});
  }
  return {is_inside == nullptr ? update : composer.apply("Where", {is_inside, update, whole})};
}

void import_updated_slice(Node& node, const char* /*layer*/) {
  const Layer layer = importing::composite(node.op.name, compose_updated_slice);
  node.give_plain(node.apply(layer, node.plain(0), node.plain(1), node.plain(2)), node.input(0).rank());
}

void import_true_positions(Node& node, const char* layer) { node.give(node.apply(layer, node.plain(0)), {1, 0}); }

}  // namespace

Rules indexing_rules() {
  static constexpr Rule rules[]{
      {"GATHER", import_gather, "Gather", Rule::picks},
      {"EMBEDDING_LOOKUP", import_embedding, "Gather", Rule::picks},
      {"GATHER_ND", import_gather_by_tuples, "GatherND", Rule::picks},
      {"SCATTER_ND", import_scatter, "ScatterND"},
      {"DYNAMIC_UPDATE_SLICE", import_updated_slice, nullptr, Rule::picks},
      {"ONE_HOT", import_one_hot},
      {"WHERE", import_true_positions, "NonZero"},
  };
  return rules;
}

}  // namespace texelnet::tflite
