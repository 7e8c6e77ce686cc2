#pragma once

#include <memory>
#include <optional>

#include "ir/picture_axes.hpp"
#include "plan/plan.hpp"
#include "player/ends.hpp"
#include "player/surface.hpp"

// The tensors of a frame, wherever they lie.
namespace texelnet::player {

// One of a plan's ports, at one frame's sizes.
struct BoundPort {
  BoundPort(std::shared_ptr<const plan::Port> of_plan, Shape as_stored);

  const plan::Form& form() const { return port->place.form; }

  std::shared_ptr<const plan::Port> port;
  Shape stored;
  Shape shape;  // As the network has it. That differs if the port is turned.
  ir::Grid grid;
  ir::Layout layout;
  std::optional<ir::PictureAxes> axes;  // Of the stored shape, if that is one picture.
};

// A tensor on the GPU. No player draws over a surface for as long as one of these holds it.
struct Held {
  explicit operator bool() const { return port != nullptr; }

  std::shared_ptr<const BoundPort> port;
  std::shared_ptr<Surface> surface = {};  // Null if the tensor has yet to be drawn.
  std::uint64_t stamp = 0;                // The surface's at that time.
};

// A source of pixels, and the tensor that they are to become.
struct Picture {
  SourceData source;
  Shape shape;
  DataType type = DataType::float32;
  ir::PictureAxes axes = {};
};

// One tensor of a frame. A tensor that has been read back is in two places.
struct Datum {
  explicit operator bool() const { return tensor || held || picture != nullptr; }
  const Shape& shape() const { return held ? held.port->shape : picture != nullptr ? picture->shape : tensor.shape(); }
  DataType type() const { return held ? held.port->port->type : picture != nullptr ? picture->type : tensor.type(); }

  Tensor tensor = {};
  Held held = {};
  const Picture* picture = nullptr;
  int own_output = -1;  // Set if it is an input that the same engine's latest frame gave as this output.
};

// What gives a Source::output() its tensor.
class Lender {
 public:
  // Null if it draws nothing. Only a scope of this device may call lend().
  virtual const gl::Device* device() const = 0;

  // What runs its frames.
  virtual const void* runner() const = 0;

  // An output of the latest frame, which is empty if there has been none. Unless it `waits`, it gives nothing while
  // that frame is at a stop.
  virtual std::optional<Datum> lend(std::size_t output, bool waits) = 0;

 protected:
  ~Lender() = default;
};

}  // namespace texelnet::player
