#include "formats/tflite/model_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "core/data_type.hpp"
#include "core/text.hpp"
#include "formats/importing/limits.hpp"
#include "formats/tflite/operator_names.hpp"

namespace texelnet::tflite {
namespace {

// The numbers of the fields that we read, for each table of the schema.
// clang-format off
struct ModelField { enum { version = 0, operator_codes = 1, graphs = 2, buffers = 4, metadata = 6, signatures = 7 }; };
struct GraphField { enum { tensors, inputs, outputs, operators }; };
struct TensorField { enum { shape, type, buffer, name, quantisation, is_variable, sparsity, signature, has_rank, external = 10 }; };
struct QuantisationField { enum { scales = 2, zero_points = 3, details_type = 4, axis = 6 }; };
struct OperatorField { enum { code, inputs, outputs, options = 4, custom_options = 5, custom_offset = 9, custom_size, newer_options = 12 }; };
struct CodeField { enum { small_number = 0, custom_name = 1, version = 2, number = 3 }; };
struct BufferField { enum { data, offset, size }; };
struct MetadataField { enum { name, buffer }; };
struct SignatureField { enum { inputs, outputs, key, graph = 4 }; };
struct AliasField { enum { name, tensor }; };
// clang-format on

constexpr Index schema_version = 3;
constexpr Index custom_operator_number = 32;
constexpr int four_bit_type_number = 17;
constexpr int complex_type_number = 8;

std::optional<DataType> type_numbered(int number) {
  using enum DataType;
  constexpr std::optional<DataType> none;
  constexpr std::array<std::optional<DataType>, 19> types{float32, float16, int32,  uint8,   int64,   none,   boolean,
                                                          int16,   none,    int8,   float64, none,    uint64, none,
                                                          none,    uint32,  uint16, int8,    bfloat16};
  return number < std::ssize(types) ? types[number] : none;
}

Integers limited_list(const Table& table, int field, std::size_t limit, const char* what) {
  Integers list = table.integers(field);
  require_support(list.size() <= limit, "it is past the limit of ", limit, " ", what);
  return list;
}

Integers ports_of(const Table& table, int field) {
  return limited_list(table, field, importing::max_ports, "inputs or outputs");
}

// Converters also leave ranges on floats, and scales of zero on plain integers. Those mean nothing.
Steps steps_of(const Table& quantisation, const FileTensor& tensor) {
  if (is_floating(tensor.type) || tensor.type == DataType::boolean || size_of(tensor.type) > 2) return {};
  Steps steps{quantisation.list(QuantisationField::scales, DataType::float32),
              quantisation.list(QuantisationField::zero_points, DataType::int64).cast(DataType::float32),
              quantisation.integer(QuantisationField::axis)};
  const auto count = static_cast<Index>(steps.scales.size());
  if (count == 0 || (count == 1 && steps.scale() == 0)) return {};
  if (steps.zero_points.size() <= 1) {
    steps.zero_points = Tensor({count}, std::vector(count, steps.zero_points.size() == 0 ? 0 : steps.zero_point()));
  }
  const bool fits_axis = steps.axis >= 0 && steps.axis < rank_of(tensor.shape) && tensor.shape[steps.axis] == count;
  const auto is_scale = [](float scale) { return std::isfinite(scale) && scale >= 0; };
  if (steps.zero_points.size() != steps.scales.size() || (count > 1 && !fits_axis) ||
      !std::all_of(steps.scales.floats().begin(), steps.scales.floats().end(), is_scale)) {
    fail(ErrorCode::invalid_file, "the tensor \"", tensor.name, "\" has faulty scales or zero points");
  }
  return steps;
}

Steps wide_steps_of(const Table& quantisation) {
  const Tensor scales = quantisation.list(QuantisationField::scales, DataType::float32);
  const Integers zero_points = quantisation.integers(QuantisationField::zero_points, DataType::int64);
  if (scales.size() != 1 || !std::isnormal(scales.floats()[0])) return {};
  return {scales, Tensor({1}, {zero_points.empty() ? 0 : static_cast<float>(zero_points[0])})};
}

// No table if the model has no signatures.
Table signature_called(const Table& model, std::string_view wanted) {
  const Index count = model.count(ModelField::signatures);
  require_support(count <= Index{importing::max_ports}, "it is past the limit of ", importing::max_ports,
                  " signatures");
  if (wanted.empty() && count <= 1) return count == 0 ? Table() : model.table(ModelField::signatures, 0);
  std::vector<std::string> keys;
  for (Index i = 0; i < count; ++i) {
    Table signature = model.table(ModelField::signatures, i);
    const std::string_view key = signature.string(SignatureField::key);
    if (key == (wanted.empty() ? "serving_default" : wanted)) return signature;
    keys.push_back(text("\"", key, "\""));
  }
  require(!wanted.empty(), "it has several signatures, so name one of them: ", join_lines(keys, ", "));
  fail(ErrorCode::invalid_argument, "it has no signature called \"", wanted, "\", ",
       keys.empty() ? "nor any other" : "only ", join_lines(keys, ", "));
}

}  // namespace

ModelFile::ModelFile(Bytes bytes, std::string_view signature, const MappedFile* file)
    : bytes_(bytes), file_(file), model_(Table::root_of(bytes)) {
  const Index version = model_.integer(ModelField::version);
  require_support(version == schema_version, "its schema has version ", version, ", not ", schema_version);
  signature_ = signature_called(model_, signature);
}

Index ModelFile::main_graph() const { return signature_.integer(SignatureField::graph); }

std::vector<Alias> ModelFile::aliases(bool of_outputs) const {
  const int field = of_outputs ? SignatureField::outputs : SignatureField::inputs;
  const Index count = signature_.count(field);
  require_support(count <= Index{importing::max_ports}, "it is past the limit of ", importing::max_ports,
                  " inputs or outputs");
  std::vector<Alias> all;
  for (Index i = 0; i < count; ++i) {
    const Table alias = signature_.table(field, i);
    all.push_back({alias.string(AliasField::name), alias.integer(AliasField::tensor)});
  }
  return all;
}

Table ModelFile::graph_at(Index graph) const { return model_.table(ModelField::graphs, graph); }
Integers ModelFile::inputs(Index graph) const { return ports_of(graph_at(graph), GraphField::inputs); }
Integers ModelFile::outputs(Index graph) const { return ports_of(graph_at(graph), GraphField::outputs); }
Index ModelFile::operator_count(Index graph) const { return graph_at(graph).count(GraphField::operators); }

FileOperator ModelFile::operator_at(Index graph, Index position) const {
  const Table table = graph_at(graph).table(GraphField::operators, position);
  const Table code = model_.table(ModelField::operator_codes, table.integer(OperatorField::code));
  // Older files have only the small field, and newer ones stop it at 127.
  const Index number = std::max<Index>(code.byte(CodeField::small_number), code.integer(CodeField::number));
  const bool is_custom = number == custom_operator_number;
  const Table options = table.table(OperatorField::options);
  return {is_custom ? std::string(code.string(CodeField::custom_name)) : built_in_operator_name(number),
          is_custom,
          code.integer(CodeField::version, 1),
          ports_of(table, OperatorField::inputs),
          ports_of(table, OperatorField::outputs),
          options ? options : table.table(OperatorField::newer_options),
          data_of(table, OperatorField::custom_options, OperatorField::custom_offset, OperatorField::custom_size)};
}

FileTensor ModelFile::tensor(Index graph, Index number) const {
  const Table table = graph_at(graph).table(GraphField::tensors, number);
  const Table quantisation = table.table(TensorField::quantisation);
  const std::optional<DataType> type = type_numbered(table.byte(TensorField::type));
  FileTensor tensor;
  tensor.name = table.string(TensorField::name);
  tensor.shape = limited_list(table, TensorField::shape, importing::max_axes, "axes");
  tensor.signature = limited_list(table, TensorField::signature, importing::max_axes, "axes");
  tensor.has_rank = !tensor.shape.empty() || table.byte(TensorField::has_rank) != 0;
  tensor.type = type.value_or(DataType::float32);
  tensor.has_four_bits = table.byte(TensorField::type) == four_bit_type_number;
  tensor.is_complex = table.byte(TensorField::type) == complex_type_number;
  tensor.is_variable = table.byte(TensorField::is_variable) != 0;
  tensor.steps = steps_of(quantisation, tensor);
  if (tensor.type == DataType::int32) tensor.wide_steps = wide_steps_of(quantisation);
  tensor.sparsity = table.table(TensorField::sparsity);
  tensor.data = buffer(table.integer(TensorField::buffer));
  tensor.file = file_;
  if (!type && !tensor.is_complex) {
    tensor.fault =
        "strings, complex128, resources other than variables, 8-bit floats, int2 and uint4 are not supported";
  } else if (quantisation.byte(QuantisationField::details_type) != 0) {
    tensor.fault = "quantisation in blocks is not supported";
  } else if (table.integer(TensorField::external) != 0) {
    tensor.fault = "weights in another file are not supported";
  }
  return tensor;
}

// Buffer 0 is always empty.
Bytes ModelFile::buffer(Index number) const {
  if (number == 0) return {};
  return data_of(model_.table(ModelField::buffers, number), BufferField::data, BufferField::offset, BufferField::size);
}

// Data may lie in its table, or follow the FlatBuffer at an offset past 1.
Bytes ModelFile::data_of(const Table& table, int data_field, int offset_field, int size_field) const {
  const Index offset = table.long_integer(offset_field);
  if (offset == 0 || offset == 1) return table.bytes(data_field);
  const Index size = table.long_integer(size_field);
  if (offset < 0 || size < 0 || size > std::ssize(bytes_) - offset) {
    fail(ErrorCode::invalid_file, "the file is cut short");
  }
  return bytes_.subspan(offset, size);
}

Bytes ModelFile::metadata(std::string_view name) const {
  for (Index i = 0; i < model_.count(ModelField::metadata); ++i) {
    const Table entry = model_.table(ModelField::metadata, i);
    if (entry.string(MetadataField::name) == name) return buffer(entry.integer(MetadataField::buffer));
  }
  return {};
}

}  // namespace texelnet::tflite
