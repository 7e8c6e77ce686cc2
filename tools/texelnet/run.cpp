#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <limits>
#include <nlohmann/json.hpp>

#include "boxes.hpp"
#include "commands.hpp"
#include "core/printable.hpp"
#include "findings.hpp"
#include "inputs.hpp"
#include "models/files.hpp"
#include "picture/files.hpp"
#include "progress.hpp"
#include "system/path.hpp"
#include "tensors.hpp"
#include "texelnet/tensor_file.hpp"

namespace texelnet::program {
namespace {

std::string output_path(const RunFlags& flags, std::size_t index, const char* extension) {
  return (os::path(flags.folder) / ("output_" + std::to_string(index) + extension)).string();
}

std::string boxes_path(const RunFlags& flags) { return (os::path(flags.folder) / "boxes.png").string(); }

// Before the long work, so that none is wasted and no result is half replaced.
void prepare_folder(const RunFlags& flags, std::size_t output_count) {
  std::error_code error;
  std::filesystem::create_directories(os::path(flags.folder), error);
  if (error) throw std::runtime_error(flags.folder + ": cannot make this folder: " + error.message());
  std::vector<std::string> paths;
  for (std::size_t i = 0; i < output_count; ++i) {
    paths.insert(paths.end(), {output_path(flags, i, ".npy"), output_path(flags, i, ".png")});
  }
  if (flags.boxes) paths.push_back(boxes_path(flags));
  for (const std::string& path : paths) {
    picture::check_writable(path);
    for (const std::string& input : flags.inputs) {
      if (!std::filesystem::equivalent(os::path(path), os::path(input), error)) continue;
      throw std::runtime_error(input + " would be replaced by a result: give -o another folder");
    }
  }
}

void save_outputs(const RunFlags& flags, const std::vector<TensorInfo>& infos, const std::vector<Tensor>& outputs) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    std::string paths = output_path(flags, i, ".npy");
    picture::write_file_atomically(paths, to_npy(outputs[i]));
    if (const std::optional<picture::Picture> shown = tensor_to_picture(outputs[i], flags.pictures)) {
      picture::save(*shown, output_path(flags, i, ".png"));
      paths += ", " + output_path(flags, i, ".png");
    } else if (std::filesystem::exists(os::path(output_path(flags, i, ".png")))) {
      std::cerr << "texelnet: warning: " << output_path(flags, i, ".png") << " is left from another run\n";
    }
    std::cout << printable(infos[i].name) << " (" << to_string(outputs[i].shape()) << ' ' << to_string(infos[i].type)
              << "): " << paths << '\n';
  }
}

// Some drivers store an overflow as infinity, and others as the largest fp16 value. What lies between was stored in
// fp32.
bool shows_overflow(const Tensor& output) {
  const Tensor real = output.cast(DataType::float32);
  return std::any_of(real.floats().begin(), real.floats().end(),
                     [](float value) { return !std::isfinite(value) || std::abs(value) == 65504; });
}

void warn_of_overflow(const std::vector<TensorInfo>& infos, const std::vector<Tensor>& outputs) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (!is_real(infos[i].type) || !shows_overflow(outputs[i])) continue;
    std::cerr << "texelnet: warning: the output " << in_quotes(infos[i].name)
              << " has NaNs or values past fp16's range. Try --precision auto, or --verify to find where\n";
  }
}

}  // namespace

int run(RunFlags flags, const Metadata& metadata) {
  models::DetectorSettings settings{.metadata = metadata, .box_layout = flags.box_layout};
  if (!flags.labels.empty()) settings.labels = models::load_labels(flags.labels);
  Network network = load_network(flags.model, flags.engine);
  std::optional<BoxedPhoto> photo;
  if (flags.boxes) photo.emplace(network, flags, settings);
  const std::vector<Tensor> inputs = photo ? photo->inputs() : load_inputs(network, flags, metadata);
  Engine engine = build_engine(network, open_context(flags.engine), flags.engine, inputs);
  network = Network();

  const std::vector<TensorInfo> infos = engine.outputs();
  std::optional<models::DetectorOutputs> detector;
  if (photo) detector.emplace(infos, settings);
  std::optional<NamedScores> scores;
  if (settings.labels && !detector) scores = find_scores(infos, *settings.labels);
  if (!flags.folder.empty()) prepare_folder(flags, infos.size());

  std::vector<Tensor> outputs;
  std::optional<std::string> fault;
  {
    const Progress progress(flags.verify ? "Running, here and on the CPU" : "Running");
    for (int frame = 0; frame < flags.frames; ++frame) outputs = engine.run(inputs);
    if (flags.verify) fault = engine.verify(inputs);
  }
  if (flags.engine.has("precision", "auto")) print_precision_choice(engine);
  if (!flags.folder.empty()) save_outputs(flags, infos, outputs);
  if (fault) throw std::runtime_error(*fault);
  if (flags.verify) std::cout << "Every layer agrees with the CPU reference.\n";
  const bool draws = !nlohmann::json::parse(engine.report()).at("passes").empty();
  const bool may_overflow =
      flags.engine.coarser_precision() == Precision::fp16 && !flags.engine.has("precision", "auto");
  if (draws && may_overflow) warn_of_overflow(infos, outputs);
  if (photo && detector) {
    photo->save(detector->read(outputs, flags.least_score), boxes_path(flags));
  } else if (scores) {
    std::cout << describe_classes(metadata.output(scores->output).scores(outputs[scores->output]), scores->names);
  } else if (metadata.is_present) {
    std::cout << describe_findings(metadata, infos, outputs);
  }
  return 0;
}

}  // namespace texelnet::program
