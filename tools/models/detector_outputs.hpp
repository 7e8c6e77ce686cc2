#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "models/box_layout.hpp"
#include "models/class_names.hpp"
#include "models/detector_settings.hpp"
#include "models/layout_guess.hpp"
#include "picture/marks.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet::models {

using Detection = picture::LabelledBox;

inline constexpr float usual_least_score = 0.5F;

// Fractions may overshoot 1 a little, and no box in pixels fits into so small a corner.
bool is_in_fractions(const Detection& box);

// The one reader of a detector's results. docs/program.md describes the layouts.
// It throws std::runtime_error, with a message that lists the outputs, rather than guess.
class DetectorOutputs {
 public:
  DetectorOutputs(std::vector<TensorInfo> outputs, DetectorSettings settings);

  // Those with at least this score, best first, and with their corners in the model's own units.
  std::vector<Detection> read(const std::vector<Tensor>& outputs, float least_score) const;

 private:
  Background background() const;
  ClassNames class_names() const;
  std::optional<std::string> misfit(const std::vector<BoxRow>& rows, float least_score) const;
  std::vector<Detection> detections_in(const std::vector<BoxRow>& rows, float least_score) const;
  std::runtime_error refusal(const std::string& cause) const;

  std::vector<TensorInfo> outputs_;
  DetectorSettings settings_;
  LayoutGuess guess_;
  std::vector<BoxLayout> layouts_;
  ClassNames names_;
};

}  // namespace texelnet::models
