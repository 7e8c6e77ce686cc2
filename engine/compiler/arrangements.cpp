#include "compiler/arrangements.hpp"

#include <algorithm>

#include "core/ranking.hpp"
#include "core/text.hpp"

namespace texelnet::compiler {
namespace {

using ir::Layout;

void add_arrangements(Layout layout, const DeviceProfile& device, std::vector<Layout>& found) {
  const Index most = device.limits.max_texture_size;
  for (layout.column_bits = 0; layout.cell_width() << layout.column_bits <= most; ++layout.column_bits) {
    for (int bits = 0;; ++bits) {
      const Index rows = std::min(layout.rows(), Index{1} << bits);
      if (rows * layout.cell_height() > most) break;
      layout.row_bits = rows == layout.rows() ? Layout::one_page : bits;
      if (layout.pages() * layout.targets() <= device.limits.max_array_layers) found.push_back(layout);
      if (rows == layout.rows()) break;
    }
    if (layout.rows() == 1) break;
  }
}

// Every arrangement that fits the device, cheapest first.
template <class Cost>
std::vector<Layout> arrangements_by(const ir::Packing& packing, const DeviceProfile& device, const Cost& cost) {
  std::vector<Layout> found;
  for (bool wraps : {false, true}) add_arrangements({packing, wraps}, device, found);
  const ir::Grid& grid = packing.grid;
  require_support(!found.empty(), "a tensor of ", Shape{grid.images, grid.channels, grid.height, grid.width},
                  " does not fit in this device's textures");
  return cheapest_first(std::move(found), cost);
}

// In fragments.
Index drawing_cost(const Layout& layout, const Prices& prices, bool is_read) {
  const Extent extent = layout.extent();
  const Index drawn = round_up(extent.width, prices.page_square) * round_up(extent.height, prices.page_square);
  const Index last_square =
      Index{std::min(extent.width, prices.thread_square)} * std::min(extent.height, prices.thread_square);
  const Index cost = layout.pages() * (prices.page + drawn + last_square);
  // Wrapping makes each fetch longer, and parts a pixel from those above and below it in a GPU's cache.
  return cost + (layout.wraps && is_read ? cost / prices.wrap_fraction : 0);
}

}  // namespace

std::vector<Layout> fast_arrangements(const ir::Packing& packing, const DeviceProfile& device, bool is_read) {
  const auto cost = [&](const Layout& layout) { return drawing_cost(layout, device.prices, is_read); };
  std::vector<Layout> found = arrangements_by(packing, device, cost);
  const Index limit = cost(found[0]) + cost(found[0]) / 7;
  while (cost(found.back()) > limit) found.pop_back();
  return found;
}

Layout compact_arrangement(const ir::Packing& packing, const DeviceProfile& device) {
  // Drivers round up the rows and layers of a texture.
  return arrangements_by(packing, device, [](const Layout& layout) {
    const Extent extent = layout.extent();
    return (extent.width + Index{16}) * (extent.height + 4) * extent.layers * (layout.wraps ? 8 : 1);
  })[0];
}

}  // namespace texelnet::compiler
