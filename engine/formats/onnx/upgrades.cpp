#include <algorithm>

#include "core/elements.hpp"
#include "core/text.hpp"
#include "formats/onnx/rules.hpp"

namespace texelnet::onnx {
namespace {

// Much that was once an attribute is now an input.
void move_to_input(Node& node, const std::string& attribute, std::size_t position) {
  const auto entry = node.attributes.values.extract(attribute);
  if (!entry) return;
  if (const auto* integers = std::get_if<Integers>(&entry.mapped())) {
    node.set_input(position, list_of(*integers));
  } else if (const auto* integer = std::get_if<Index>(&entry.mapped())) {
    node.set_input(position, list_of({*integer}));
  } else if (const auto* reals = std::get_if<std::vector<float>>(&entry.mapped())) {
    node.set_input(position, {Tensor({static_cast<Index>(reals->size())}, *reals)});
  } else {
    const auto* real = std::get_if<float>(&entry.mapped());
    require(real != nullptr, "the attribute ", attribute, " has the wrong type");
    node.set_input(position, scalar(*real));
  }
}

// Such a node's attributes become its inputs 1, 2 and so on.
Symbols import_moving(Builder& builder, Node& node, std::initializer_list<const char*> attributes) {
  std::size_t position = 1;
  for (const char* attribute : attributes) move_to_input(node, attribute, position++);
  return import_plain(builder, node);
}

bool has_text(const Node& node, const std::string& attribute, const char* wanted) {
  const auto found = node.attributes.values.find(attribute);
  const auto* value = found == node.attributes.values.end() ? nullptr : std::get_if<std::string>(&found->second);
  return value != nullptr && *value == wanted;
}

void rename_modes(Node& node) {
  if (has_text(node, "mode", "bilinear")) node.attributes.values["mode"] = std::string("linear");
  if (has_text(node, "mode", "bicubic")) node.attributes.values["mode"] = std::string("cubic");
}

Symbols import_grid_sample(Builder& builder, Node& node) {
  rename_modes(node);
  return import_plain(builder, node);
}

Layer asymmetric_resize(const Node& node, const char* rounding) {
  return node.as("Resize").set("coordinate_transformation_mode", "asymmetric").set("nearest_mode", rounding);
}

Symbols import_upsample(Builder& builder, Node& node) {
  rename_modes(node);
  if (node.attributes.has("height_scale")) {
    node.attributes.values["scales"] =
        std::vector<float>{1, 1, node.attributes.real("height_scale", 1), node.attributes.real("width_scale", 1)};
  }
  move_to_input(node, "scales", 1);
  return {builder.apply(asymmetric_resize(node, "floor"), {node.input(0), {}, node.input(1)})};
}

// In opset 10, nearest rounds down along the axes that grow, and up along those that shrink.
Symbols import_resize_10(Builder& builder, Node& node) {
  const Symbol& scales = node.input(1);
  const std::vector<float> known = scales.constant ? floats_of(scales.constant) : std::vector<float>();
  const auto any_scale = [&](auto test) { return !scales.constant || std::any_of(known.begin(), known.end(), test); };
  if (has_text(node, "mode", "linear") || !any_scale([](float scale) { return scale < 1; })) {
    return import_upsample(builder, node);
  }
  const Symbol shrinking = builder.apply("Min", {scales, scalar(1)});
  const Symbol shrunk = builder.apply(asymmetric_resize(node, "ceil"), {node.input(0), {}, shrinking});
  if (!any_scale([](float scale) { return scale > 1; })) return {shrunk};
  return {builder.apply(asymmetric_resize(node, "floor"), {shrunk, {}, builder.apply("Max", {scales, scalar(1)})})};
}

Symbols import_resize(Builder& builder, Node& node) {
  if (node.opset < 11) return import_resize_10(builder, node);
  // Before opset 13, an input that did not apply had to be there, but empty.
  for (std::size_t i = 1; i < node.inputs.size(); ++i) {
    if (node.inputs[i].constant && node.inputs[i].constant.size() == 0) node.inputs[i] = {};
  }
  return import_plain(builder, node);
}

// Before opset 13, it ran over all the axes from `axis` on.
Symbols import_softmax(Builder& builder, Node& node) {
  const Index axis = node.attributes.integer("axis", 1);
  if (node.opset >= 13 || axis == -1) return import_plain(builder, node);
  const Symbol& x = node.input(0);
  const Symbol kept = builder.apply(Layer("Shape").set("end", axis), {x});
  const Symbol rows =
      builder.apply("Reshape", {x, builder.apply(Layer("Concat").set("axis", 0), {kept, list_of({-1})})});
  return {builder.apply("Reshape", {builder.apply(Layer(node.op), {rows}), builder.apply("Shape", {x})})};
}

// Before opset 7, the second input could be lined up with any axis of the first.
Symbols import_broadcasting(Builder& builder, Node& node) {
  if (node.attributes.flag("broadcast") && node.attributes.has("axis")) {
    node.set_input(1, builder.line_up(node.input(1), node.input(0), node.attributes.integer("axis")));
  }
  return import_plain(builder, node);
}

// Before opset 7, a list of slopes ran along the channels.
Symbols import_prelu(Builder& builder, Node& node) {
  const Symbol& slope = node.input(1);
  if (node.opset < 7 && slope.constant.shape().size() <= 1) node.set_input(1, builder.line_up(slope, node.input(0), 1));
  return import_plain(builder, node);
}

Symbols import_batch_normalization(Builder& builder, Node& node) {
  require_support(!node.attributes.flag("training_mode") && node.output_count == 1,
                  "it is in training mode: export the model after model.eval()");
  require_support(node.attributes.flag("spatial", true) || node.input(1).constant.shape().size() == 1,
                  "statistics for each pixel (spatial=0) are not supported");
  const auto is_constant = [](const Symbol& input) { return static_cast<bool>(input.constant); };
  if (node.inputs.size() != 5 || std::all_of(node.inputs.begin() + 1, node.inputs.end(), is_constant)) {
    return import_plain(builder, node);
  }
  // tf2onnx writes a layer normalisation as one of these, with statistics that the network computes.
  const Symbol& x = node.input(0);
  const Symbol variance = builder.apply("Add", {node.input(4), scalar(node.attributes.real("epsilon", 1e-5F))});
  const Symbol factor = builder.apply("Div", {node.input(1), builder.apply("Sqrt", {variance})});
  const Symbol centred = builder.apply("Sub", {x, builder.line_up(node.input(3), x, 1)});
  const Symbol scaled = builder.apply("Mul", {centred, builder.line_up(factor, x, 1)});
  return {builder.apply("Add", {scaled, builder.line_up(node.input(2), x, 1)})};
}

// Its later outputs are optional, and cost work or are unsupported.
Symbols import_wanted_outputs(Builder& builder, Node& node) {
  node.output_count = node.wanted_count;
  return import_plain(builder, node);
}

// The weights show its rank even while the input's sizes are open, so it can be refused at load.
Symbols import_convolution(Builder& builder, Node& node) {
  require_support(node.input(1).constant.shape().size() <= 5, "only windows of up to 3 axes are supported");
  require(node.attributes.integer("group", 1) > 0, "it needs at least one group");
  return import_plain(builder, node);
}

// Before opset 20, its axis was an attribute, and the first by default.
Symbols import_dft(Builder& builder, Node& node) {
  if (node.opset < 20) node.attributes.values.emplace("axis", Index{1});
  move_to_input(node, "axis", 2);
  return import_plain(builder, node);
}

Symbols import_cast_like(Builder& builder, Node& node) {
  require_support(!node.input(1).has_four_bits, "a cast to 4-bit integers is not supported");
  return import_plain(builder, node);
}

Symbols import_concat(Builder& builder, Node& node) {
  if (node.opset < 4) node.attributes.values.emplace("axis", Index{1});
  return import_plain(builder, node);
}

// Before opset 16, it did not shift by half a pixel.
Symbols import_roi_align(Builder& builder, Node& node) {
  if (node.opset < 16)
    node.attributes.values.emplace("coordinate_transformation_mode", std::string("output_half_pixel"));
  return import_plain(builder, node);
}

}  // namespace

void add_upgrades(Rules& rules) {
  for (const char* op : {"ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceMax", "ReduceMean",
                         "ReduceMin", "ReduceProd", "ReduceSum", "ReduceSumSquare", "Squeeze", "Unsqueeze"}) {
    rules[op] = [](Builder& builder, Node& node) { return import_moving(builder, node, {"axes"}); };
  }
  rules["Clip"] = [](Builder& builder, Node& node) { return import_moving(builder, node, {"min", "max"}); };
  rules["Pad"] = [](Builder& builder, Node& node) { return import_moving(builder, node, {"pads", "value"}); };
  rules["Reshape"] = [](Builder& builder, Node& node) { return import_moving(builder, node, {"shape"}); };
  rules["Slice"] = [](Builder& builder, Node& node) {
    return import_moving(builder, node, {"starts", "ends", "axes"});
  };
  rules["Split"] = [](Builder& builder, Node& node) { return import_moving(builder, node, {"split"}); };
  rules["TopK"] = [](Builder& builder, Node& node) { return import_moving(builder, node, {"k"}); };
  rules["Scatter"] = [](Builder& builder, Node& node) {
    return builder.apply_all(node.as("ScatterElements"), node.inputs);
  };

  for (const char* op : {"Add", "And", "Div", "Equal", "Greater", "Less", "Mul", "Or", "Pow", "Sub", "Xor"}) {
    rules[op] = import_broadcasting;
  }
  rules["BatchNormalization"] = import_batch_normalization;
  rules["CastLike"] = import_cast_like;
  rules["Concat"] = import_concat;
  rules["DFT"] = import_dft;
  rules["GridSample"] = rules["com.microsoft.GridSample"] = import_grid_sample;
  rules["Conv"] = rules["ConvTranspose"] = import_convolution;
  rules["Dropout"] = rules["LayerNormalization"] = rules["MaxPool"] = import_wanted_outputs;
  rules["LogSoftmax"] = rules["Softmax"] = import_softmax;
  rules["PRelu"] = import_prelu;
  rules["Resize"] = import_resize;
  rules["RoiAlign"] = import_roi_align;
  rules["Upsample"] = import_upsample;
  rules["com.microsoft.Gelu"] = import_plain;
}

}  // namespace texelnet::onnx
