#pragma once

#include <optional>

#include "gl/pictures.hpp"
#include "player/boundary.hpp"
#include "player/datum.hpp"

namespace texelnet::player {

// Draws one output as a picture, without waiting. It makes its GL objects on first use.
class Exit {
 public:
  explicit Exit(std::string name) : name_(std::move(name)) {}

  // The draw that this needs. It throws if `target` cannot take the output, and does not call GL.
  plan::Crossing crossing_for(const BoundPort& output, const TargetData& target, const gl::Device& device) const;

  // `program` is that crossing's.
  void draw(const Held& output, const TargetData& target, BoundaryProgram& program);

 private:
  const ir::PictureAxes& axes_of(const BoundPort& output) const;
  bool try_to_draw(const Held& output, const TargetData& target, BoundaryProgram& program, bool asks_driver);

  std::string name_;
  CheckedUses checked_;
  std::optional<gl::Object> framebuffer_;
  std::optional<gl::Object> vertex_array_;
};

}  // namespace texelnet::player
