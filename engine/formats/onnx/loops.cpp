// Loop and Scan. What they stack from turn to turn is a carried value that grows, and so is appended to in place.
#include "formats/importing/loops.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "formats/onnx/rules.hpp"

namespace texelnet::onnx {
namespace {

Symbol whole_number(Index value) { return {Tensor::from_integers({}, {value})}; }

// Concat takes this for nothing, whatever it is joined to.
Symbol empty_stack() { return {Tensor({0}, {})}; }

Symbol pushed(Builder& builder, const Symbol& stack, const Symbol& item, Index axis) {
  return builder.apply(Layer("Concat").set("axis", axis), {stack, builder.apply("Unsqueeze", {item, list_of({axis})})});
}

Symbol item_of(Builder& builder, const Symbol& stack, const Symbol& position, Index axis) {
  return builder.apply(Layer("Gather").set("axis", axis), {stack, position});
}

// After no turns, only the file can tell what would have been stacked.
Symbol or_declared_empty(Builder& builder, const Symbol& stack, const std::optional<TensorInfo>& item, Index axis) {
  if (!item) return stack;
  Shape shape = item->shape;
  std::replace(shape.begin(), shape.end(), any_size, Index{0});
  shape.insert(shape.begin() + resolve_axis(axis, rank_of(shape) + 1), 0);
  const Symbol is_empty = builder.apply("Equal", {builder.size_of(stack, 0), whole_number(0)});
  return builder.choose(is_empty, {Tensor(shape, {}).cast(item->type)}, stack);
}

Symbols import_loop(Builder& builder, Node& node) {
  const Body& body = node.body;
  require(
      body.input_count >= 2 && node.inputs.size() <= body.input_count && body.outputs.size() + 1 >= body.input_count,
      "its body does not match it");
  const std::size_t carried = body.input_count - 2;
  Symbols initial;
  for (std::size_t i = 0; i + 1 < body.outputs.size(); ++i)
    initial.push_back(i < carried ? node.input(2 + i) : empty_stack());

  Symbols results =
      add_loop(builder, node.input(0), node.input(1), initial, [&](const Symbol& number, const Symbols& values) {
        Symbols given{number, truth()};
        given.insert(given.end(), values.begin(), values.begin() + static_cast<Index>(carried));
        Symbols next = body.add(given);
        for (std::size_t i = carried; i < values.size(); ++i) next[1 + i] = pushed(builder, values[i], next[1 + i], 0);
        return next;
      });
  for (std::size_t i = carried; i < results.size(); ++i)
    results[i] = or_declared_empty(builder, results[i], body.outputs[1 + i], 0);
  return results;
}

// A Scan without its batch.
class Scanner {
 public:
  Scanner(Builder& builder, const Node& node, std::size_t input_count) : builder_(builder), body_(node.body) {
    const Index scanned = node.attributes.integer("num_scan_inputs");
    require(scanned >= 1 && scanned <= static_cast<Index>(input_count) && input_count == body_.input_count &&
                body_.outputs.size() + scanned >= input_count,
            "its body does not match it");
    states = input_count - scanned;
    const auto one_each = [&](const char* name, std::size_t count) {
      Integers list = node.attributes.has(name) ? node.attributes.integers(name) : Integers(count);
      require(list.size() == count, "its ", name, " must have ", count, " values, not ", list.size());
      return list;
    };
    input_axes_ = one_each("scan_input_axes", scanned);
    input_directions_ = one_each(node.opset < 9 ? "directions" : "scan_input_directions", scanned);
    output_axes_ = one_each("scan_output_axes", body_.outputs.size() - states);
    output_directions_ = one_each("scan_output_directions", output_axes_.size());
  }

  Symbol full_length(const Symbols& inputs) const { return builder_.size_of(inputs[states], input_axes_[0]); }

  Symbols scan(const Symbols& inputs, const Symbol& length) const {
    Symbols initial(inputs.begin(), inputs.begin() + static_cast<Index>(states));
    initial.resize(body_.outputs.size(), empty_stack());
    Symbols results = add_loop(builder_, length, {}, initial, [&](const Symbol& number, const Symbols& values) {
      return turn(inputs, length, number, values);
    });
    for (std::size_t i = states; i < results.size(); ++i) {
      const Index axis = output_axes_[i - states];
      if (output_directions_[i - states] != 0) {
        results[i] = builder_.apply(
            "Slice", {results[i], list_of({-1}), list_of({-max_elements}), list_of({axis}), list_of({-1})});
      }
      results[i] = or_declared_empty(builder_, results[i], body_.outputs[i], axis);
    }
    return results;
  }

  std::size_t states = 0;

 private:
  Symbols turn(const Symbols& inputs, const Symbol& length, const Symbol& number, const Symbols& values) const {
    Symbols given(values.begin(), values.begin() + static_cast<Index>(states));
    for (std::size_t i = 0; i < input_axes_.size(); ++i) {
      const Symbol position = input_directions_[i] == 0
                                  ? number
                                  : builder_.apply("Sub", {length, builder_.apply("Add", {number, whole_number(1)})});
      given.push_back(item_of(builder_, inputs[states + i], position, input_axes_[i]));
    }
    Symbols next = body_.add(given);
    for (std::size_t i = states; i < next.size(); ++i)
      next[i] = pushed(builder_, values[i], next[i], output_axes_[i - states]);
    next.insert(next.begin(), truth());
    return next;
  }

  Builder& builder_;
  const Body& body_;
  Integers input_axes_;
  Integers input_directions_;
  Integers output_axes_;
  Integers output_directions_;
};

// In opset 8, all its tensors have a batch in front, and the first input may give each sequence its own length.
Symbols import_batched_scan(Builder& builder, const Node& node) {
  require(node.inputs.size() > 1, "it has nothing to scan");
  const Symbols inputs(node.inputs.begin() + 1, node.inputs.end());
  const Scanner scanner(builder, node, inputs.size());
  const Symbols stacks(node.body.outputs.size(), empty_stack());
  return add_loop(
      builder, builder.size_of(inputs.back(), 0), {}, stacks, [&](const Symbol& number, const Symbols& values) {
        Symbols own;
        for (const Symbol& input : inputs) own.push_back(item_of(builder, input, number, 0));
        const Symbol full = scanner.full_length(own);
        const Symbol length = node.input(0) ? item_of(builder, node.input(0), number, 0) : full;

        Symbols next{truth()};
        for (Symbol result : scanner.scan(own, length)) {
          if (node.input(0) && next.size() > scanner.states) {
            const Symbol pads = builder.apply("Mul", {builder.apply("Sub", {full, length}), list_of({0, 1})});
            result = builder.apply("Pad", {result, pads, {}, list_of({0})});
          }
          next.push_back(pushed(builder, values[next.size() - 1], result, 0));
        }
        return next;
      });
}

Symbols import_scan(Builder& builder, Node& node) {
  if (node.opset < 9) return import_batched_scan(builder, node);
  const Scanner scanner(builder, node, node.inputs.size());
  return scanner.scan(node.inputs, scanner.full_length(node.inputs));
}

}  // namespace

void add_loops(Rules& rules) {
  rules["Loop"] = import_loop;
  rules["Scan"] = import_scan;
}

}  // namespace texelnet::onnx
