#pragma once

#include <memory>
#include <string>
#include <vector>

#include "desktop/window.hpp"
#include "models/detector_outputs.hpp"
#include "texelnet/frame.hpp"
#include "texelnet/options.hpp"

namespace sample {

struct ModeSettings {
  std::string name = "style";
  int size = 0;  // 0 leaves it to the mode.
  bool mirror = false;
  std::vector<std::string> weights;
  std::string models_folder;
  std::string detector;
  std::string labels;
  std::string box_layout;
  float least_score = texelnet::models::usual_least_score;
  texelnet::Options options;
};

// What the viewer does with each frame.
class Mode {
 public:
  virtual ~Mode() = default;

  virtual void draw(const texelnet::Source& camera, Window& window, const Rectangle& place) = 0;
};

// For frames of this size. The window's context must be current.
std::unique_ptr<Mode> make_mode(const ModeSettings& settings, int width, int height);

}  // namespace sample
