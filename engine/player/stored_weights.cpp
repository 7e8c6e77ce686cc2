#include "player/stored_weights.hpp"

#include "core/elements.hpp"

namespace texelnet::player {

StoredWeights::StoredWeights(const plan::Contents& contents, SpentWeights spent) : spent_(spent) {
  for (const plan::TextureContents& texture : contents.textures) add(texture.origin);
  for (const plan::UniformContents& uniforms : contents.uniforms) add(uniforms.origin);
}

void StoredWeights::add(const ir::Origin& origin) {
  for (const Tensor& weights : origin.weights) {
    StoredElements* stored = detail::TensorAccess::stored(weights);
    if (stored == nullptr) continue;
    Use& use = uses_[stored];
    ++use.tables_left;
    // Nothing is packed yet, so any reads were the compiler's.
    if (origin.recipe.empty() || stored->was_read()) use.is_read_by_each_build = true;
  }
}

void StoredWeights::note_uploaded(const ir::Origin& origin) {
  for (const Tensor& weights : origin.weights) {
    StoredElements* stored = detail::TensorAccess::stored(weights);
    if (stored == nullptr) continue;
    Use& use = uses_[stored];
    if (--use.tables_left > 0) continue;
    stored->free_fetched();
    if (!use.is_read_by_each_build) stored->forget_reads();
    if (spent_ == SpentWeights::all || (spent_ == SpentWeights::those_with_recipes && !use.is_read_by_each_build))
      stored->spend();
  }
}

}  // namespace texelnet::player
