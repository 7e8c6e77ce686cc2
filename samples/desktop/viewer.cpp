// Runs a network on frames live, from a texture to the screen.

#include <cstdio>
#include <optional>

#include "desktop/bundled.hpp"
#include "desktop/modes.hpp"
#include "desktop/sample.hpp"
#include "desktop/video.hpp"
#include "desktop/window.hpp"

namespace {

namespace tn = texelnet;

struct Request {
  std::string picture;
  std::vector<int> video;  // Its width and height.
  int frames = 0;
  sample::ModeSettings mode;
};

void view(const Request& request) {
  std::optional<sample::Video> video;
  if (!request.video.empty()) video.emplace(request.video[0], request.video[1]);
  tn::picture::Picture frame = video ? video->first_frame() : tn::picture::load(request.picture);

  sample::Window window("texelnet viewer", frame.width, frame.height);
  const std::unique_ptr<sample::Mode> mode = sample::make_mode(request.mode, frame.width, frame.height);
  tn::Source camera;
  camera.texture(window.upload(frame), frame.width, frame.height);

  const double start = glfwGetTime();
  int shown = 0;
  for (bool ended = false; window.is_open() && !ended && (request.frames == 0 || shown < request.frames); ++shown) {
    ended = video && video->has_ended();
    if (video && video->take_newest(frame)) window.upload(frame);
    mode->draw(camera, window, window.clear_and_fit(frame.width, frame.height));
    window.show();
  }
  std::printf("showed %d frames, at %.1f a second\n", shown, shown / (glfwGetTime() - start));
}

void add_frame_options(CLI::App& arguments, Request& request) {
  CLI::Option* picture =
      arguments.add_option("picture", request.picture, "A JPEG, PNG, WebP, GIF or BMP file (default: a bundled photo)");
  arguments
      .add_option(
          "--video", request.video,
          "Reads raw RGB frames of this size from standard input, as ffmpeg's -f rawvideo -pix_fmt rgb24 writes them")
      ->type_name("WIDTHxHEIGHT")
      ->delimiter('x')
      ->expected(2)
      ->check(CLI::Range(1, 8192).description(""))
      ->excludes(picture);
  arguments.add_option("--frames", request.frames, "Quits after this many frames")->check(CLI::PositiveNumber);
  arguments.add_flag("--mirror", request.mode.mirror, "Swaps left and right, as for a webcam");
}

void add_mode_options(CLI::App& arguments, sample::ModeSettings& mode) {
  const auto add = [&](const char* name, auto& value, const char* help) {
    return arguments.add_option(name, value, help)->group("Modes");
  };
  add("--mode", mode.name, "Paints in a style, blurs the background, or marks a face or objects")
      ->check(CLI::IsMember({"style", "blur", "face", "objects"}))
      ->capture_default_str();
  add("-w,--weights", mode.weights, "style: a safetensors file; may be repeated (default: the bundled styles)")
      ->allow_extra_args(false);
  add("--size", mode.size, "style, blur: the network sees at most this many pixels a side (default: 512, 1280)")
      ->check(CLI::PositiveNumber);
  add("--models", mode.models_folder, "blur, face: the folder of MediaPipe's models (default: the build's)")
      ->type_name("DIR");
  add("--detector", mode.detector, "objects: an ONNX or .tflite file, which runs in fp32 unless you give --precision")
      ->type_name("FILE");
  add("--labels", mode.labels, "objects: the classes' names, one a line (default: the model's)")->type_name("FILE");
  add("--box-layout", mode.box_layout, "objects: what the outputs hold, in order, as in class,score,x1,y1,x2,y2")
      ->type_name("NAMES");
  add("--min-score", mode.least_score, "objects: hides the boxes that score less")
      ->check(CLI::Range(0.0, 1.0).description(""))
      ->capture_default_str();
  arguments.callback([&] {
    if (mode.name == "objects" && mode.detector.empty()) {
      throw CLI::ValidationError("--mode objects needs --detector FILE. docs/program.md says where to get one");
    }
    if (mode.name != "objects" && !mode.detector.empty()) throw CLI::ValidationError("--detector needs --mode objects");
  });
}

}  // namespace

int main(int argc, char** argv) try {
  Request request;
  sample::Program program(
      "viewer", "Runs a network on a picture or a video, live. Space takes the next style, and Escape quits.");
  CLI::App& arguments = program.arguments();
  arguments.remove_option(arguments.get_option("--runs"));
  add_frame_options(arguments, request);
  add_mode_options(arguments, request.mode);
  program.parse(argc, argv);

  sample::ModeSettings& mode = request.mode;
  using Model = sample::Program::Model;
  mode.options = program.engine_options(mode.name == "objects" ? Model::the_users : Model::the_samples);
  if (request.picture.empty() && request.video.empty())
    request.picture = sample::bundled_file(argv[0], "photos/palace.jpg");
  if (mode.models_folder.empty()) mode.models_folder = sample::models_folder(argv[0]);
  if (mode.name == "style" && mode.weights.empty()) {
    mode.weights = {sample::bundled_file(argv[0], "styles/stylenet3.safetensors"),
                    sample::bundled_file(argv[0], "styles/stylenet9.safetensors")};
  }
  view(request);
} catch (const std::exception& error) {
  return sample::report_failure("viewer", error);
}
