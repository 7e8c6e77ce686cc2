#include "models/detector_inputs.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "models/ports.hpp"
#include "models/words.hpp"

namespace texelnet::models {
namespace {

constexpr std::int64_t usual_side = 640;

// Models differ in whether the width or the height comes first. A square suits them all.
constexpr std::int64_t requested_side = 1000;

bool has_channels_first(const Shape& shape) { return shape[shape.size() - 3] == 3; }

bool is_picture(const TensorInfo& input) {
  const Shape& shape = input.shape;
  if (shape.size() != 3 && (shape.size() != 4 || shape[0] > 1)) return false;
  return has_channels_first(shape) || shape.back() == 3;
}

// As orig_target_sizes is, in DETR's descendants. PaddleDetection's scale_factor looks the same.
bool is_size(const TensorInfo& input) {
  return input.shape.size() == 2 && input.shape[0] <= 1 && input.shape[1] == 2 && !mentions(input.name, "scale");
}

}  // namespace

DetectorInputs::DetectorInputs(std::vector<TensorInfo> declared) : inputs_(std::move(declared)) {
  const auto pictures = std::count_if(inputs_.begin(), inputs_.end(), is_picture);
  const auto sizes = std::count_if(inputs_.begin(), inputs_.end(), is_size);
  if (pictures != 1 || sizes > 1 || std::cmp_not_equal(pictures + sizes, inputs_.size())) {
    throw std::runtime_error("a detector takes one colour picture, and perhaps its size, but this model takes:" +
                             list_ports(inputs_));
  }
  picture_index_ = std::find_if(inputs_.begin(), inputs_.end(), is_picture) - inputs_.begin();
  for (TensorInfo& input : inputs_) {
    const bool has_batch = input.shape.size() != 3;
    if (has_batch) input.shape[0] = 1;
    std::replace(input.shape.begin(), input.shape.end(), any_size, usual_side);
  }
}

Tensor DetectorInputs::size_tensor() { return Tensor::from_integers({1, 2}, {requested_side, requested_side}); }

bool DetectorInputs::wants_signed_colours(const std::vector<std::string>& output_names,
                                          const DetectorSettings& settings) const {
  const PortMetadata& port = settings.metadata.input(picture_index_);
  const DataType type = inputs_[picture_index_].type;
  const bool is_real = type == DataType::float32 || type == DataType::float16 || type == DataType::float64;
  const bool takes_bytes = type == DataType::uint8 || (!is_real && port.scale == 1);
  if (takes_bytes || !port.mean.empty() || output_names.size() != 4) return false;
  if (!settings.box_layout.empty()) return BoxLayout::has_y_first(settings.box_layout);
  return std::none_of(output_names.begin(), output_names.end(), is_named_as_yolo);
}

std::optional<Normalisation> DetectorInputs::normalisation(const std::vector<std::string>& output_names,
                                                           const DetectorSettings& settings) const {
  if (!wants_signed_colours(output_names, settings)) return std::nullopt;
  // A quantised input counts in steps from its zero point.
  const PortMetadata& port = settings.metadata.input(picture_index_);
  const float deviation = 0.5F * port.scale;
  return Normalisation{0.5F - port.zero_point * deviation, deviation};
}

std::vector<Detection> DetectorInputs::in_fractions(std::vector<Detection> detections) const {
  const Shape& shape = inputs_[picture_index_].shape;
  const std::size_t row_axis = shape.size() - (has_channels_first(shape) ? 2 : 3);
  const bool takes_size = inputs_.size() == 2;
  auto width = static_cast<float>(takes_size ? requested_side : shape[row_axis + 1]);
  auto height = static_cast<float>(takes_size ? requested_side : shape[row_axis]);
  if (std::all_of(detections.begin(), detections.end(), is_in_fractions)) width = height = 1;
  for (Detection& box : detections) {
    for (float* x : {&box.left, &box.right}) *x = std::clamp(*x / width, 0.0F, 1.0F);
    for (float* y : {&box.top, &box.bottom}) *y = std::clamp(*y / height, 0.0F, 1.0F);
  }
  return detections;
}

}  // namespace texelnet::models
