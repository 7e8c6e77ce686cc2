#include "ir/layout.hpp"

#include <set>

#include "compiler/arrangements.hpp"
#include "ir/texels.hpp"
#include "support/support.hpp"

namespace texelnet::compiler {
namespace {

using namespace ir;

std::vector<Layout> awkward_layouts() {
  DeviceProfile tiny;
  tiny.limits.max_texture_size = 16;
  std::vector<Layout> layouts;
  for (const Grid& grid : {Grid{2, 13, 7, 5}, Grid{1, 3, 2, 70}, Grid{3, 90, 1, 1}}) {
    for (const Block& block : {Block{1, 1}, Block{2, 2}, Block{1, 3}}) {
      for (const Layout& layout : fast_arrangements({grid, Storage::single, block}, tiny, true))
        layouts.push_back(layout);
    }
  }
  return layouts;
}

TEST(Layout, PacksAndUnpacksEveryArrangement) {
  std::set<std::pair<bool, bool>> kinds;
  for (const Layout& layout : awkward_layouts()) {
    const Grid& grid = layout.grid;
    const Tensor tensor = test::ramp({grid.images, grid.channels, grid.height, grid.width});
    Texels texels(layout.bytes() / 4);
    pack(layout, layout.grid, tensor.floats(), texels.data());
    EXPECT_EQ(unpack(layout, layout.grid, texels.data()), test::values_of(tensor));
    EXPECT_LE(std::max(layout.extent().width, layout.extent().height), 16);
    kinds.emplace(layout.wraps, layout.pages() > 1);
  }
  EXPECT_GE(kinds.size(), 3U) << "the cases should include wrapped and paged layouts";
}

TEST(Layout, RegionsCoverEachFragmentOnce) {
  for (const Layout& layout : awkward_layouts()) {
    std::multiset<std::array<int, 3>> fragments;
    for (Index tile = 0; tile < layout.tiles(); tile += 3) {
      for (const Region& region : layout.regions(tile, std::min<Index>(3, layout.tiles() - tile))) {
        for (int i = 0; i < region.width * region.height; ++i) {
          fragments.insert({region.page, region.x + i % region.width, region.y + i / region.width});
        }
      }
    }
    EXPECT_EQ(std::ssize(fragments), layout.tiles() * layout.tile_width() * layout.grid.height);
    EXPECT_EQ(std::set(fragments.begin(), fragments.end()).size(), fragments.size());
  }
}

TEST(Layout, RefusesOnlyByTotalSize) {
  DeviceProfile device;
  device.limits.max_array_layers = 2;
  EXPECT_TRUE(compact_arrangement({{1, 4, 1, 2048 * 2048 * 2}}, device).wraps);
  EXPECT_TRUE(test::fails_with(ErrorCode::unsupported, {"does not fit"}, [&] {
    compact_arrangement({{1, 4, 1, 2048 * 2048 * 2 + 1}}, device);
  }));
}

}  // namespace
}  // namespace texelnet::compiler
