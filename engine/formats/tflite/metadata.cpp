#include "formats/tflite/metadata.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/json_writer.hpp"
#include "formats/mistaken_file.hpp"
#include "formats/tflite/attachments.hpp"
#include "formats/tflite/flex_map.hpp"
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
struct Calibration { enum { transformation, default_score }; };
struct AboutBoxes { enum { order, kind }; };
// clang-format on

constexpr int normalisation_type = 1;
constexpr int calibration_type = 2;
constexpr int boxes_type = 3;
constexpr int axis_labels_kind = 2;
constexpr int value_labels_kind = 3;
constexpr int calibration_kind = 4;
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

// An empty line is a class with no name, and keeps its place. Those at the end count only up to `classes`.
Json lines_of(std::string_view contents, Index classes) {
  require(contents.find('\0') == std::string_view::npos, "it is not UTF-8 text");
  require(!contents.empty(), "it is empty");
  if (contents.starts_with(byte_order_mark)) contents.remove_prefix(byte_order_mark.size());
  std::vector<std::string> lines;
  while (!contents.empty()) {
    std::string& line = lines.emplace_back(contents.substr(0, contents.find_first_of("\r\n")));
    contents.remove_prefix(line.size());
    if (contents.starts_with('\r')) contents.remove_prefix(1);
    if (contents.starts_with('\n')) contents.remove_prefix(1);
    std::replace(line.begin(), line.end(), '\t', ' ');
    line.erase(line.find_last_not_of(' ') + 1);
  }
  while (std::ssize(lines) > classes && lines.back().empty()) lines.pop_back();
  return Json::array(lines);
}

Table processing_step(const Table& about_tensor, int type) {
  for (Index i = 0; i < std::min(about_tensor.count(AboutTensor::processing), max_attachments); ++i) {
    const Table step = about_tensor.table(AboutTensor::processing, i);
    if (step.byte(Union::type) == type) return step.table(Union::value);
  }
  return {};
}

Json calibration(const Table& step, const Json& lines) {
  constexpr std::array transformations{"identity", "log", "inverse_logistic"};
  const auto transformation = static_cast<std::size_t>(step.byte(Calibration::transformation));
  require_support(transformation < transformations.size(), "its scores are calibrated in an unknown way");
  return Json::object({{"transformation", transformations.at(transformation)},
                       {"default_score", fine_number(step.real(Calibration::default_score))},
                       {"lines", lines}});
}

// Null unless it is one of the usual ones.
const char* box_order(const Table& about_boxes) {
  enum { corners = 1, corner_and_size, centre_and_size };
  const Integers order = about_boxes.integers(AboutBoxes::order);
  const bool has_x_first = order.empty() || order == Integers{0, 1, 2, 3};
  if (!has_x_first && order != Integers{1, 0, 3, 2}) return nullptr;
  switch (about_boxes.byte(AboutBoxes::kind)) {
    case corners:
      return has_x_first ? "x1,y1,x2,y2" : "y1,x1,y2,x2";
    case corner_and_size:
      return has_x_first ? "x1,y1,w,h" : "y1,x1,h,w";
    case centre_and_size:
      return has_x_first ? "cx,cy,w,h" : "cy,cx,h,w";
    default:
      return nullptr;
  }
}

// The operator that ends TensorFlow's detectors. It has no outputs if the model has none.
FileOperator detector_tail_in(const ModelFile& file) {
  for (Index i = file.operator_count(file.main_graph()) - 1; i >= 0; --i) {
    FileOperator op = file.operator_at(file.main_graph(), i);
    if (op.name == "TFLite_Detection_PostProcess" && op.outputs.size() == 4) return op;
  }
  return {};
}

