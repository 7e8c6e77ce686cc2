#include "desktop/modes.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <utility>

#include "live/background_blur.hpp"
#include "live/face_landmarks.hpp"
#include "live/object_detection.hpp"
#include "models/files.hpp"
#include "networks/stylenet.hpp"
#include "system/path.hpp"
#include "texelnet/texelnet.hpp"

namespace sample {
namespace {

namespace tn = texelnet;

constexpr int usual_style_side = 512;
constexpr int usual_blur_side = 1280;

struct Size {
  int width;
  int height;
};

Size at_most(int side, Size size) {
  const double shrink = std::min(1.0, static_cast<double>(side) / std::max(size.width, size.height));
  return {std::max(1, static_cast<int>(size.width * shrink)), std::max(1, static_cast<int>(size.height * shrink))};
}

tn::Context window_context() { return tn::Context::current(glfwGetProcAddress); }

tn::Target screen_at(const Rectangle& place) {
  return tn::Target().framebuffer(0, place.x, place.y, place.width, place.height);
}

tn::Network load_mediapipe_model(const ModeSettings& settings, const std::string& name) {
  const std::filesystem::path path = tn::os::path(settings.models_folder) / (name + ".tflite");
  if (std::filesystem::exists(path)) return tn::load_model(path.string());
  throw std::runtime_error(path.string() + " is missing. To fetch it, run this in texelnet's source folder:\n" +
                           "  python3 buildutils/fetch_models.py " + settings.models_folder);
}

// Engines that share the window's context. The next one is built while the current one goes on drawing.
class StyleMode : public Mode {
 public:
  StyleMode(const ModeSettings& settings, Size frame) : options_(settings.options), mirror_(settings.mirror) {
    const Size size = at_most(settings.size > 0 ? settings.size : usual_style_side, frame);
    const auto side = [](int pixels) {
      return std::max(4, pixels / networks::stylenet_size_multiple) * networks::stylenet_size_multiple;
    };
    for (const std::string& path : settings.weights) {
      networks_.push_back(networks::stylenet(tn::load_safetensors(path), side(size.height), side(size.width)));
    }
    current_.emplace(networks_[0], context_, options_);
  }

  void draw(const tn::Source& camera, Window& window, const Rectangle& place) override {
    if (window.space_was_pressed()) {
      index_ = (index_ + 1) % networks_.size();
      next_.emplace(networks_[index_], context_, options_.wait_for_build(false));
    }
    if (next_ && next_->ready()) current_ = std::exchange(next_, std::nullopt);
    current_.value().submit(tn::Source(camera).mirror(mirror_), screen_at(place));
  }

 private:
  tn::Context context_ = window_context();
  tn::Options options_;
  bool mirror_;
  std::vector<tn::Network> networks_;
  std::size_t index_ = 0;
  std::optional<tn::Engine> current_;
  std::optional<tn::Engine> next_;
};

class BlurMode : public Mode {
 public:
  BlurMode(const ModeSettings& settings, Size frame)
      : size_(at_most(settings.size > 0 ? settings.size : usual_blur_side, frame)),
        mirror_(settings.mirror),
        engine_(live::background_blur(load_mediapipe_model(settings, "selfie_segmentation"), size_.height, size_.width),
                window_context(), settings.options) {}

  void draw(const tn::Source& camera, Window& /*window*/, const Rectangle& place) override {
    engine_.submit(tn::Source(camera).mirror(mirror_).antialias(), screen_at(place));
  }

 private:
  Size size_;
  bool mirror_;
  tn::Engine engine_;
};

class FaceMode : public Mode {
 public:
  FaceMode(const ModeSettings& settings, Size frame)
      : frame_(frame),
        mirror_(settings.mirror),
        engine_(live::face_landmarks(load_mediapipe_model(settings, "face_detection_short_range"),
                                     load_mediapipe_model(settings, "face_landmark")),
                window_context(), settings.options) {}

  void draw(const tn::Source& camera, Window& window, const Rectangle& place) override {
    tn::picture::Marks marks;
    for (const auto [x, y] : live::find_landmarks(engine_, camera)) {
      marks.points.push_back({x / static_cast<float>(frame_.width), y / static_cast<float>(frame_.height)});
    }
    window.draw_picture(place, marks, mirror_);
  }

 private:
  Size frame_;
  bool mirror_;
  tn::Engine engine_;
};

tn::models::DetectorSettings detector_settings(const ModeSettings& mode) {
  tn::models::DetectorSettings settings{.metadata = tn::models::read_metadata(mode.detector),
                                        .box_layout = mode.box_layout};
  if (!mode.labels.empty()) settings.labels = tn::models::load_labels(mode.labels);
  return settings;
}

class ObjectsMode : public Mode {
 public:
  explicit ObjectsMode(const ModeSettings& settings)
      : least_score_(settings.least_score),
        mirror_(settings.mirror),
        detector_(tn::load_model(settings.detector), detector_settings(settings), window_context(), settings.options) {}

  void draw(const tn::Source& camera, Window& window, const Rectangle& place) override {
    window.draw_picture(place, {{}, detector_.find(camera, least_score_)}, mirror_);
  }

 private:
  float least_score_;
  bool mirror_;
  live::ObjectDetector detector_;
};

}  // namespace

std::unique_ptr<Mode> make_mode(const ModeSettings& settings, int width, int height) {
  const Size frame{width, height};
  if (settings.name == "blur") return std::make_unique<BlurMode>(settings, frame);
  if (settings.name == "face") return std::make_unique<FaceMode>(settings, frame);
  if (settings.name == "objects") return std::make_unique<ObjectsMode>(settings);
  return std::make_unique<StyleMode>(settings, frame);
}

}  // namespace sample
