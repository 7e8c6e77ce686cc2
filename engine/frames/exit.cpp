#include "frames/exit.hpp"

#include "frames/boundary_shaders.hpp"

namespace texelnet::frames {

Exit::Exit(Stage& stage, std::size_t index)
    : stage_(stage),
      name_(stage.plan.lowered.graph.outputs[index].name),
      operand_(stage.plan.lowered.graph.values[stage.plan.lowered.graph.outputs[index].value]),
      term_(stage.plan.lowered.outputs[index]),
      axes_(PictureAxes::of(operand_.shape)) {}

void Exit::check(const TargetData& target) const {
  if (!target.is_picture()) return;
  stage_.require_host_context();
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
  const Proven::Use use{static_cast<int>(target.kind), target.name, target.width, target.height};
  const bool is_new = !proven_.has(use);
  if (is_new) stage_.device.clear_errors();
  if (target.is_picture()) {
    draw(target, is_new);
  } else {
    start_download(slot);
  }
  if (!is_new) return;
  stage_.device.check(text("writing the output \"", name_, "\" to its target").c_str());
  proven_.add(use);
}

std::size_t Exit::download_bytes() const { return texel_count(term_->layout.extent()) * 16; }

void Exit::start_download(std::size_t slot) {
  while (std::ssize(buffers_) < stage_.plan.settings.frames_in_flight) {
    buffers_.emplace_back(stage_.device, gl::PixelBuffer::Direction::download).reserve(download_bytes());
  }
  const glsl::Layout& layout = term_->layout;
  const gl::PixelBuffer::Binding binding(buffers_[slot]);
  for (int page = 0; page < layout.pages(); ++page) {
    const std::size_t offset = download_bytes() / layout.pages() * page;
    stage_.executor.framebuffer(*term_, page)
        .read(layout.extent().width, layout.extent().height, reinterpret_cast<void*>(offset));
  }
}

Tensor Exit::collect(std::size_t slot) {
  if (term_ == nullptr) return operand_.value;
  texels_.resize(download_bytes() / 4);
  buffers_[slot].read(std::as_writable_bytes(std::span(texels_)));
  return Tensor(operand_.shape, unpack(term_->layout, texels_.data())).cast(operand_.type);
}

void Exit::draw(const TargetData& target, bool is_new) {
  const PictureAxes& axes = *axes_;  // NOLINT(bugprone-unchecked-optional-access): see check().
  const bool mask = target.channel >= 0 || axes.channels == 1;
  if (programs_.count(mask) == 0) {
    programs_.try_emplace(mask, stage_, target_program(stage_.plan, *term_, axes, mask), 1);
  }
  if (!framebuffer_) framebuffer_.emplace(stage_.device, gl::ObjectKind::framebuffer);
  const bool is_texture = target.kind == TargetData::Kind::texture;
  const gl::DrawingTo drawing(stage_.device, is_texture ? framebuffer_->name() : target.name,
                              is_texture ? target.name : 0);
  require(!is_new || drawing.is_complete(), "the target of the output \"", name_, "\", ",
          is_texture ? "texture " : "framebuffer ", target.name, ", is not one that this context can draw to");
  const BoundaryProgram& program = programs_.at(mask);
  gl::Painter painter(stage_.vertex_array);
  painter.use(*program.program);
  painter.bind(0, stage_.executor.texture(*term_));
  painter.set(program.values, target_uniforms(target, axes));
  painter.draw(target.x, target.y, target.width, target.height);
}

}  // namespace texelnet::frames
