#pragma once

#include <functional>
#include <vector>

#include "picture/picture.hpp"
#include "texelnet/engine.hpp"

namespace sample {

// How one side of a picture is cut into equal, overlapping tiles.
struct Tiling {
  // A tile starts at `start`, and paints from `first` up to but without `last`.
  struct Tile {
    int start;
    int first;
    int last;
  };

  // The fewest tiles of at most `limit` pixels whose painted parts lie `reach` away from any cut. So the tiles give
  // exactly the pixels that one pass over the whole picture would.
  Tiling(int length, int limit, int reach);

  int size;
  std::vector<Tile> tiles;
};

// Paints `photo` with a StyleNet engine that has the tiles' size. `progress` gets the tiles done, and their number.
texelnet::picture::Picture paint(texelnet::Engine& engine, const texelnet::picture::Picture& photo, const Tiling& rows,
                                 const Tiling& columns, const std::function<void(int, int)>& progress = {});

}  // namespace sample
