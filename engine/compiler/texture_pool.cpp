#include "compiler/texture_pool.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/ranking.hpp"

namespace texelnet::compiler {
namespace {

// A result whose layout is still open.
struct Flexible {
  std::size_t lifetime;
  std::vector<ir::Layout> arrangements;

  // The fastest arrangement within `extent`, or null.
  const ir::Layout* within(const Extent& extent) const {
    const auto found = std::find_if(arrangements.begin(), arrangements.end(), [&](const ir::Layout& layout) {
      const Extent own = layout.extent();
      return own.width <= extent.width && own.height <= extent.height && own.layers <= extent.layers;
    });
    return found == arrangements.end() ? nullptr : &*found;
  }

  // The least height that it needs in a texture of this width and these layers.
  int least_height(int width, int layers) const {
    int height = 1 << 20;
    for (const ir::Layout& layout : arrangements) {
      const Extent own = layout.extent();
      if (own.width <= width && own.layers <= layers) height = std::min(height, own.height);
    }
    return height;
  }
};

struct GrowingTexture {
  Storage storage;
  Extent extent = {};
  std::vector<Flexible> results = {};
  std::map<int, int> busy = {};  // From a first pass to a last.

  bool is_free(const Lifetime& lifetime) const {
    const auto after = busy.upper_bound(lifetime.last);
    return after == busy.begin() || std::prev(after)->second < lifetime.first;
  }

  // The smallest extent that holds a newcomer too. The results already there may be arranged anew for that.
  Extent extent_with(const Flexible& newcomer, int max_height) const {
    if (newcomer.within(extent) != nullptr) return extent;
    std::set<int> widths{extent.width};
    std::set<int> layer_counts{extent.layers};
    for (const ir::Layout& layout : newcomer.arrangements) {
      widths.insert(layout.extent().width);
      layer_counts.insert(layout.extent().layers);
    }
    Extent best;
    for (int width : widths) {
      for (int layers : layer_counts) {
        Extent tried{width, newcomer.least_height(width, layers), layers};
        for (const Flexible& result : results)
          tried.height = std::max(tried.height, result.least_height(width, layers));
        if (tried.height <= max_height && (best.layers == 0 || texel_count(tried) < texel_count(best))) best = tried;
      }
    }
    return best;
  }

  SharedTexture settled() const {
    SharedTexture texture{storage, extent, {}};
    for (const Flexible& result : results) texture.occupants.push_back({result.lifetime, *result.within(extent)});
    return texture;
  }
};

// Largest first, so that the smaller fit into corners of what is already there.
std::vector<std::size_t> largest_first(const std::vector<Lifetime>& lifetimes) {
  return first_in_order(lifetimes.size(), lifetimes.size(), [&](std::size_t a, std::size_t b) {
    return lifetimes[a].packing().tensor_bytes() > lifetimes[b].packing().tensor_bytes();
  });
}

// Each result goes to the free texture that has to grow least for it, which may be a new one.
// With `prefers_tiles`, a result wraps only if it has no other arrangement.
std::vector<SharedTexture> fill_pool(const std::vector<Lifetime>& lifetimes, int max_height, bool prefers_tiles) {
  std::vector<GrowingTexture> pool;
  for (std::size_t number : largest_first(lifetimes)) {
    const Lifetime& lifetime = lifetimes[number];
    Flexible result{number, lifetime.arrangements};
    const auto wraps = [](const ir::Layout& layout) { return layout.wraps; };
    if (prefers_tiles && !std::all_of(result.arrangements.begin(), result.arrangements.end(), wraps)) {
      std::erase_if(result.arrangements, wraps);
    }
    pool.push_back({lifetime.packing().storage});
    GrowingTexture* best = nullptr;
    Extent best_extent;
    for (GrowingTexture& texture : pool) {
      if (texture.storage != lifetime.packing().storage || !texture.is_free(lifetime)) continue;
      const Extent extent = texture.extent_with(result, max_height);
      const Index growth = texel_count(extent) - texel_count(texture.extent);
      if (best != nullptr && growth >= texel_count(best_extent) - texel_count(best->extent)) continue;
      best = &texture;
      best_extent = extent;
    }
    best->extent = best_extent;
    best->results.push_back(std::move(result));
    best->busy[lifetime.first] = lifetime.last;
    if (pool.back().results.empty()) pool.pop_back();
  }
  std::vector<SharedTexture> textures;
  for (const GrowingTexture& texture : pool) textures.push_back(texture.settled());
  return textures;
}

Index pool_bytes(const std::vector<SharedTexture>& pool) {
  Index bytes = 0;
  for (const SharedTexture& texture : pool) bytes += bytes_of(texture.extent, texture.storage);
  return bytes;
}

}  // namespace

std::vector<SharedTexture> share_textures(const std::vector<Lifetime>& lifetimes, int max_texture_size) {
  // A mix of tiled and wrapped layouts needs more programs, so it has to save at least 2% of the memory.
  std::vector<SharedTexture> mixed = fill_pool(lifetimes, max_texture_size, false);
  std::vector<SharedTexture> tiled = fill_pool(lifetimes, max_texture_size, true);
  return pool_bytes(tiled) <= pool_bytes(mixed) + pool_bytes(mixed) / 50 ? tiled : mixed;
}

Index peak_live_bytes(const std::vector<Lifetime>& lifetimes) {
  std::map<int, Index> changes;
  for (const Lifetime& lifetime : lifetimes) {
    changes[lifetime.first] += lifetime.packing().tensor_bytes();
    changes[lifetime.last + 1] -= lifetime.packing().tensor_bytes();
  }
  Index live = 0;
  Index peak = 0;
  for (const auto& change : changes) peak = std::max(peak, live += change.second);
  return peak;
}

}  // namespace texelnet::compiler
