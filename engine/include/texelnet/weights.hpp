#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "texelnet/export.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet {

/// Tensors found by name. Immutable; copies are cheap.
class TEXELNET_API Weights {
 public:
  /// Wraps tensors of your own. `source` names them in errors.
  explicit Weights(std::map<std::string, Tensor> tensors, std::string source = "weights");

  /// The tensor called `name`. Throws an error that names it and the source if there is none.
  Tensor operator[](const std::string& name) const;

  /// Whether there is a tensor called `name`.
  bool contains(const std::string& name) const;

  /// The tensors whose names start with `prefix` and a dot, under the rest of their names.
  Weights scope(const std::string& prefix) const;

  /// Every name, sorted.
  std::vector<std::string> names() const;

 private:
  struct Data;
  std::shared_ptr<const Data> data_;
  std::string prefix_;
};

/// Reads a safetensors file.
TEXELNET_API Weights load_safetensors(const std::string& path);

/// Reads a safetensors file from memory, which may be freed afterwards.
TEXELNET_API Weights load_safetensors(std::span<const std::byte> bytes);

}  // namespace texelnet
