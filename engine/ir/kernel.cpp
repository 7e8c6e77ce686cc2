#include "ir/kernel.hpp"

#include "core/text.hpp"

namespace texelnet::ir {

std::string Variant::block_name() const { return text(block.slices, "x", block.pixels); }

std::string Variant::weights_name() const {
  return weights == WeightSource::texture ? "texture" : weights == WeightSource::uniform ? "uniform" : "";
}

std::string Variant::name() const {
  std::string result = block_name();
  if (weights != WeightSource::none) result += " " + weights_name();
  if (weights == WeightSource::uniform && weight_storage == Storage::half) result += " halves";
  if (is_packed(weight_storage)) result += text(", ", 32 / vec4s_per_texel(weight_storage), "-bit weights");
  if (taps > 1) result += text(", ", taps, " taps");
  if (winograd) result += ", Winograd";
  if (tiles_per_draw > 1) result += text(", ", tiles_per_draw, " tiles a draw");
  if (is_mediump) result += arithmetic == Precision::fp16 ? ", fp16 arithmetic" : ", fp16 samplers";
  if (!earlier_passes.empty()) result += text(", ", earlier_passes.size() + 1, " passes");
  for (const EarlierPass& pass : earlier_passes) {
    if (pass.variant->weights != WeightSource::none) result += text(", after ", pass.variant->name());
  }
  return result;
}

Storage Situation::storage_of(const Variant& variant) const {
  // A sum that spans draws keeps 32 bits. In fp16 it would be truncated after each draw, and could overflow half way.
  if (variant.partial_sums() > 1) return Storage::single;
  return can_pair && variant.block.vec4s() % 2 == 0 ? Storage::half_pairs : plain_storage;
}

bool Situation::has_room_for(const Variant& variant) const {
  const int targets = targets_of(variant);
  return targets <= device.limits.max_draw_buffers &&
         targets * texel_bits(storage_of(variant)) <= device.most_target_bits();
}

bool Situation::may_gain_by_mediump(const Variant& variant) const {
  const bool has_half_weights = variant.weights == WeightSource::texture && variant.weight_storage == Storage::half;
  const Pipes& pipes = device.prices.pipes;
  return pipes.mediump_texel < pipes.texel && (input.storage == Storage::half || has_half_weights);
}

Work Situation::work_of(const Variant& variant, Index fragments) const {
  const int targets = targets_of(variant);
  return {.fragments = static_cast<double>(fragments),
          .is_mediump = variant.is_mediump,
          .instructions = device.prices.fragment + targets * device.prices.target,
          .bytes = static_cast<double>(fragments * targets * texel_bytes(storage_of(variant)))};
}

Storage Situation::earlier_storage_of(const Variant& variant) const {
  return narrows_losslessly ? device.storage_of_floats() : storage_of(variant);
}

}  // namespace texelnet::ir
