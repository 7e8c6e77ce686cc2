#include "player/entrance.hpp"

#include "core/elements.hpp"
#include "player/channel_order.hpp"
#include "player/geometry.hpp"

namespace texelnet::player {
namespace {

plan::PictureFormat format_of(SourceData::Kind kind) {
  if (kind == SourceData::Kind::external_texture) return plan::PictureFormat::external;
  return kind == SourceData::Kind::yuv ? plan::PictureFormat::yuv : plan::PictureFormat::rgba;
}

void require_readable(const SourceData& source, const gl::Device& device) {
  if (source.is_texture()) require_host_context(device);
  const gl::Driver& driver = device.driver();
  require_support(source.kind != SourceData::Kind::external_texture || driver.samples_external,
                  "external textures need GL_OES_EGL_image_external, which this driver lacks");
  require_support(std::max(source.width, source.height) <= driver.profile.limits.max_texture_size, "a picture of ",
                  source.width, " by ", source.height, " pixels does not fit in this device's textures");
}

bool shares_elements(const Tensor& a, const Tensor& b) {
  return a && a.shape() == b.shape() &&
         detail::TensorAccess::packed(a).data() == detail::TensorAccess::packed(b).data();
}

}  // namespace

// A state that is appended to is there already, unless more has been appended since.
bool Entrance::has_already(const Held& held) const {
  if (port().form().keeps_pitch) return held.stamp == player_.held(player_.input(index_)).stamp;
  return held.stamp == copied_.stamp && held.port == copied_.port;
}

ir::PictureAxes Entrance::axes_of(const Picture& picture) const {
  return port().form().is_turned ? picture.axes.turned() : picture.axes;
}

std::optional<plan::Crossing> Entrance::crossing_for(const Datum& datum) const {
  using Kind = plan::Crossing::Kind;
  if (datum.held && !has_already(datum.held)) return plan::Crossing{Kind::copy, datum.held.port->form(), port().form()};
  if (datum.picture == nullptr) return std::nullopt;
  const SourceData& source = datum.picture->source;
  require_readable(source, player_.device());
  return plan::Crossing{.kind = Kind::picture_in,
                        .to = port().form(),
                        .rank = rank_of(port().stored),
                        .axes = axes_of(*datum.picture).at_any_size(),
                        .type = port().port->type,
                        .format = format_of(source.kind),
                        .antialiases = source.antialias};
}

void Entrance::load(const Datum& datum, BoundaryProgram* program, Checks& checks) {
  const SourceData* source = datum.picture != nullptr ? &datum.picture->source : nullptr;
  CheckedUses::Use use{static_cast<int>(datum.held ? SourceData::Kind::output : SourceData::Kind::tensor)};
  if (source != nullptr) use = {static_cast<int>(source->kind), source->texture, source->width, source->height};
  const bool is_new = !checked_.has(use);
  if (is_new) player_.device().clear_errors();

  const plan::Port& own = *port().port;
  if (source != nullptr) {
    require(!is_new || !source->is_texture() || gl::is_texture(player_.device(), source->texture),
            "the source of the input \"", own.name, "\", ", source->texture, ", is not a texture of this context");
    // GL gives a deleted texture's name to the next one. WebGL does not, and would wait for its answer.
    const bool asks_each_frame = settings_.restore_state && !player_.device().driver().webgl;
    const bool is_in_doubt = is_new || asks_each_frame || grey_textures_.count(source->texture) != 0;
    if (source->kind == SourceData::Kind::texture && is_in_doubt) look_at_texture(source->texture);
    load_picture(*datum.picture, *program);
  } else if (!datum.held) {
    upload(datum.tensor);
  } else if (program != nullptr) {
    copy(datum.held, *program);
  }
  if (is_new) {
    player_.device().check(text("reading the source of the input \"", own.name, "\"").c_str());
    checked_.add(use);
  }

  // A picture is clamped to the input's bounds, and the plan itself checks a state for the next frame.
  if (source == nullptr && (!datum.held || own.is_state)) return;
  if (!are_safe(own, datum.held ? datum.held.port->port->bounds : own.bounds))
    checks.add_input(player_.held(player_.input(index_)));
}

Surface& Entrance::claim() {
  copied_ = {};
  uploaded_ = {};
  return player_.claim(port().port->place.texture);
}

void Entrance::copy(const Held& held, BoundaryProgram& program) {
  Surface& target = claim();
  gl::Painter painter(player_.vertex_array());
  program.use(painter, port().grid);
  painter.bind(0, held.surface->texture());
  draw_all(painter, program, target);
  copied_ = {held.port, nullptr, held.stamp};
}

void Entrance::upload(const Tensor& tensor) {
  if (shares_elements(uploaded_, tensor)) return;
  const BoundPort& own = port();
  check_values(*own.port, tensor);
  const Surface& target = claim();
  if (tensor.size() == 0) return;
  const Tensor floats = tensor.cast(DataType::float32);
  const Tensor values = own.form().is_turned ? with_channels_first(floats) : floats;
  texels_.resize(own.layout.bytes() / 4);
  pack(own.layout, own.grid, values.floats(), texels_.data());

  const gl::PixelBuffer::Binding binding(fill_next_buffer(std::as_bytes(std::span(texels_))));
  target.texture().upload(own.layout.extent(), nullptr, last_row());
  if (own.port->may_repeat && !own.form().keeps_pitch) uploaded_ = tensor;
}

void Entrance::load_picture(const Picture& picture, BoundaryProgram& program) {
  const SourceData& source = picture.source;
  if (!source.is_texture()) return upload_planes(picture, program);
  draw(picture, program, {&source.texture, 1}, {source.width, source.height, 1});
}

void Entrance::look_at_texture(gl::Name texture) {
  if (!framebuffer_) framebuffer_.emplace(player_.device(), gl::ObjectKind::framebuffer);
  const gl::TextureContents contents = gl::DrawingTo(player_.device(), framebuffer_->name(), texture).contents();
  const auto refuse_if = [&](bool is_so, const char* fault) {
    require(!is_so, "the source of the input \"", port().port->name, "\", texture ", texture, ", ", fault);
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
  while (std::ssize(buffers_) < settings_.frames_in_flight) {
    buffers_.emplace_back(player_.device(), gl::PixelBuffer::Direction::upload);
  }
  for (gl::PixelBuffer& buffer : buffers_) buffer.reserve(bytes.size());
  gl::PixelBuffer& buffer = buffers_[uploads_++ % buffers_.size()];
  buffer.write(bytes);
  return buffer;
}

gl::LastRow Entrance::last_row() const {
  return player_.plan().device.workarounds.upload_last_row_apart ? gl::LastRow::apart : gl::LastRow::with_the_rest;
}

void Entrance::upload_planes(const Picture& picture, BoundaryProgram& program) {
  const SourceData& source = picture.source;
  source.pack_planes(pixels_);
  const gl::PixelBuffer& buffer = fill_next_buffer(std::as_bytes(std::span(pixels_)));

  // Even sizes let the same coordinates serve the planes of half the size.
  plane_room_.width = std::max(plane_room_.width, source.width + source.width % 2);
  plane_room_.height = std::max(plane_room_.height, source.height + source.height % 2);
  std::array<gl::Name, gl::picture_units> names{};
  std::size_t count = 0;
  std::size_t offset = 0;
  for (const Plane& plane : source.planes()) {
    if (planes_.size() == count) planes_.emplace_back(player_.device());
    const int shrinks = count == 0 ? 1 : 2;
    planes_[count].allocate(plane_room_.width / shrinks, plane_room_.height / shrinks, plane.channels);
    planes_[count].upload(plane.width, plane.height, buffer, offset, last_row());
    names.at(count) = planes_[count].name();
    offset += plane.packed_size();
    ++count;
  }
  draw(picture, program, {names.data(), count}, plane_room_);
}

void Entrance::draw(const Picture& picture, BoundaryProgram& program, std::span<const gl::Name> textures,
                    const Extent& room) {
  const SourceData& source = picture.source;
  const bool is_grey = source.kind == SourceData::Kind::texture && grey_textures_.count(source.texture) != 0;
  const auto values = source_uniforms(source, axes_of(picture), {source, *port().port}, is_grey, room);
  Surface& target = claim();

  const bool external = source.kind == SourceData::Kind::external_texture;
  const gl::PictureSampler::Binding binding(samplers_.try_emplace(external, player_.device(), external).first->second,
                                            textures);
  gl::Painter painter(player_.vertex_array());
  program.use(painter, port().grid);
  program.set_values(painter, values);
  draw_all(painter, program, target);
}

void Entrance::draw_all(gl::Painter& painter, const BoundaryProgram& program, Surface& target) {
  if (drawn_grid_ != port().grid) draws_ = plan::draws_over(port().form(), port().grid);
  drawn_grid_ = port().grid;
  for (const plan::Draw& draw : draws_) {
    const ir::Region& region = draw.region;
    painter.overwrite(target.framebuffer(port().layout, region.page), player_.old_contents());
    program.set_draw(painter, draw.arguments);
    painter.draw(region.x, region.y, region.width, region.height);
  }
}

}  // namespace texelnet::player
