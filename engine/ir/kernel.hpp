#pragma once

#include <memory>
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

// How often a loop turns for one fragment in one draw. That is a fraction where draws share the turns unevenly.
struct Turns {
  Turns(Size all = 0, Index sharing = 1) : count(all), shared_by(sharing) {}  // NOLINT(google-explicit-constructor)

  Size count;
  Index shared_by;
};

// A kernel's part of a shader: a template from shaders/, and what its names stand for.
struct KernelCode {
  // Which function the template defines. shaders/pass.glsl gives their signatures.
  enum class Computes { element, slice, block };

  Computes computes;
  const char* source;
  Bindings bindings;
  std::vector<Turns> loop_turns = {};  // For each loop, in order.
  std::optional<UserCode> user = {};
};

class Kernel;

// A pass that a variant runs before the kernel's own. The first reads the kernel's operands. Each later pass, and then
// the kernel, reads only the result of the one before it, as operand 0.
struct EarlierPass {
  Sizes shape;
  Storage storage;
  Block block;
  std::shared_ptr<const Kernel> kernel;  // It is written for a variant with that block.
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

// What the compiler needs to know of a kernel, beyond its shader.
struct KernelTraits {
  Size flops = 0;
  bool has_variants = false;  // Otherwise the compiler picks its block, which is one slice of a few pixels.
  bool rereads = true;        // It fetches an operand's element more than once.
  bool has_weights = false;
  bool keeps_nans = false;  // It treats them as its layer's reference does, on any GPU.
  bool only_picks = false;  // Each element of its result is one of its first operand's.
};

// A computation that needs a pass of its own. It describes GLSL, and never calls GL.
class Kernel {
 public:
  virtual ~Kernel() = default;

  virtual KernelTraits traits() const { return {}; }
  virtual KernelCode write(Accessors& accessors, const Variant& variant) const = 0;

  // Those that suit the situation, if its traits say that it has any. By default a fragment computes one texel, which
  // suits a kernel that searches: its fragments branch apart, so they gain nothing from computing several pixels.
  virtual std::vector<Variant> variants(const Situation& /*situation*/) const { return {{}}; }

  // Whether it is worth leaving the activation that follows to the next layer's fetch, so that its sums can blend.
  virtual bool gains_by_blending(const DeviceProfile& /*device*/) const { return false; }

  // For a sum with weights: the same with each weight's size in its place.
  virtual std::shared_ptr<const Kernel> without_signs() const { return nullptr; }

 protected:
  Kernel() = default;
  Kernel(const Kernel&) = default;
  Kernel(Kernel&&) = default;
  Kernel& operator=(const Kernel&) = default;
  Kernel& operator=(Kernel&&) = default;
};

}  // namespace texelnet::ir
