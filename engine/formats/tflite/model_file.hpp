#pragma once

#include <string>
#include <string_view>

#include "core/system/files.hpp"
#include "formats/tflite/flat_table.hpp"

// The parts of a .tflite file, as plain data.
namespace texelnet::tflite {

// An integer q stands for (q - zero point) * scale.
struct Steps {
  Tensor scales;  // One, or one for each position along `axis`. No tensor unless the integers are quantised.
  Tensor zero_points;
  Index axis = 0;

  explicit operator bool() const { return static_cast<bool>(scales); }
  float scale() const { return scales.floats()[0]; }
  float zero_point() const { return zero_points.floats()[0]; }
};

struct FileTensor {
  std::string_view name;
  Shape shape;            // Where a size may vary, this has what the converter saw, or 1.
  Shape signature;        // If not empty, the shape with any_size where it may vary.
  bool has_rank = false;  // Converters leave a shape empty where they do not know it.
  DataType type = DataType::float32;
  bool has_four_bits = false;  // The file holds two of its int8 elements in each byte.
  bool is_complex = false;     // Each element is two of its type.
  bool is_variable = false;    // It keeps what an operator leaves in it for the next frame.
  Steps steps;
  Steps wide_steps;  // Those of int32, which only a conversion heeds.
  Table sparsity;
  Bytes data;
  const MappedFile* file = nullptr;  // Where the data lies. Null for a model in memory.
  const char* fault = nullptr;       // Why we cannot use it.
};

struct FileOperator {
  std::string name;  // As the schema spells it, or a custom operator's own.
  bool is_custom = false;
  Index version = 1;
  Integers inputs;  // Numbers of tensors, with -1 for one that is left out.
  Integers outputs;
  Table options;
  Bytes custom_options;
};

// What a signature calls one of the model's inputs or outputs.
struct Alias {
  std::string_view name;
  Index tensor;
};

class ModelFile {
 public:
  // The bytes must outlive it. Damage throws invalid_file, here or when the damaged part is read.
  // With no `signature`, it takes the only one, or else serving_default.
  ModelFile(Bytes bytes, std::string_view signature, const MappedFile* file = nullptr);

  // The signature's graph. The others are those of other signatures, and the bodies of operators.
  Index main_graph() const;
  std::vector<Alias> aliases(bool of_outputs) const;

  Integers inputs(Index graph) const;
  Integers outputs(Index graph) const;
  Index operator_count(Index graph) const;
  FileOperator operator_at(Index graph, Index position) const;
  FileTensor tensor(Index graph, Index number) const;

  // Empty if the model has no metadata of this name.
  Bytes metadata(std::string_view name) const;

 private:
  Table graph_at(Index graph) const;
  Bytes buffer(Index number) const;
  Bytes data_of(const Table& table, int data_field, int offset_field, int size_field) const;

  Bytes bytes_;
  const MappedFile* file_;
  Table model_;
  Table signature_;
};

}  // namespace texelnet::tflite
