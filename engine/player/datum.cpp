#include "player/datum.hpp"

namespace texelnet::player {
namespace {

// Which axis has the channels goes by the capacities, so that it is the same for a very small picture.
std::optional<ir::PictureAxes> axes_of(const plan::Form& form, const Shape& stored) {
  const ir::Grid& room = form.room.grid;
  const int rank = rank_of(stored);
  if (rank < 2 || rank > 4 || (rank == 4 && stored[0] != 1) || element_count(stored) == 0) return std::nullopt;
  Shape largest{1, room.channels, room.height, room.width};
  if (rank < 4) largest = rank == 3 ? Shape{room.images, room.channels, room.width} : stored;
  if (form.is_turned) largest = {1, room.height, room.width, room.channels};

  std::optional<ir::PictureAxes> axes = ir::PictureAxes::of(largest);
  if (axes && form.is_turned) axes = axes->turned();
  return axes ? std::optional(axes->in(stored)) : std::nullopt;
}

}  // namespace

BoundPort::BoundPort(std::shared_ptr<const plan::Port> of_plan, Shape as_stored)
    : port(std::move(of_plan)),
      stored(std::move(as_stored)),
      shape(form().is_turned ? Shape{stored[0], stored[2], stored[3], stored[1]} : stored),
      grid(ir::Grid::of(stored)),
      layout(form().layout_for(grid)),
      axes(axes_of(form(), stored)) {}

}  // namespace texelnet::player
