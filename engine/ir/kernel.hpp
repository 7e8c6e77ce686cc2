#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "device/profile.hpp"
#include "ir/accessors.hpp"
#include "ir/glsl_text.hpp"

namespace texelnet::ir {

// A custom layer's own GLSL, which is never treated as a template.
struct UserCode {
  std::string constants;
  std::string fragment;
  std::string vertex;
};

// A kernel's part of a shader: a template from shaders/, and what its names stand for.
struct KernelCode {
  // Which function the template defines. shaders/pass.glsl gives their signatures.
  enum class Computes { element, slice, block };

  Computes computes;
  const char* source;
  Bindings bindings;
  std::vector<double> loop_turns = {};  // For each loop in order, how often it turns for one fragment in one draw.
  std::optional<UserCode> user = {};
};

// A pass that a variant runs before the kernel's own. The first reads the kernel's operands. Each later pass, and then
// the kernel, reads only the result of the one before it, as operand 0.
struct EarlierPass {
  Shape shape;
  Storage storage;
  Block block;
  std::function<KernelCode(Accessors&)> write;
};

enum class WeightSource { none, texture, uniform };

// One way to run a kernel. All give the same result, up to rounding.
struct Variant {
  Block block = {};
  WeightSource weights = WeightSource::none;
  Storage weight_storage = Storage::single;
  Storage scale_storage = Storage::single;  // If the weights are packed.
  int slices_per_fetch = 1;                 // Of the input, in one step.
  int taps = 1;                             // Neighbouring window positions in one step.
  int steps_in_turn = 1;                    // Of its inner loop.
  bool winograd = false;
  bool fenced = false;  // The rounds of a step are kept apart, which saves registers.
  Precision arithmetic = Precision::fp32;
  Index steps = 0;           // Through the input's channels, at each position of the taps.
  Index steps_per_draw = 0;  // If that is fewer, later draws blend onto the first.
  Index tiles_per_draw = 1;  // With weights in a uniform block.
  std::vector<EarlierPass> earlier_passes = {};
  double cost = 0;  // Its estimated time, in the unit of the device's prices.

  // How many draws add up to the result in each texel.
  Index partial_sums() const { return steps == 0 ? 1 : ceil_div(steps, steps_per_draw); }

  // How many vec4s one fetch or load of weights gives.
  int weights_at_once() const {
    return weights == WeightSource::uniform && holds_halves(weight_storage) ? 2 : vec4s_per_texel(weight_storage);
  }

  // As reports and hints spell them.
  std::string block_name() const;
  std::string weights_name() const;
  std::string name() const;
};

// How a kernel's first operand will be fetched.
struct StoredInput {
  Block block = {};
  bool is_paired = false;     // One fetch gives two slices.
  bool pairs_pixels = false;  // One fetch gives two pixels.
  bool is_moved = false;      // Each fetch goes through a pending index map.

  bool operator==(const StoredInput&) const = default;
};

// What a kernel may assume when it lists its variants.
struct Situation {
  const DeviceProfile& device;
  Precision weight_precision;
  Precision arithmetic;
  Storage plain_storage;    // Of a result that is neither blended nor paired.
  bool can_blend;           // The result may be summed over several draws.
  bool can_pair;            // The result may be stored as fp16 pairs.
  bool narrows_losslessly;  // The result fits halves, but what it is computed from may not.
  StoredInput input;

  // How this variant's result would be stored.
  Storage storage_of(const Variant& variant) const;

  // The same for the result of one of its earlier passes.
  Storage earlier_storage_of(const Variant& variant) const;

  int targets_of(const Variant& variant) const { return variant.block.vec4s() / vec4s_per_texel(storage_of(variant)); }
};

// A computation that needs a pass of its own. It describes GLSL, and never calls GL.
struct Kernel {
  std::function<KernelCode(Accessors&, const Variant&)> write;

  // The variants that suit the situation. Without this there is one, whose block is one slice of a few pixels.
  std::function<std::vector<Variant>(const Situation&)> variants = {};

  double flops = 0;
  bool rereads = true;  // It fetches an operand's element more than once.
  bool has_weights = false;
  bool keeps_nans = false;  // It treats them as its layer's reference does, on any GPU.
  bool only_picks = false;  // Each element of its result is one of its first operand's.

  // Whether it is worth leaving the activation that follows to the next layer's fetch, so that its sums can blend.
  std::function<bool(const DeviceProfile&)> gains_by_blending = {};

  // For a sum with weights: the same with each weight's size in its place.
  std::function<Kernel()> without_signs = {};
};

}  // namespace texelnet::ir
