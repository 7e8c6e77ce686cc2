#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "texelnet/export.hpp"
#include "texelnet/network.hpp"

namespace texelnet {

/// Reads a .tflite model. Its inputs and outputs keep the file's order, shapes and types. A model that cannot run is
/// refused with one error that lists every unsupported operator. See docs/models.md.
TEXELNET_API Network load_tflite(const std::string& path);

/// Reads a .tflite model from memory, which may be freed afterwards.
TEXELNET_API Network load_tflite(std::span<const std::byte> bytes);

/// Reads one signature of a .tflite model. An empty name takes the only one, or else serving_default.
TEXELNET_API Network load_tflite(const std::string& path, const std::string& signature);

/// The same from memory.
TEXELNET_API Network load_tflite(std::span<const std::byte> bytes, const std::string& signature);

/// What the bytes of a .tflite model say of its inputs and outputs, as JSON: their quantisation, and any normalisation
/// and labels in its metadata. docs/models.md lists the fields.
TEXELNET_API std::string tflite_metadata(std::span<const std::byte> bytes);

/// The same for one of its signatures.
TEXELNET_API std::string tflite_metadata(std::span<const std::byte> bytes, const std::string& signature);

}  // namespace texelnet
