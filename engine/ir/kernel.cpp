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
  if (is_packed(weight_storage)) result += text(", ", 32 / vec4s_per_texel(weight_storage), "-bit weights");
  if (taps > 1) result += text(", ", taps, " taps");
  if (winograd) result += ", Winograd";
  if (tiles_per_draw > 1) result += text(", ", tiles_per_draw, " tiles a draw");
  if (arithmetic == Precision::fp16) result += ", fp16 arithmetic";
  if (!earlier_passes.empty()) result += text(", ", earlier_passes.size() + 1, " passes");
  return result;
}

Storage Situation::storage_of(const Variant& variant) const {
  // A sum that spans draws keeps 32 bits. In fp16 it would be truncated after each draw, and could overflow half way.
  if (variant.partial_sums() > 1) return Storage::single;
  return can_pair && variant.block.vec4s() % 2 == 0 ? Storage::half_pairs : plain_storage;
}

Storage Situation::earlier_storage_of(const Variant& variant) const {
  return narrows_losslessly ? device.storage_of_floats() : storage_of(variant);
}

}  // namespace texelnet::ir
