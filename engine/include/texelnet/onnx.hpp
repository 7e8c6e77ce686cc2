#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "texelnet/export.hpp"
#include "texelnet/layer.hpp"
#include "texelnet/network.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet {

namespace onnx {
class Importer;
}  // namespace onnx

/// How a model is imported. Most models need none of this.
class TEXELNET_API OnnxOptions {
 public:
  /// Makes the layer for one node from its attributes. It may throw an Error to refuse the node.
  using Factory = std::function<Layer(const std::map<std::string, Attribute>&)>;

  /// Imports each node of the operator `name` in `domain` as the layer that `factory` makes, applied to the node's
  /// inputs. ONNX's own domain is "". This comes before any built-in operator of the same name.
  OnnxOptions& custom_operator(const std::string& domain, const std::string& name, Factory factory);

  /// Turns the model's input called `input` into a constant, so that the network no longer takes it.
  OnnxOptions& constant(const std::string& input, Tensor value);

  /// The same for input number `position`, counted from 0 among those that the model gives no value.
  OnnxOptions& constant(int position, Tensor value);

 private:
  friend class onnx::Importer;
  struct Data;
  Data& edit();
  std::shared_ptr<Data> data_;
};

/// Reads an ONNX model, and any external data in its folder. A model that cannot run is refused with one error that
/// lists every unsupported node. See docs/models.md.
TEXELNET_API Network load_onnx(const std::string& path, const OnnxOptions& options = OnnxOptions());

/// Reads an ONNX model from memory, which may be freed afterwards. With external data, use a ModelLoader.
TEXELNET_API Network load_onnx(std::span<const std::byte> bytes, const OnnxOptions& options = OnnxOptions());

/// What the bytes of an ONNX model say of it, as JSON: its maker, its properties, and its inputs and outputs with the
/// names of their open sizes. docs/models.md lists the fields.
TEXELNET_API std::string onnx_metadata(std::span<const std::byte> bytes);

}  // namespace texelnet
