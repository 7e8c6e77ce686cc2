#include "runtime/exit.hpp"

#include <cmath>

#include "compiler/boundary_programs.hpp"
#include "core/fitting.hpp"
#include "runtime/channel_order.hpp"

namespace texelnet::runtime {

Exit::Exit(Player& player, std::size_t index)
    : player_(player),
      name_(player.plan().lowered().graph.outputs[index].name),
      operand_(player.plan().lowered().graph.values[player.plan().lowered().graph.outputs[index].value]),
      term_(player.plan().lowered().outputs[index]),
      exact_up_to_(player.plan().lowered().exact_up_to(index)),
      is_turned_(player.plan().lowered().turned.outputs[index]),
      held_(std::make_shared<HeldOutput>(HeldOutput{player, name_, operand_, term_, is_turned_})),
      axes_(PictureAxes::of(operand_.shape)) {
  if (axes_ && is_turned_) axes_ = axes_->turned();
  if (term_ != nullptr) readback_ = std::make_unique<Readback>(player, *term_);
}

void Exit::check(const TargetData& target) const {
  if (!target.is_picture()) return;
  require_host_context(player_.device());
  require_support(term_ != nullptr, "the output \"", name_, "\" is a constant, so it can only be a tensor");
  if (!axes_) {
    fail(ErrorCode::invalid_argument, "the output \"", name_, "\" has shape ", operand_.shape,
         ", which is not one picture");
  }
  const int channels = axes_->channels;
  require(target.channel < channels, "the output \"", name_, "\" has no channel ", target.channel);
  require(target.channel >= 0 || channels == 1 || channels == 3 || channels == 4, "the output \"", name_, "\" has ",
          channels, " channels, so its target must pick one");
}

void Exit::store(const TargetData& target, std::size_t slot) {
  if (target.kind == TargetData::Kind::nowhere || term_ == nullptr) return;
  const CheckedUses::Use use{2 * static_cast<int>(target.kind) + (target.blend ? 1 : 0), target.name, target.width,
                             target.height};
  const bool is_new = !checked_.has(use);
  if (is_new) player_.device().clear_errors();
  if (target.is_picture()) {
    draw(target, is_new);
  } else {
    start_download(slot);
  }
  if (!is_new) return;
  player_.device().check(text("writing the output \"", name_, "\" to its target").c_str());
  checked_.add(use);
}

void Exit::start_download(std::size_t slot) {
  while (std::ssize(buffers_) < player_.plan().settings().frames_in_flight) {
    buffers_.emplace_back(player_.device(), gl::PixelBuffer::Direction::download).reserve(readback_->bytes());
  }
  readback_->start(buffers_[slot]);
}

Tensor Exit::typed(const Tensor& values) const {
  require_support(std::isinf(exact_up_to_) || !first_outside(values, {-exact_up_to_, exact_up_to_}), "the output \"",
                  name_, "\" holds an integer past ", max_exact_integer, ", beyond which the GPU is not exact");
  return (is_turned_ ? with_channels_last(values) : values).cast(operand_.type);
}

Tensor Exit::collect(std::size_t slot) { return readback_ ? typed(readback_->finish(buffers_[slot])) : operand_.value; }

Tensor Exit::read() { return readback_ ? typed(readback_->read()) : operand_.value; }

void Exit::draw(const TargetData& target, bool is_new) {
  const PictureAxes& axes = *axes_;  // NOLINT(bugprone-unchecked-optional-access): see check().
  const bool mask = target.channel >= 0 || axes.channels == 1;
  if (programs_.count(mask) == 0) {
    programs_.try_emplace(mask, player_, compiler::target_program(player_.plan(), *term_, axes, mask), 1);
  }
  if (!framebuffer_) framebuffer_.emplace(player_.device(), gl::ObjectKind::framebuffer);
  const bool is_texture = target.kind == TargetData::Kind::texture;
  const gl::DrawingTo drawing(player_.device(), is_texture ? framebuffer_->name() : target.name,
                              is_texture ? target.name : 0);
  require(!is_new || drawing.is_complete(), "the target of the output \"", name_, "\", ",
          is_texture ? "texture " : "framebuffer ", target.name, ", is not one that this context can draw to");
  const BoundaryProgram& program = programs_.at(mask);
  gl::Painter painter(player_.vertex_array());
  painter.use(*program.program);
  painter.bind(0, player_.texture(player_.plan().location_of(*term_)));
  painter.set(program.values, target_uniforms(target, axes));
  if (target.blend) painter.lay_over();
  painter.draw(target.x, target.y, target.width, target.height);
}

}  // namespace texelnet::runtime
