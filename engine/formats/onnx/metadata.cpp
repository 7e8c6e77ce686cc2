// onnx_metadata().

#include "core/json_writer.hpp"
#include "formats/mistaken_file.hpp"
#include "formats/onnx/fields.hpp"
#include "formats/onnx/tensor_proto.hpp"
#include "texelnet/onnx.hpp"

namespace texelnet {
namespace onnx {
namespace {

// What `describe` makes of each value of a repeated field.
template <class Field>
Json describe_each(std::string_view bytes, Field field, Json (*describe)(std::string_view)) {
  std::vector<Json> items;
  for (Message message(bytes); message.next();) {
    if (message.field<Field>() == field) items.push_back(describe(message.view()));
  }
  return Json::array(items);
}

template <class Field>
Json text_field(std::string_view bytes, Field field) {
  return Json::exact(find_field(bytes, field));
}

Json describe_size(std::string_view dimension) {
  const std::string_view name = find_field(dimension, DimensionField::dim_param);
  const Index size = find_integer(dimension, DimensionField::dim_value);
  return !name.empty() ? Json::exact(name) : size > 0 ? Json(size) : Json::verbatim("null");
}

Json describe_port(std::string_view value_info) {
  const std::string_view tensor = find_field(find_field(value_info, ValueInfoField::type), TypeField::tensor_type);
  const std::string_view shape = find_field(tensor, TensorTypeField::shape);
  return Json::object({
      {"name", text_field(value_info, ValueInfoField::name)},
      {"type", find_integer(tensor, TensorTypeField::elem_type)},
      {"shape",
       shape.data() == nullptr ? Json::verbatim("null") : describe_each(shape, ShapeField::dim, describe_size)},
  });
}

Json describe_property(std::string_view entry) {
  return Json::object({{"key", text_field(entry, EntryField::key)}, {"value", text_field(entry, EntryField::value)}});
}

Json describe_model(std::string_view model) {
  const std::string_view graph = find_field(model, ModelField::graph);
  if (graph.empty()) fail(ErrorCode::invalid_file, "this is no ONNX model: it holds no graph");
  const auto name_of = [](std::string_view tensor) { return Json::exact(tensor_name(tensor)); };
  return Json::object({
      {"version", 1},
      {"ir_version", find_integer(model, ModelField::ir_version)},
      {"producer_name", text_field(model, ModelField::producer_name)},
      {"domain", text_field(model, ModelField::domain)},
      {"model_version", find_integer(model, ModelField::model_version)},
      {"description", text_field(model, ModelField::doc_string)},
      {"graph_name", text_field(graph, GraphField::name)},
      {"graph_description", text_field(graph, GraphField::doc_string)},
      {"properties", describe_each(model, ModelField::metadata_props, describe_property)},
      {"inputs", describe_each(graph, GraphField::input, describe_port)},
      {"outputs", describe_each(graph, GraphField::output, describe_port)},
      {"initializers", describe_each(graph, GraphField::initializer, name_of)},
  });
}

}  // namespace
}  // namespace onnx

std::string onnx_metadata(std::span<const std::byte> bytes) {
  refuse_mistaken_file(bytes, "the model in memory");
  try {
    return onnx::describe_model(view_of(bytes)).code;
  } catch (const protozero::exception&) {
    fail(ErrorCode::invalid_file, "the file is damaged, or is no ONNX model");
  }
}

}  // namespace texelnet
