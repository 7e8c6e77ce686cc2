#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "device/profile.hpp"
#include "device/work.hpp"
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
struct Variant;

// A pass that a variant runs before the kernel's own. The first reads the kernel's operands. Each later pass, and then
// the last kernel, reads only the result of the one before it, as operand 0.
struct EarlierPass {
  Sizes shape;
  Storage storage;
  std::shared_ptr<const Kernel> kernel;
  std::shared_ptr<const Variant> variant;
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
  bool fenced = false;      // The rounds of a step are kept apart, which saves registers.
  bool is_mediump = false;  // It fetches halves through mediump samplers. That loses nothing.
  bool by_bytes = false;    // It unpacks 4-bit weights in pairs, which takes fewer masks.
  Precision arithmetic = Precision::fp32;
  Index steps = 0;           // Through the input's channels, at each position of the taps.
  Index steps_per_draw = 0;  // If that is fewer, later draws blend onto the first.
  Index tiles_per_draw = 1;  // With weights in a uniform block.
  Index sweeps = 1;          // How many tiles read each element of the input.

  std::vector<EarlierPass> earlier_passes = {};
  std::shared_ptr<const Kernel> last_kernel = {};  // After earlier passes, it takes the place of the layer's own.

  double cost = 0;  // Its estimated time with all its passes, in the unit of the device's prices.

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
  Storage storage = Storage::single;
  double fetches = 1;        // That one slice takes, if it is computed from several.
  bool runs_kernel = false;  // That is done by a pending kernel, whose code should appear only once.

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
  double ending_fetches = 0;  // For each slice of the result, as a residual takes one.
  int passes = 0;             // Set if a hint asks for a variant of so many passes.

  // How this variant's result would be stored.
  Storage storage_of(const Variant& variant) const;

  // The same for the result of one of its earlier passes.
  Storage earlier_storage_of(const Variant& variant) const;

  int targets_of(const Variant& variant) const { return variant.block.vec4s() / vec4s_per_texel(storage_of(variant)); }

  // Whether one fragment may write all of this variant's targets.
  bool has_room_for(const Variant& variant) const;

  // Whether mediump samplers could make this variant faster.
  bool may_gain_by_mediump(const Variant& variant) const;

  // What a pass of this variant asks for, before it computes anything.
  Work work_of(const Variant& variant, Index fragments) const;
};

// What the compiler needs to know of a kernel, beyond its shader.
struct KernelTraits {
  Size flops = 0;
  bool has_variants = false;  // Otherwise the compiler picks its block, which is one slice of a few pixels.
  bool rereads = true;        // It fetches an operand's element more than once.
  bool has_weights = false;
  bool keeps_nans = false;     // It treats them as its layer's reference does, on any GPU.
  bool only_picks = false;     // Each element of its result is one of its first operand's.
  bool exponentiates = false;  // So its operand must not be rounded.
  bool gives_pool_indices = false;

  // These let the compiler weigh two passes against one. The counts are for one slice of the result, or 0 if unknown.
  Index fetches = 0;            // Of its first operand.
  Index weights = 0;            // In vec4s.
  bool may_be_pending = false;  // It is short enough to run inside a reader's fetch, with pending_variant().
  bool is_inlined = false;      // It is so short that it always is, unless a reader would evaluate it many times.
  bool mixes_channels = false;  // It is a 1x1 convolution, so its fetches may compute, and serve several slices.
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

  // One with a block of 1x1, and its weights in a texture.
  virtual Variant pending_variant(const DeviceProfile& /*device*/, Precision /*of_weights*/) const { return {}; }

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
