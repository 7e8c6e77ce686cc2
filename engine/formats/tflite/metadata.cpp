#include "formats/tflite/metadata.hpp"

#include <algorithm>
#include <cmath>

#include "core/json_writer.hpp"
#include "formats/mistaken_file.hpp"
#include "formats/tflite/attachments.hpp"
#include "formats/tflite/model_file.hpp"
#include "texelnet/tflite.hpp"

namespace texelnet::tflite {
namespace {

// clang-format off
struct AboutModel { enum { graphs = 3 }; };
struct AboutGraph { enum { inputs = 2, outputs = 3 }; };
struct AboutTensor { enum { name = 0, content = 3, processing = 4, files = 6 }; };
struct AboutFile { enum { name = 0, kind = 2 }; };
struct Union { enum { type, value }; };  // Both the content and a step of processing are one.
struct Normalisation { enum { mean, deviation }; };
// clang-format on

constexpr int normalisation_type = 1;
constexpr int boxes_type = 3;
constexpr int axis_labels_kind = 2;
constexpr int value_labels_kind = 3;
constexpr std::size_t max_label_bytes = std::size_t{16} << 20;  // In all.
constexpr Index max_attachments = 256;

using Fields = std::vector<std::pair<const char*, Json>>;

// Scales need more than the millionths of a plain Json number.
Json fine_number(double number) {
  return std::abs(number) < 1 ? Json::verbatim(text(std::llround(number * 1e15), "e-15")) : Json(number);
}

Json number_list(const Table& table, int field) {
  const Tensor numbers = table.list(field, DataType::float32);
  std::vector<Json> list;
  for (float number : numbers.floats()) list.push_back(fine_number(number));
  return Json::array(list);
}

// An empty line is a class with no name, and keeps its place.
Json lines_of(std::string_view contents) {
  if (contents.starts_with(byte_order_mark)) contents.remove_prefix(byte_order_mark.size());
  std::vector<std::string> lines;
  while (!contents.empty()) {
    std::string_view line = contents.substr(0, contents.find('\n'));
    contents.remove_prefix(std::min(line.size() + 1, contents.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines.emplace_back(line);
  }
  return Json::array(lines);
}

// What the metadata says of the model's graph. No table if there is none.
Table about_graph(const ModelFile& file) {
  const Bytes metadata = file.metadata("TFLITE_METADATA");
  const Table model = metadata.empty() ? Table() : Table::root_of(metadata);
  return model.count(AboutModel::graphs) > 0 ? model.table(AboutModel::graphs, 0) : Table();
}

Table normalisation_in(const Table& about_tensor) {
  for (Index i = 0; i < std::min(about_tensor.count(AboutTensor::processing), max_attachments); ++i) {
    const Table step = about_tensor.table(AboutTensor::processing, i);
    if (step.byte(Union::type) == normalisation_type) return step.table(Union::value);
  }
  return {};
}

std::array<float, 3> for_each_channel(const Table& normalisation, int field) {
  const Tensor list = normalisation.list(field, DataType::float32);
  const std::span<const float> numbers = list.floats();
  require(numbers.size() == 1 || numbers.size() == 3, "it lists ", numbers.size(), " numbers for three colours");
  return {numbers[0], numbers[1 % numbers.size()], numbers[2 % numbers.size()]};
}

// The file's numbers are for bytes, and give what the input's integers stand for.
Normalization for_colours(const Table& normalisation, const Steps& steps) {
  Normalization result{for_each_channel(normalisation, Normalisation::mean),
                       for_each_channel(normalisation, Normalisation::deviation)};
  for (std::size_t c = 0; c < 3; ++c) {
    float& mean = result.mean.at(c);
    float& deviation = result.deviation.at(c);
    require(std::isfinite(mean) && std::isnormal(deviation), "its mean is ", mean, " and its deviation ", deviation);
    deviation *= (steps ? steps.scale() : 1) / 255;
    mean = mean / 255 - (steps ? steps.zero_point() : 0) * deviation;
  }
  return result;
}

class MetadataReader {
 public:
  explicit MetadataReader(Bytes bytes) : bytes_(bytes), file_(bytes), graph_(about_graph(file_)) {}

  Json describe() {
    return Json::object({{"version", 1},
                         {"has_metadata", static_cast<bool>(graph_)},
                         {"inputs", describe_ports(file_.inputs(0), AboutGraph::inputs)},
                         {"outputs", describe_ports(file_.outputs(0), AboutGraph::outputs)}});
  }

 private:
  Json describe_ports(const Integers& tensors, int field) {
    std::vector<Json> ports;
    for (Index i = 0; i < std::ssize(tensors); ++i) {
      Fields fields;
      if (const Steps steps = file_.tensor(0, tensors[i]).steps; steps.scales.size() == 1) {
        fields = {{"scale", fine_number(steps.scale())}, {"zero_point", steps.zero_point()}};
      }
      if (i < graph_.count(field)) add_about_tensor(graph_.table(field, i), fields);
      ports.push_back(Json::object(fields));
    }
    return Json::array(ports);
  }

  void add_about_tensor(const Table& about, Fields& fields) {
    fields.emplace_back("name", std::string(about.string(AboutTensor::name)));
    if (about.table(AboutTensor::content).byte(Union::type) == boxes_type) fields.emplace_back("holds_boxes", true);
    if (const Table normalisation = normalisation_in(about)) {
      fields.emplace_back("mean", number_list(normalisation, Normalisation::mean));
      fields.emplace_back("std", number_list(normalisation, Normalisation::deviation));
    }
    add_labels(about, fields);
  }

  // Only the first file of them. Any others are translations.
  void add_labels(const Table& about, Fields& fields) {
    for (Index i = 0; i < std::min(about.count(AboutTensor::files), max_attachments); ++i) {
      const Table file = about.table(AboutTensor::files, i);
      const int kind = file.byte(AboutFile::kind);
      if (kind != axis_labels_kind && kind != value_labels_kind) continue;
      const std::string_view labels = attached_file(bytes_, file.string(AboutFile::name));
      label_bytes_ += labels.size();
      require_support(label_bytes_ <= max_label_bytes, "its labels are past the limit of 16 MiB");
      if (!labels.empty()) fields.emplace_back(kind == axis_labels_kind ? "labels" : "value_labels", lines_of(labels));
      return;
    }
  }

  Bytes bytes_;
  ModelFile file_;
  Table graph_;
  std::size_t label_bytes_ = 0;
};

}  // namespace

DeclaredNormalization declared_normalization(const ModelFile& file, Index position, const FileTensor& input) {
  // It takes a picture's bytes as they are, whatever the metadata says that they stand for.
  if (input.type == DataType::uint8) return {};
  try {
    const Table graph = about_graph(file);
    if (position >= graph.count(AboutGraph::inputs)) return {};
    const Table normalisation = normalisation_in(graph.table(AboutGraph::inputs, position));
    if (!normalisation) return {};
    return {for_colours(normalisation, input.steps)};
  } catch (const Error& error) {
    return {.fault = error.what()};
  }
}

}  // namespace texelnet::tflite

std::string texelnet::tflite_metadata(std::span<const std::byte> bytes) {
  if (!is_tflite(bytes)) fail(ErrorCode::invalid_file, "this is no .tflite model");
  std::string json;
  blaming("the model's metadata", [&] { json = tflite::MetadataReader(bytes).describe().code; });
  return json;
}
