#include "runtime/texture_pool.hpp"

#include <algorithm>
#include <map>

namespace texelnet::runtime {
namespace {

struct SharedTexture {
  Storage storage;
  Extent extent = {};
  std::map<int, int> tenancies = {};  // From the first pass to the last.

  bool is_free(const Lifetime& lifetime) const {
    const auto after = tenancies.upper_bound(lifetime.last);
    return after == tenancies.begin() || std::prev(after)->second < lifetime.first;
  }
};

Extent enclosing(const Extent& a, const Extent& b) {
  return {std::max(a.width, b.width), std::max(a.height, b.height), std::max(a.layers, b.layers)};
}

}  // namespace

void share_textures(std::vector<Lifetime> lifetimes, const Capabilities& device,
                    std::vector<glsl::TextureSpec>& textures) {
  // Largest first, so that the smaller fit into corners of what is already there.
  std::stable_sort(lifetimes.begin(), lifetimes.end(),
                   [](const Lifetime& a, const Lifetime& b) { return tensor_bytes(*a.term) > tensor_bytes(*b.term); });
  std::vector<SharedTexture> pool;
  for (const Lifetime& lifetime : lifetimes) {
    glsl::Term& term = *lifetime.term;
    const std::vector<glsl::Layout> arrangements = fast_arrangements(term.layout, device);
    pool.push_back({term.layout.storage});
    Index least_growth = -1;
    std::size_t best = 0;
    for (std::size_t i = 0; i < pool.size(); ++i) {
      if (pool[i].storage != term.layout.storage || !pool[i].is_free(lifetime)) continue;
      for (const glsl::Layout& layout : arrangements) {
        const Index growth = texel_count(enclosing(pool[i].extent, layout.extent())) - texel_count(pool[i].extent);
        if (least_growth >= 0 && growth >= least_growth) continue;
        least_growth = growth;
        best = i;
        term.layout = layout;
      }
    }
    pool[best].extent = enclosing(pool[best].extent, term.layout.extent());
    pool[best].tenancies[lifetime.first] = lifetime.last;
    term.texture = static_cast<int>(textures.size() + best);
    if (pool.back().tenancies.empty()) pool.pop_back();
  }
  for (const SharedTexture& texture : pool) textures.push_back({texture.storage, texture.extent});
}

Index tensor_bytes(const glsl::Term& term) {
  const glsl::Grid grid = term.grid();
  return grid.images * grid.slices() * grid.height * grid.width * (holds_halves(term.layout.storage) ? 8 : 16);
}

Index peak_live_bytes(const std::vector<Lifetime>& lifetimes) {
  std::map<int, Index> changes;
  for (const Lifetime& lifetime : lifetimes) {
    changes[lifetime.first] += tensor_bytes(*lifetime.term);
    changes[lifetime.last + 1] -= tensor_bytes(*lifetime.term);
  }
  Index live = 0;
  Index peak = 0;
  for (const auto& change : changes) peak = std::max(peak, live += change.second);
  return peak;
}

}  // namespace texelnet::runtime
