// Styles frames live, from a texture straight to the screen.

#include <cstdio>
#include <optional>
#include <utility>

#include "desktop/bundled.hpp"
#include "desktop/sample.hpp"
#include "desktop/video.hpp"
#include "desktop/window.hpp"
#include "networks/stylenet.hpp"

namespace {

namespace tn = texelnet;

struct Request {
  std::string picture;
  std::vector<int> video;  // Its width and height.
  std::vector<std::string> weights;
  int size = 512;
  int frames = 0;
  bool mirror = false;
};

// Engines that share the window's context. The next one is built while the current one goes on drawing.
class Styles {
 public:
  Styles(const Request& request, const tn::Options& options, int width, int height) : options_(options) {
    const double shrink = std::min(1.0, static_cast<double>(request.size) / std::max(width, height));
    const auto side = [&](int pixels) {
      return std::max(4, static_cast<int>(pixels * shrink) / networks::stylenet_size_multiple) *
             networks::stylenet_size_multiple;
    };
    for (const std::string& path : request.weights) {
      networks_.push_back(networks::stylenet(tn::load_safetensors(path), side(height), side(width)));
    }
    current_.emplace(networks_[0], context_, options_);
  }

  void ask_for_next() {
    index_ = (index_ + 1) % networks_.size();
    next_.emplace(networks_[index_], context_, options_.wait_for_build(false));
  }

  tn::Engine& engine() {
    if (next_ && next_->ready()) current_ = std::exchange(next_, std::nullopt);
    return current_.value();
  }

 private:
  tn::Context context_ = tn::Context::current(glfwGetProcAddress);
  tn::Options options_;
  std::vector<tn::Network> networks_;
  std::size_t index_ = 0;
  std::optional<tn::Engine> current_;
  std::optional<tn::Engine> next_;
};

void view(const Request& request, const tn::Options& options) {
  std::optional<sample::Video> video;
  if (!request.video.empty()) video.emplace(request.video[0], request.video[1]);
  tn::picture::Picture frame = video ? video->first_frame() : tn::picture::load(request.picture);

  sample::Window window("texelnet viewer", frame.width, frame.height);
  Styles styles(request, options, frame.width, frame.height);
  tn::Source source;
  tn::Target screen;
  source.texture(window.upload(frame), frame.width, frame.height).mirror(request.mirror);

  const double start = glfwGetTime();
  int shown = 0;
  for (bool ended = false; window.is_open() && !ended && (request.frames == 0 || shown < request.frames); ++shown) {
    if (window.space_was_pressed()) styles.ask_for_next();
    ended = video && video->has_ended();
    if (video && video->take_newest(frame)) window.upload(frame);
    const sample::Rectangle place = window.clear_and_fit(frame.width, frame.height);
    styles.engine().submit(source, screen.framebuffer(0, place.x, place.y, place.width, place.height));
    window.show();
  }
  std::printf("showed %d frames, at %.1f a second\n", shown, shown / (glfwGetTime() - start));
}

}  // namespace

int main(int argc, char** argv) try {
  Request request;
  sample::Program program("viewer", "Styles a picture or a video live. Space takes the next style, and Escape quits.");
  CLI::App& arguments = program.arguments();
  arguments.remove_option(arguments.get_option("--runs"));
  CLI::Option* picture =
      arguments.add_option("picture", request.picture, "A JPEG or PNG file (default: a bundled photo)");
  arguments
      .add_option(
          "--video", request.video,
          "Reads raw RGB frames of this size from standard input, as ffmpeg's -f rawvideo -pix_fmt rgb24 writes them")
      ->type_name("WIDTHxHEIGHT")
      ->delimiter('x')
      ->expected(2)
      ->check(CLI::Range(1, 8192).description(""))
      ->excludes(picture);
  arguments
      .add_option("-w,--weights", request.weights, "A safetensors file; may be repeated (default: the bundled styles)")
      ->allow_extra_args(false);
  arguments.add_option("--size", request.size, "The network sees at most this many pixels a side")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  arguments.add_option("--frames", request.frames, "Quits after this many frames")->check(CLI::PositiveNumber);
  arguments.add_flag("--mirror", request.mirror, "Swaps left and right, as for a webcam");
  program.parse(argc, argv);

  if (request.picture.empty() && request.video.empty())
    request.picture = sample::bundled_file(argv[0], "photos/palace.jpg");
  if (request.weights.empty()) {
    request.weights = {sample::bundled_file(argv[0], "styles/stylenet3.safetensors"),
                       sample::bundled_file(argv[0], "styles/stylenet9.safetensors")};
  }
  view(request, program.engine_options());
} catch (const std::exception& error) {
  return sample::report_failure("viewer", error);
}
