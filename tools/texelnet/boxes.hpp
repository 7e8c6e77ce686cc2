#pragma once

#include <string>
#include <vector>

#include "commands.hpp"
#include "models/detector_inputs.hpp"

namespace texelnet::program {

// For `run --boxes`: the photo that a detector looks at, and on which its boxes are drawn.
class BoxedPhoto {
 public:
  BoxedPhoto(const Network& network, const RunFlags& flags, const models::DetectorSettings& settings);

  const std::vector<Tensor>& inputs() const { return inputs_; }

  // Saves the photo with the boxes, and prints a line for each.
  void save(const std::vector<models::Detection>& detections, const std::string& path) const;

 private:
  models::DetectorInputs detector_;
  picture::Picture photo_;
  std::vector<Tensor> inputs_;
};

}  // namespace texelnet::program
