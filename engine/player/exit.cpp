#include "player/exit.hpp"

#include "player/geometry.hpp"

namespace texelnet::player {

const ir::PictureAxes& Exit::axes_of(const BoundPort& output) const {
  if (!output.axes) {
    fail(ErrorCode::invalid_argument, "the output \"", name_, "\" has shape ", output.shape,
         ", which is not one picture");
  }
  return *output.axes;
}

plan::Crossing Exit::crossing_for(const BoundPort& output, const TargetData& target, const gl::Device& device) const {
  require_host_context(device);
  const ir::PictureAxes& axes = axes_of(output);
  require(target.channel < axes.channels, "the output \"", name_, "\" has no channel ", target.channel);
  require(target.channel >= 0 || axes.channels == 1 || axes.channels == 3 || axes.channels == 4, "the output \"", name_,
          "\" has ", axes.channels, " channels, so its target must pick one");
  return {.kind = plan::Crossing::Kind::picture_out,
          .from = output.form(),
          .rank = rank_of(output.stored),
          .axes = axes.at_any_size(),
          .is_mask = target.channel >= 0 || axes.channels == 1};
}

bool Exit::try_to_draw(const Held& output, const TargetData& target, BoundaryProgram& program, bool asks_driver) {
  gl::Device& device = output.surface->texture().device();
  if (!framebuffer_) framebuffer_.emplace(device, gl::ObjectKind::framebuffer);
  if (!vertex_array_) vertex_array_.emplace(device, gl::ObjectKind::vertex_array);
  const bool is_texture = target.kind == TargetData::Kind::texture;
  const gl::DrawingTo drawing(device, is_texture ? framebuffer_->name() : target.name, is_texture ? target.name : 0);
  if (asks_driver && !drawing.is_complete()) return false;

  gl::Painter painter(*vertex_array_);
  program.use(painter, output.port->grid);
  painter.bind(0, output.surface->texture());
  program.set_values(painter, target_uniforms(target, axes_of(*output.port)));
  if (target.blend) painter.lay_over();
  painter.draw(target.x, target.y, target.width, target.height);
  return true;
}

void Exit::draw(const Held& output, const TargetData& target, BoundaryProgram& program) {
  gl::Device& device = output.surface->texture().device();
  const CheckedUses::Use use{2 * static_cast<int>(target.kind) + (target.blend ? 1 : 0), target.name, target.width,
                             target.height};
  const bool is_new = !checked_.has(use);
  if (is_new) device.clear_errors();

  const bool is_drawn = try_to_draw(output, target, program, is_new);
  if (!is_drawn) device.clear_errors();
  require(is_drawn, "the target of the output \"", name_, "\", ",
          target.kind == TargetData::Kind::texture ? "texture " : "framebuffer ", target.name,
          ", is not one that this context can draw to");
  if (!is_new) return;
  device.check(text("writing the output \"", name_, "\" to its target").c_str());
  checked_.add(use);
}

}  // namespace texelnet::player
