#include "runtime/entrance.hpp"

#include "compiler/boundary_programs.hpp"
#include "core/data_type.hpp"
#include "graph/evaluate.hpp"
#include "graph/feedback.hpp"
#include "runtime/channel_order.hpp"
#include "runtime/input_checks.hpp"

namespace texelnet::runtime {
namespace {

compiler::PictureFormat format_of(SourceData::Kind kind) {
  if (kind == SourceData::Kind::external_texture) return compiler::PictureFormat::external;
  return kind == SourceData::Kind::yuv ? compiler::PictureFormat::yuv : compiler::PictureFormat::rgba;
}

}  // namespace

Entrance::Entrance(Player& player, std::size_t index)
    : player_(player),
      index_(index),
      name_(player.plan().lowered().graph.inputs[index].name),
      shape_(player.plan().lowered().graph.values[player.plan().lowered().graph.inputs[index].value].shape),
      type_(player.plan().lowered().graph.values[player.plan().lowered().graph.inputs[index].value].type),
      is_turned_(player.plan().lowered().turned.inputs[index]),
      term_(*player.plan().lowered().inputs[index]),
      location_(player.plan().location_of(term_)),
      axes_(PictureAxes::of(shape_)) {
  if (axes_ && is_turned_) axes_ = axes_->turned();
  if (axes_ && (axes_->channels == 2 || axes_->channels > 4)) axes_.reset();
  draws_ = compiler::draws_over(location_.layout).draws;
}

void Entrance::check(const SourceData& source) const {
  require(source.kind != SourceData::Kind::none, "the source of the input \"", name_, "\" has no content");
  if (source.kind == SourceData::Kind::tensor) return;
  if (source.kind == SourceData::Kind::output) return check_output(source);
  require(axes_.has_value(), "the input \"", name_, "\" has shape ", shape_,
          ", which is not one picture of 1, 3 or 4 channels");
  if (source.is_texture()) require_host_context(player_.device());
  const gl::Driver& driver = player_.device().driver();
  require_support(source.kind != SourceData::Kind::external_texture || driver.samples_external,
                  "external textures need GL_OES_EGL_image_external, which this driver lacks");
  require_support(std::max(source.width, source.height) <= driver.profile.limits.max_texture_size, "a picture of ",
                  source.width, " by ", source.height, " pixels does not fit in this device's textures");
  values_of(source);
}

PictureValues Entrance::values_of(const SourceData& source) const {
  return {source, player_.plan().lowered().graph.inputs[index_], type_};
}

void Entrance::check_output(const SourceData& source) const {
  const auto refuse_if = [&](bool is_so, const char* fault) {
    require(!is_so, "the source of the input \"", name_, "\" is the output of an engine that ", fault);
  };
  refuse_if(source.output.expired(), "has been destroyed");
  refuse_if(source.device != &player_.device(), "was built with another Context");
  const std::shared_ptr<const HeldOutput> output = source.output.lock();
  refuse_if(!output->is_drawn, "has run no frame yet");
  const graph::Graph& graph = player_.plan().lowered().graph;
  graph::require_feedable(output->name, output->operand, name_, graph.values[graph.inputs[index_].value]);
}

void Entrance::copy(const std::shared_ptr<const HeldOutput>& output) {
  if (output->term == nullptr) return upload(output->operand.value);
  const compiler::Plan& plan = output->player.plan();
  auto known = copies_.find(output);
  if (known == copies_.end()) {
    using compiler::Turning;
    const Turning toward = is_turned_ ? Turning::to_channels_first : Turning::to_channels_last;
    const Turning turning = output->is_turned == is_turned_ ? Turning::none : toward;
    std::erase_if(copies_, [](const auto& entry) { return entry.first.expired(); });
    known =
        copies_.try_emplace(output, player_, compiler::copy_program(plan, *output->term, location_.layout, turning), 1)
            .first;
  }
  gl::Painter painter(player_.vertex_array());
  painter.use(*known->second.program);
  painter.bind(0, output->player.texture(plan.location_of(*output->term)));
  draw_all(painter, known->second);
}

void Entrance::load(const SourceData& source) {
  const CheckedUses::Use use{static_cast<int>(source.kind), source.texture, source.width, source.height};
  const bool is_new = !checked_.has(use);
  if (is_new) {
    player_.device().clear_errors();
    require(!source.is_texture() || gl::is_texture(player_.device(), source.texture), "the source of the input \"",
            name_, "\", ", source.texture, ", is not a texture of this context");
  }
  if (source.kind == SourceData::Kind::tensor) {
    upload(graph::conform_input(player_.plan().lowered().graph, index_, source.tensor));
  } else if (source.kind == SourceData::Kind::output) {
    copy(source.output.lock());
  } else if (source.is_texture()) {
    // GL gives a deleted texture's name to the next one. WebGL does not, and would wait for its answer.
    const bool asks_each_frame = player_.plan().settings().restore_state && !player_.device().driver().webgl;
    const bool is_in_doubt = is_new || asks_each_frame || grey_textures_.count(source.texture) != 0;
    if (source.kind == SourceData::Kind::texture && is_in_doubt) look_at_texture(source.texture);
    draw(source, {&source.texture, 1});
  } else {
    upload_planes(source);
  }
  if (!is_new) return;
  player_.device().check(text("reading the source of the input \"", name_, "\"").c_str());
  checked_.add(use);
}

bool Entrance::needs_watching(const SourceData& source) const {
  if (source.kind == SourceData::Kind::tensor) return false;
  // A picture is clamped to the input's bounds.
  const ir::Term* origin = source.kind == SourceData::Kind::output ? source.output.lock()->term : &term_;
  return origin != nullptr && !are_safe(player_.plan().lowered(), index_, origin->bounds);
}

void Entrance::look_at_texture(gl::Name texture) {
  if (!framebuffer_) framebuffer_.emplace(player_.device(), gl::ObjectKind::framebuffer);
  const gl::TextureContents contents = gl::DrawingTo(player_.device(), framebuffer_->name(), texture).contents();
  const auto refuse_if = [&](bool is_so, const char* fault) {
    require(!is_so, "the source of the input \"", name_, "\", texture ", texture, ", ", fault);
  };
  refuse_if(contents == gl::TextureContents::not_2d, "is not a GL_TEXTURE_2D");
  refuse_if(contents == gl::TextureContents::nothing, "has no storage at level 0");
  refuse_if(contents == gl::TextureContents::integers, "has an integer format. Use one of colours, such as GL_RGBA8");
  if (contents == gl::TextureContents::grey) {
    grey_textures_.insert(texture);
  } else {
    grey_textures_.erase(texture);
  }
}

const gl::PixelBuffer& Entrance::fill_next_buffer(std::span<const std::byte> bytes) {
  while (std::ssize(buffers_) < player_.plan().settings().frames_in_flight) {
    buffers_.emplace_back(player_.device(), gl::PixelBuffer::Direction::upload);
  }
  for (gl::PixelBuffer& buffer : buffers_) buffer.reserve(bytes.size());
  gl::PixelBuffer& buffer = buffers_[uploads_++ % buffers_.size()];
  buffer.write(bytes);
  return buffer;
}

gl::LastRow Entrance::last_row() const {
  return player_.plan().device().workarounds.upload_last_row_apart ? gl::LastRow::apart : gl::LastRow::with_the_rest;
}

void Entrance::upload(const Tensor& tensor) {
  if (tensor.size() == 0) return;
  check_values(player_.plan().lowered(), index_, tensor);
  const Tensor floats = tensor.cast(DataType::float32);
  const Tensor values = is_turned_ ? with_channels_first(floats) : floats;
  texels_.resize(location_.layout.bytes() / 4);
  pack(location_.layout, values.floats(), texels_.data());
  const gl::PixelBuffer::Binding binding(fill_next_buffer(std::as_bytes(std::span(texels_))));
  player_.texture(location_).upload(location_.layout.extent(), nullptr, last_row());
}

void Entrance::upload_planes(const SourceData& source) {
  source.pack_planes(pixels_);
  const gl::PixelBuffer& buffer = fill_next_buffer(std::as_bytes(std::span(pixels_)));
  std::array<gl::Name, gl::picture_units> names{};
  std::size_t count = 0;
  std::size_t offset = 0;
  for (const Plane& plane : source.planes()) {
    if (planes_.size() == count) planes_.emplace_back(player_.device());
    planes_[count].upload(plane.width, plane.height, plane.channels, buffer, offset, last_row());
    names.at(count) = planes_[count].name();
    offset += plane.packed_size();
    ++count;
  }
  draw(source, {names.data(), count});
}

void Entrance::draw(const SourceData& source, std::span<const gl::Name> textures) {
  const PictureAxes& axes = *axes_;  // NOLINT(bugprone-unchecked-optional-access): see check().
  const std::pair kind{source.kind, source.antialias};
  if (programs_.count(kind) == 0) {
    programs_.try_emplace(
        kind, player_,
        compiler::source_program(player_.plan(), term_, axes, type_, format_of(source.kind), source.antialias),
        static_cast<int>(textures.size()));
  }
  const BoundaryProgram& program = programs_.at(kind);
  const bool external = source.kind == SourceData::Kind::external_texture;
  const gl::PictureSampler::Binding binding(samplers_.try_emplace(external, player_.device(), external).first->second,
                                            textures);
  const bool is_grey = source.kind == SourceData::Kind::texture && grey_textures_.count(source.texture) != 0;
  gl::Painter painter(player_.vertex_array());
  painter.use(*program.program);
  painter.set(program.values, source_uniforms(source, axes, values_of(source), is_grey));
  draw_all(painter, program);
}

void Entrance::draw_all(gl::Painter& painter, const BoundaryProgram& program) {
  for (const compiler::Draw& draw : draws_) {
    const ir::Region& region = draw.region;
    painter.overwrite(player_.framebuffer(location_, region.page), player_.old_contents());
    painter.set(program.draw, draw.arguments);
    painter.draw(region.x, region.y, region.width, region.height);
  }
}

}  // namespace texelnet::runtime
