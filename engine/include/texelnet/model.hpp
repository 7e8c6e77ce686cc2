#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "texelnet/export.hpp"
#include "texelnet/network.hpp"
#include "texelnet/onnx.hpp"

namespace texelnet {

namespace detail {
class WeightStore;
}  // namespace detail

namespace onnx {
class Arrivals;
}  // namespace onnx

/// Reads an ONNX or a .tflite model, and tells which it is from its bytes. A static app that calls this links both
/// importers, where load_onnx() and load_tflite() each link one.
TEXELNET_API Network load_model(const std::string& path);

/// Reads either kind of model from memory, which may be freed afterwards.
TEXELNET_API Network load_model(std::span<const std::byte> bytes);

/// Reads one signature of a .tflite model. An empty name takes the only one, or else serving_default.
TEXELNET_API Network load_model(const std::string& path, const std::string& signature);

/// The same from memory.
TEXELNET_API Network load_model(std::span<const std::byte> bytes, const std::string& signature);

/// Reads either kind of model from pieces, as they arrive from a download or a stream. An ONNX model's weights are
/// then held only once, and it may have external data.
class TEXELNET_API ModelLoader {
 public:
  /// A loader that has been given nothing yet.
  ModelLoader();

  /// For texelnet's own bindings.
  explicit ModelLoader(std::shared_ptr<detail::WeightStore> store);

  ~ModelLoader();
  ModelLoader(const ModelLoader&) = delete;
  ModelLoader& operator=(const ModelLoader&) = delete;

  /// Takes the model's next bytes, which may be freed afterwards.
  void append(std::span<const std::byte> bytes);

  /// Once the model has arrived, the files in which it keeps weights. Each is a path inside the model's folder.
  std::vector<std::string> external_files() const;

  /// After that, takes the next bytes of one of those files. An empty name stands for the model itself.
  void append(const std::string& file, std::span<const std::byte> bytes);

  /// Turns an ONNX model's input into a constant, as OnnxOptions::constant() does.
  ModelLoader& constant(const std::string& input, Tensor value);

  /// What onnx_metadata() gives for the model.
  std::string onnx_metadata() const;

  /// Imports what has arrived. `signature` is as for load_model(). The network does not need the loader.
  Network network(const std::string& signature = "") const;

 private:
  std::unique_ptr<onnx::Arrivals> arrivals_;
  OnnxOptions options_;
  bool has_constants_ = false;
};

}  // namespace texelnet
