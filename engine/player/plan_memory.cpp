#include "player/plan_memory.hpp"

#include <algorithm>

#include "core/cache_folder.hpp"
#include "core/text.hpp"
#include "player/stored_weights.hpp"

namespace texelnet::player {
namespace {

using gl::UniformRange;

// Weights go up in pieces of about this size, so that neither we nor the driver hold a second copy of all of them.
constexpr int upload_bytes = 1 << 19;

// A browser queues uploads in memory of its own, which grows unless we wait for each. Asking for errors does that.
void finish_upload(const gl::Device& device) { device.check("allocating textures and buffers"); }

// Goes on from `hash`. It takes a word at a time, since it sees every weight.
std::uint64_t hash_of(std::uint64_t hash, const ir::Texels& words) {
  for (const std::uint32_t word : words) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  }
  return hash;
}

// It is shared if the device has the same texels, even from another copy of the model.
std::shared_ptr<const gl::Texture> packed_texture(gl::Device& device, const plan::Texture& spec,
                                                  const std::function<ir::Texels(const Strip&)>& contents,
                                                  Index& shared_bytes) {
  const Extent& extent = spec.extent;
  const int rows = std::max(1, upload_bytes / (extent.width * texel_bytes(spec.storage)));
  std::uint64_t key =
      stable_hash(text("texture ", Shape{static_cast<Index>(spec.storage), extent.width, extent.height}));
  std::shared_ptr<const gl::Texture> texture;
  ir::Texels texels;
  if (extent.layers == 1 && extent.height <= rows) {
    texels = contents({0, 0, extent.height});
    key = hash_of(key, texels);
  } else {
    // Uploading it in vain costs less than packing it twice.
    texture = std::make_shared<gl::Texture>(device, spec.storage, extent, nullptr);
    for (int layer = 0; layer < extent.layers; ++layer) {
      for (int row = 0; row < extent.height; row += rows) {
        const Strip strip{layer, row, std::min(rows, extent.height - row)};
        const ir::Texels piece = contents(strip);
        key = hash_of(key, piece);
        texture->upload(extent.width, strip, piece.data());
        finish_upload(device);
      }
    }
  }
  if (auto known = device.textures.find(key)) {
    shared_bytes += bytes_of(extent, spec.storage);
    return known;
  }
  if (!texture) {
    texture = std::make_shared<gl::Texture>(device, spec.storage, extent, texels.data());
    finish_upload(device);
  }
  device.textures.add(key, texture);
  return texture;
}

std::shared_ptr<const gl::Texture> constant_texture(gl::Device& device, const plan::Texture& spec,
                                                    const plan::TextureContents& contents, Index& shared_bytes) {
  if (contents.origin.recipe.empty()) return packed_texture(device, spec, contents.pack, shared_bytes);
  const std::uint64_t key = stable_hash(view_of(std::as_bytes(std::span(contents.origin.recipe))));
  if (auto known = device.textures.find(key)) {
    shared_bytes += bytes_of(spec.extent, spec.storage);
    return known;
  }
  auto texture = packed_texture(device, spec, contents.pack, shared_bytes);
  device.textures.add(key, texture);
  return texture;
}

// Gathers the uniforms of several passes into each buffer, since every buffer needs a spare block at its end.
class UniformUploader {
 public:
  UniformUploader(gl::Device& device, const DeviceProfile& profile) : device_(device), profile_(profile) {}

  std::shared_ptr<const UniformRange> add(const ir::Texels& words, Index& shared_bytes) {
    const Shape rules{profile_.uniform_block_bytes(), profile_.limits.uniform_block_alignment};
    const std::uint64_t key = hash_of(stable_hash(text("uniforms ", rules)), words);
    if (auto known = device_.uniforms.find(key)) {
      shared_bytes += 4 * std::ssize(words);
      return known;
    }
    if (4 * std::ssize(words_) >= upload_bytes) flush();
    waiting_.push_back(std::make_shared<UniformRange>(UniformRange{nullptr, 4 * std::ssize(words_)}));
    words_.insert(words_.end(), words.begin(), words.end());
    device_.uniforms.add(key, waiting_.back());
    return waiting_.back();
  }

  void flush() {
    if (waiting_.empty()) return;
    // WebGL wants every range that is bound to be as long as the block, and the last too.
    const auto buffer =
        std::make_shared<gl::UniformBuffer>(device_, 4 * std::ssize(words_) + profile_.uniform_block_bytes());
    buffer->write(0, words_);
    finish_upload(device_);
    for (const std::shared_ptr<UniformRange>& range : waiting_) range->buffer = buffer;
    waiting_.clear();
    words_.clear();
  }

 private:
  gl::Device& device_;
  const DeviceProfile& profile_;
  std::vector<std::shared_ptr<UniformRange>> waiting_;
  ir::Texels words_;
};

}  // namespace

PlanMemory::PlanMemory(const plan::Plan& plan, const plan::Contents& contents, SpentWeights spent, gl::Device& device,
                       const std::function<void()>& made_texture) {
  StoredWeights stored(contents, spent);
  for (std::size_t i = 0; i < plan.textures.size(); ++i) {
    const plan::Texture& spec = plan.textures[i];
    textures.push_back(contents.textures[i].pack
                           ? constant_texture(device, spec, contents.textures[i], shared_bytes)
                           : std::make_shared<gl::Texture>(device, spec.storage, spec.extent, nullptr));
    stored.note_uploaded(contents.textures[i].origin);
    made_texture();
  }
  device.check("allocating textures");

  UniformUploader uploader(device, plan.device);
  for (const auto& [pack, origin] : contents.uniforms) {
    uniforms.push_back(pack ? uploader.add(pack(), shared_bytes) : nullptr);
    stored.note_uploaded(origin);
  }
  uploader.flush();
}

}  // namespace texelnet::player
