#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "layout.hpp"
#include "texelnet/plugin.h"

namespace texelnet::xnnpack {

// Refuses a layer, or fails a call. The plugin's entry points turn the exception into a reason.
inline void need(bool condition, const std::string& reason) {
  if (!condition) throw std::runtime_error(reason);
}

inline Sizes shape_of(const texelnet_plugin_tensor& tensor) { return {tensor.shape, tensor.shape + tensor.rank}; }

inline bool holds_floats(const texelnet_plugin_tensor& tensor) {
  return tensor.type == TEXELNET_PLUGIN_FLOAT32 || tensor.type == TEXELNET_PLUGIN_FLOAT16 ||
         tensor.type == TEXELNET_PLUGIN_FLOAT64 || tensor.type == TEXELNET_PLUGIN_BFLOAT16;
}

// A layer of the C interface, easier to read.
struct Layer {
  const texelnet_plugin_graph& graph;
  const texelnet_plugin_layer& raw;

  std::string_view op() const { return raw.op; }
  bool has_input(std::size_t i) const { return i < raw.input_count && raw.inputs[i] != TEXELNET_PLUGIN_NO_TENSOR; }
  const texelnet_plugin_tensor& input(std::size_t i) const { return *graph.tensors[raw.inputs[i]]; }
  bool is_constant(std::size_t i) const { return input(i).constant != nullptr; }
  Sizes shape(std::size_t i = 0) const { return shape_of(input(i)); }
  std::size_t rank() const { return input(0).rank; }
  Sizes output_shape(std::size_t i = 0) const { return shape_of(*graph.tensors[raw.outputs[i]]); }

  // The elements of a constant input, which must have that type.
  const float* floats(std::size_t i) const { return static_cast<const float*>(constant(i, true)); }
  const std::int64_t* integers(std::size_t i) const { return static_cast<const std::int64_t*>(constant(i, false)); }

  // The one number of a constant input, if it is given.
  float scalar(std::size_t i, float fallback) const {
    if (!has_input(i) || input(i).count == 0) return fallback;
    need(input(i).count == 1, "input " + std::to_string(i) + " must be one number");
    return *floats(i);
  }

  bool has(const char* name) const { return texelnet_find_attribute(&raw, name) != nullptr; }

  // Item `i` of an attribute. One number stands for every item.
  std::int64_t integer(const char* name, std::int64_t fallback, std::size_t i = 0) const {
    const texelnet_plugin_attribute* found = texelnet_find_attribute(&raw, name);
    if (found == nullptr || found->integers == nullptr) return fallback;
    return found->count == 1 ? found->integers[0] : i < found->count ? found->integers[i] : fallback;
  }

  float real(const char* name, float fallback) const {
    const texelnet_plugin_attribute* found = texelnet_find_attribute(&raw, name);
    return found != nullptr && found->count == 1 ? found->floats[0] : fallback;
  }

  std::string_view text(const char* name, const char* fallback) const {
    const texelnet_plugin_attribute* found = texelnet_find_attribute(&raw, name);
    return found != nullptr && found->text != nullptr ? found->text : fallback;
  }

  // An axis of the first input, counted from the front.
  std::size_t axis(std::int64_t number) const { return number < 0 ? number + input(0).rank : number; }

 private:
  const void* constant(std::size_t i, bool of_floats) const {
    need(is_constant(i), "input " + std::to_string(i) + " must be a constant");
    need(holds_floats(input(i)) == of_floats, "input " + std::to_string(i) + " has an unsupported type");
    return input(i).constant;
  }
};

}  // namespace texelnet::xnnpack
