#pragma once

#include <optional>
#include <vector>

#include "models/detector_inputs.hpp"
#include "models/detector_outputs.hpp"
#include "texelnet/engine.hpp"

namespace live {

// Finds objects with a detector that has its post-processing, in any of the layouts of docs/program.md.
class ObjectDetector {
 public:
  ObjectDetector(const texelnet::Network& model, const texelnet::models::DetectorSettings& settings,
                 const texelnet::Context& context, const texelnet::Options& options);

  // The best comes first. Corners are fractions of the camera's picture.
  std::vector<texelnet::models::Detection> find(const texelnet::Source& camera, float least_score);

 private:
  texelnet::models::DetectorInputs inputs_;
  texelnet::Engine engine_;
  texelnet::models::DetectorOutputs outputs_;
  std::optional<texelnet::models::Normalisation> colours_;
};

}  // namespace live
