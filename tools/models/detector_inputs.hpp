#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "models/detector_outputs.hpp"
#include "models/metadata.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet::models {

// As Source::normalize() takes them, and the same for each channel.
struct Normalisation {
  float mean;
  float deviation;
};

// What a detector takes: a picture that is stretched to fill its input, and perhaps a size to scale its boxes to.
class DetectorInputs {
 public:
  // Throws if they are anything else, with a message that lists them. Open sides become 640 pixels.
  explicit DetectorInputs(std::vector<TensorInfo> declared);

  // The inputs, with every size known.
  const std::vector<TensorInfo>& all() const { return inputs_; }

  std::size_t picture_index() const { return picture_index_; }

  // The tensor for the input that is not the picture.
  static Tensor size_tensor();

  // Whether the picture's colours should run from -1 to 1, as for TensorFlow's detectors, though no metadata says so.
  bool wants_signed_colours(const std::vector<std::string>& output_names, const DetectorSettings& settings) const;

  // What gives the input those colours. Nothing means that the engine's own choice is right.
  std::optional<Normalisation> normalisation(const std::vector<std::string>& output_names,
                                             const DetectorSettings& settings) const;

  // Turns corners from the model's own units into fractions of the picture, from 0 to 1.
  std::vector<Detection> in_fractions(std::vector<Detection> detections) const;

 private:
  std::vector<TensorInfo> inputs_;
  std::size_t picture_index_ = 0;
};

}  // namespace texelnet::models
