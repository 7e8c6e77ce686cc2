// Says what a photo shows.

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "desktop/bundled.hpp"
#include "desktop/sample.hpp"
#include "models/files.hpp"
#include "models/top_five.hpp"
#include "networks/resnet50.hpp"
#include "picture/picture.hpp"

namespace {

namespace tn = texelnet;

constexpr int side = 224;

constexpr const char* how_to_get_weights =
    "Download the weights with:\n"
    "  curl -L -o resnet50.safetensors https://huggingface.co/timm/resnet50.a1_in1k/resolve/main/model.safetensors";

// Ties go to the even side, as in torchvision.
int centred(int length, int part) { return static_cast<int>(std::nearbyint((length - part) / 2.0)); }

// The middle of the photo, prepared as timm prepares it for these weights.
tn::Tensor prepare(tn::picture::Picture photo) {
  constexpr std::int64_t scaled_side = side * 100 / 95;
  constexpr float mean[] = {0.485F, 0.456F, 0.406F};
  constexpr float deviation[] = {0.229F, 0.224F, 0.225F};

  // Scaling all of a thin strip would make a huge picture.
  const int shorter = std::min(photo.width, photo.height);
  const int width = std::min(photo.width, 9 * shorter);
  const int height = std::min(photo.height, 9 * shorter);
  photo = crop(photo, centred(photo.width, width), centred(photo.height, height), width, height);

  photo = resize(photo, static_cast<int>(scaled_side * width / shorter),
                 static_cast<int>(scaled_side * height / shorter), tn::picture::Filter::cubic);
  std::vector<float> planes =
      to_planes(crop(photo, centred(photo.width, side), centred(photo.height, side), side, side));
  for (std::size_t i = 0; i < planes.size(); ++i) {
    const std::size_t channel = i / (side * side);
    planes[i] = (planes[i] - mean[channel]) / deviation[channel];
  }
  return {{1, 3, side, side}, std::move(planes)};
}

void classify(const std::string& photo_path, const std::string& weights_path, const std::string& labels_path,
              const sample::Program& program) {
  const tn::Tensor image = prepare(tn::picture::load(photo_path));
  const tn::models::LabelFile labels = tn::models::load_labels(labels_path);
  tn::Engine engine = sample::build_engine(networks::resnet50(tn::load_safetensors(weights_path), side),
                                           program.engine_options(), weights_path);
  const auto classes = static_cast<std::size_t>(engine.outputs()[1].shape.back());
  const tn::models::ClassNames names(labels, {classes});

  const tn::Tensor probabilities = engine.run({image})[1];
  if (std::isnan(probabilities.floats()[0]))
    throw std::runtime_error(weights_path + " gives NaN; try --precision fp32");
  std::fputs(tn::models::top_five(probabilities.floats(), names).c_str(), stdout);
  program.time_frames([&] { engine.run({image}); });
}

}  // namespace

int main(int argc, char** argv) try {
  std::string photo;
  std::string weights;
  std::string labels;
  sample::Program program("resnet", "Prints the five likeliest classes of a photo, by ResNet-50.");
  CLI::App& arguments = program.arguments();
  arguments.add_option("input", photo, "A JPEG, PNG, WebP, GIF or BMP file")->required();
  arguments.add_option("-w,--weights", weights, "A safetensors file")->required();
  arguments.add_option("-c,--classes", labels, "The classes' names, one a line (default: ImageNet's)");
  arguments.footer(how_to_get_weights);
  program.parse(argc, argv);

  if (arguments.count("-c") == 0) labels = sample::bundled_file(argv[0], "imagenet_labels.txt");
  classify(photo, weights, labels, program);
} catch (const std::exception& error) {
  return sample::report_failure("resnet", error);
}
