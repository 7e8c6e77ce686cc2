#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "texelnet/export.hpp"
#include "texelnet/network.hpp"

namespace texelnet {

/// Reads an ONNX or a .tflite model, and tells which it is from its bytes. A static app that calls this links both
/// importers, where load_onnx() and load_tflite() each link one.
TEXELNET_API Network load_model(const std::string& path);

/// Reads either kind of model from memory, which may be freed afterwards.
TEXELNET_API Network load_model(std::span<const std::byte> bytes);

/// Reads one signature of a .tflite model. An empty name takes the only one, or else serving_default.
TEXELNET_API Network load_model(const std::string& path, const std::string& signature);

/// The same from memory.
TEXELNET_API Network load_model(std::span<const std::byte> bytes, const std::string& signature);

}  // namespace texelnet
