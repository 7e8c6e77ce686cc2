#include "formats/onnx/model_proto.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

#include "core/text.hpp"
#include "formats/importing/limits.hpp"
#include "formats/onnx/fields.hpp"
#include "formats/onnx/graph_parser.hpp"
#include "formats/onnx/tensor_proto.hpp"

namespace texelnet::onnx {
namespace {

enum class AttributeType { unstated = 0, real = 1, integer = 2, text = 3, tensor = 4, reals = 6, integers = 7 };

// Nothing for the kinds that no layer takes: graphs, sparse tensors, types and lists of those.
// A list of strings becomes one, with commas between them.
std::optional<Attribute> decode_attribute(std::string_view bytes, const Origin& origin) {
  std::optional<Attribute> value;
  Integers integers;
  std::vector<std::byte> reals;
  std::vector<std::string> strings;
  const auto add_integer = [&](Index i) { push_limited(integers, i, max_attribute_values, "values in an attribute"); };
  for (Message message(bytes); message.next();) {
    const auto field = message.field<AttributeField>();
    if (field == AttributeField::f) value = message.real();
    if (field == AttributeField::i) value = message.integer();
    if (field == AttributeField::s) value = std::string(message.view());
    if (field == AttributeField::t) value = decode_tensor(message.view(), origin);
    if (field == AttributeField::floats) message.append_reals(reals);
    if (field == AttributeField::ints) message.each_integer(add_integer);
    if (field == AttributeField::strings) {
      push_limited(strings, std::string(message.view()), max_attribute_values, "values in an attribute");
    }
  }
  if (!strings.empty()) return join(strings, ",");

  // Some writers leave out a value that is zero or empty, and the oldest leave out the type.
  const auto is = [type = find_integer(bytes, AttributeField::type)](AttributeType wanted) {
    return type == static_cast<Index>(wanted);
  };
  if (is(AttributeType::integers) || (is(AttributeType::unstated) && !integers.empty())) return integers;
  if (is(AttributeType::reals) || (is(AttributeType::unstated) && !reals.empty())) {
    std::vector<float> floats(reals.size() / sizeof(float));
    if (!floats.empty()) std::memcpy(floats.data(), reals.data(), floats.size() * sizeof(float));
    return floats;
  }
  if (!value && is(AttributeType::real)) return 0.0F;
  if (!value && is(AttributeType::integer)) return Index{0};
  if (!value && is(AttributeType::text)) return std::string();
  return value;
}

Shape decode_declared_shape(std::string_view bytes) {
  Shape shape;
  for (Message message(bytes); message.next();) {
    if (message.field<ShapeField>() != ShapeField::dim) continue;
    const Index size = find_integer(message.view(), DimensionField::dim_value);
    push_limited(shape, size > 0 ? size : any_size, max_axes, "axes in a tensor");
  }
  Shape fixed = shape;
  std::erase(fixed, any_size);
  element_count(fixed);  // It throws past the limit, on which the layers' arithmetic relies.
  return shape;
}

std::string_view tensor_type_in(std::string_view value_info) {
  return find_field(find_field(value_info, ValueInfoField::type), TypeField::tensor_type);
}

}  // namespace

ModelProto parse_model(std::string_view bytes, IsImported is_imported) {
  ModelProto model;
  model.made_names = std::make_unique<std::deque<std::string>>();
  GraphParser parser(model, std::move(is_imported));
  bool has_graph = false;
  Index ir_version = 0;
  for (Message message(bytes); message.next();) {
    const auto field = message.field<ModelField>();
    if (field == ModelField::ir_version) ir_version = message.integer();
    if (field == ModelField::functions) parser.add_function(message.view());
    if (field == ModelField::graph) has_graph = true;
    if (field == ModelField::opset_import) model.opset = std::max(model.opset, own_opset(message.view()));
  }
  if (!has_graph) fail(ErrorCode::invalid_file, "this is no ONNX model: it holds no graph");
  if (model.opset == 0 && ir_version < 3) model.opset = 1;  // From before there were opsets.
  for (Message message(bytes); message.next();) {
    if (message.field<ModelField>() == ModelField::graph) parser.parse(message.view());
  }
  if (model.output_names.empty()) fail(ErrorCode::invalid_file, "the model has no outputs");
  return model;
}

graph::Attributes decode_attributes(const NodeProto& node, const Origin& origin) {
  graph::Attributes attributes;
  for (const auto& [name, bytes] : node.attributes) {
    if (std::optional<Attribute> value = decode_attribute(bytes, origin))
      attributes.values[std::string(name)] = *std::move(value);
  }
  return attributes;
}

std::vector<std::string> attribute_names(const NodeProto& node) {
  std::vector<std::string> names;
  for (const NamedAttribute& attribute : node.attributes) names.emplace_back(attribute.name);
  return names;
}

std::string_view value_name(std::string_view value_info) { return find_field(value_info, ValueInfoField::name); }

// A scalar's shape is there, though it is empty.
bool declares_rank(std::string_view value_info) {
  return find_field(tensor_type_in(value_info), TensorTypeField::shape).data() != nullptr;
}

std::optional<TensorInfo> declaration_in(std::string_view value_info) {
  try {
    return declares_rank(value_info) ? std::optional(decode_value_info(value_info)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<DataType> declared_four_bit_type(std::string_view value_info) {
  return four_bit_type(find_integer(tensor_type_in(value_info), TensorTypeField::elem_type));
}

TensorInfo decode_value_info(std::string_view value_info) {
  const std::string_view tensor = tensor_type_in(value_info);
  require_support(!tensor.empty(), "only tensors are supported, not sequences, maps or optionals");
  const std::string_view shape = find_field(tensor, TensorTypeField::shape);
  const std::optional<DataType> widened = declared_four_bit_type(value_info);
  return {std::string(value_name(value_info)),
          declares_rank(value_info) ? decode_declared_shape(shape) : Shape{any_size},
          widened ? *widened : element_type(find_integer(tensor, TensorTypeField::elem_type))};
}

}  // namespace texelnet::onnx
