#include "inputs.hpp"

#include <algorithm>
#include <cctype>
#include <iostream>
#include <stdexcept>

#include "texelnet/tensor_file.hpp"

#include "core/printable.hpp"

namespace texelnet::program {
namespace {

bool names_tensor_file(std::string path) {
  for (char& c : path) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return path.ends_with(".npy") || path.ends_with(".pb");
}

bool fits_declared(const Shape& shape, const Shape& declared) {
  if (declared == Shape{any_size}) return true;  // It may take any number of axes, which the engine knows.
  return std::equal(shape.begin(), shape.end(), declared.begin(), declared.end(),
                    [](std::int64_t size, std::int64_t wanted) { return wanted == any_size || size == wanted; });
}

Tensor load_input(const std::string& path, const TensorInfo& input, const PictureFlags& flags) {
  if (path.ends_with(".npz")) throw std::runtime_error(path + ": save each array of this archive with numpy.save()");
  if (!names_tensor_file(path)) return picture_to_tensor(picture::load(path), input, flags);
  Tensor tensor = load_tensor(path);
  if (!fits_declared(tensor.shape(), input.shape)) {
    throw std::runtime_error(path + " has shape " + to_string(tensor.shape()) + ", but the input " +
                             in_quotes(input.name) + " takes " + to_string(input.shape));
  }
  return tensor;
}

}  // namespace

// A uint8 input takes a picture's bytes as they are, whatever the metadata says that they stand for.
PictureFlags with_normalisation(PictureFlags flags, const PortMetadata& port, DataType type) {
  const auto is_per_channel = [](const std::vector<float>& numbers) {
    return numbers.size() == 1 || numbers.size() == 3;
  };
  if (!flags.mean.empty() || !flags.deviation.empty() || type == DataType::uint8) return flags;
  if (!is_per_channel(port.mean) || !is_per_channel(port.deviation)) return flags;
  flags.mean = port.mean;
  flags.deviation = port.deviation;
  flags.from_metadata = Quantisation{port.scale, port.zero_point};
  return flags;
}

std::vector<TensorInfo> given_inputs(const Network& network, const EngineFlags& flags) {
  std::vector<TensorInfo> inputs = shaped_inputs(network, flags);
  std::erase_if(inputs, [&](const TensorInfo& input) { return flags.states.count(input.name) != 0; });
  return inputs;
}

std::vector<Tensor> load_inputs(const Network& network, const ModelFlags& flags, const Metadata& metadata) {
  const std::vector<TensorInfo> all = shaped_inputs(network, flags.engine);
  const auto is_state = [&](const TensorInfo& input) { return flags.engine.states.count(input.name) != 0; };
  const std::vector<TensorInfo> declared = given_inputs(network, flags.engine);
  if (declared.size() != flags.inputs.size()) {
    std::string message =
        flags.model + " takes " + std::to_string(declared.size()) + (declared.size() == 1 ? " input" : " inputs") +
        (declared.size() < all.size() ? " besides its state" : "") + ", not " + std::to_string(flags.inputs.size());
    for (const TensorInfo& input : declared) message += "\n  " + printable(input.name) + ": " + to_string(input.shape);
    throw std::runtime_error(message);
  }
  const PictureFlags& pictures = flags.pictures;
  if (std::all_of(flags.inputs.begin(), flags.inputs.end(), names_tensor_file)) {
    if (!pictures.mean.empty() || !pictures.deviation.empty()) {
      throw std::runtime_error("--mean and --std apply to pictures, but no input is one");
    }
    if (pictures.bgr)
      std::cerr << "texelnet: warning: --bgr leaves a .npy or .pb input as it is, and applies only to pictures\n";
  }
  std::vector<Tensor> tensors;
  tensors.reserve(declared.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (is_state(all[i])) continue;
    const PictureFlags own = with_normalisation(pictures, metadata.input(i), all[i].type);
    tensors.push_back(load_input(flags.inputs[tensors.size()], all[i], own));
  }
  return tensors;
}

}  // namespace texelnet::program