// What the metadata says of the model's graph. No table if there is none.
Table about_graph(const ModelFile& file) {
  const Bytes metadata = file.metadata("TFLITE_METADATA");
  const Table model = metadata.empty() ? Table() : Table::root_of(metadata);
  const Index graph = file.main_graph();
  return graph < model.count(AboutModel::graphs) ? model.table(AboutModel::graphs, graph) : Table();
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
  MetadataReader(Bytes bytes, const std::string& signature)
      : bytes_(bytes), file_(bytes, signature), graph_(about_graph(file_)) {}

  Json describe() {
    return Json::object({{"version", 1},
                         {"has_metadata", static_cast<bool>(graph_)},
                         {"inputs", describe_ports(file_.inputs(file_.main_graph()), AboutGraph::inputs)},
                         {"outputs", describe_ports(file_.outputs(file_.main_graph()), AboutGraph::outputs)}});
  }

 private:
  Json describe_ports(const Integers& tensors, int field) {
    std::vector<Json> ports;
    for (Index i = 0; i < std::ssize(tensors); ++i) {
      Fields fields;
      const FileTensor tensor = file_.tensor(file_.main_graph(), tensors[i]);
      if (tensor.steps.scales.size() == 1) {
        fields = {{"scale", fine_number(tensor.steps.scale())}, {"zero_point", tensor.steps.zero_point()}};
      }
      const Table about = i < graph_.count(field) ? graph_.table(field, i) : Table();
      if (about) add_about_tensor(about, fields);
      add_attachments(about, tensor.shape.empty() ? 1 : std::max<Index>(tensor.shape.back(), 1), fields);
      add_detection(tensors[i], about.table(AboutTensor::content), fields);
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
  }

  // What the operator gives is surer than what the metadata says.
  void add_detection(Index tensor, const Table& content, Fields& fields) const {
    enum { boxes, classes, scores, count };
    constexpr std::array parts{"boxes", "classes", "scores", "count"};
    const auto part = std::find(tail_.outputs.begin(), tail_.outputs.end(), tensor) - tail_.outputs.begin();
    const char* order = content.byte(Union::type) == boxes_type ? box_order(content.table(Union::value)) : nullptr;
    if (part < std::ssize(tail_.outputs)) {
      fields.emplace_back("detection", parts.at(part));
      if (part == boxes) order = "y1,x1,y2,x2";
      if (part == classes)
        fields.emplace_back("class_count", std::llround(FlexMap(tail_.custom_options).number("num_classes")));
    }
    if (order != nullptr) fields.emplace_back("box_order", order);
  }

  // A file that cannot be read leaves the rest of the metadata of use.
  void add_attachments(const Table& about, Index last_size, Fields& fields) {
    std::vector<std::string> faults;
    // Only the first file of a kind. Any others are translations.
    const auto lines_in_file = [&](int kind, Index classes) -> std::optional<Json> {
      for (Index i = 0; i < std::min(about.count(AboutTensor::files), max_attachments); ++i) {
        const Table file = about.table(AboutTensor::files, i);
        if (file.byte(AboutFile::kind) != kind) continue;
        const std::string name(file.string(AboutFile::name));
        try {
          const std::string contents = attached_file(bytes_, name, max_label_bytes - label_bytes_);
          label_bytes_ += contents.size();
          return lines_of(contents, classes);
        } catch (const Error& error) {
          faults.push_back(text("the model's file \"", name, "\" cannot be read: ", error.what()));
          break;
        }
      }
      return std::nullopt;
    };
    if (const auto lines = lines_in_file(axis_labels_kind, last_size)) fields.emplace_back("labels", *lines);
    if (const auto lines = lines_in_file(value_labels_kind, 1)) fields.emplace_back("value_labels", *lines);
    if (const Table step = processing_step(about, calibration_type)) {
      if (const auto lines = lines_in_file(calibration_kind, 1))
        fields.emplace_back("calibration", calibration(step, *lines));
    }
    if (!faults.empty()) fields.emplace_back("fault", join(faults, "; "));
  }

  Bytes bytes_;
  ModelFile file_;
  Table graph_;
  FileOperator tail_ = detector_tail_in(file_);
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

std::string texelnet::tflite_metadata(std::span<const std::byte> bytes) { return tflite_metadata(bytes, ""); }

std::string texelnet::tflite_metadata(std::span<const std::byte> bytes, const std::string& signature) {
  if (!is_tflite(bytes)) fail(ErrorCode::invalid_file, "this is no .tflite model");
  std::string json;
  blaming("the model's metadata", [&] { json = tflite::MetadataReader(bytes, signature).describe().code; });
  return json;
}
