#include "gl/host_state.hpp"

#include "gl/constants.hpp"
#include "gl/pictures.hpp"

namespace texelnet::gl {

HostState::HostState(const Functions& gl, const Driver& driver) : gl_(gl), driver_(driver) {
  using namespace constant;
  const bool desktop = driver.desktop;
  switches_ = {{cull_face},          {depth_test},      {dither},       {sample_alpha_to_coverage},
               {rasterizer_discard}, {sample_coverage}, {scissor_test}, {stencil_test}};
  pixel_stores_ = {{pack_alignment, 4},   {pack_row_length},   {pack_skip_pixels},   {pack_skip_rows},
                   {unpack_alignment, 4}, {unpack_row_length}, {unpack_skip_pixels}, {unpack_skip_rows},
                   {unpack_image_height}, {unpack_skip_images}};
  if (driver.number >= 31) switches_.push_back({sample_mask});
  if (desktop || driver.has("EXT_sRGB_write_control")) switches_.push_back({framebuffer_srgb});
  if (desktop || driver.has("EXT_clip_cull_distance")) {
    for (Enum plane = 0; plane < 8; ++plane) switches_.push_back({clip_distance0 + plane});
  }
  if (desktop) {
    switches_.insert(switches_.end(), {{color_logic_op}, {polygon_smooth}});
    pixel_stores_.insert(pixel_stores_.end(), {{pack_swap_bytes}, {unpack_swap_bytes}});
  }
  if (driver.webgl)
    pixel_stores_.insert(pixel_stores_.end(), {{unpack_flip_y_webgl}, {unpack_premultiply_alpha_webgl}});
  blending_.resize(driver.number >= 32 ? get_integer(gl, max_draw_buffers) : 1);
}

bool HostState::take(bool restores) {
  if (taken_) return false;
  taken_ = true;
  restores_ = restores;
  if (restores) save();
  set_ours();
  return true;
}

void HostState::give_back() {
  if (restores_) restore();
  taken_ = false;
}

void HostState::save() {
  const auto get = [&](Enum name) { return get_integer(gl_, name); };
  for (Switch& entry : switches_) entry.host = gl_.IsEnabled(entry.name) != 0;
  for (PixelStore& entry : pixel_stores_) entry.host = get(entry.name);
  bound_.program = get(constant::current_program);
  bound_.vertex_array = get(constant::vertex_array_binding);
  bound_.draw_framebuffer = get(constant::draw_framebuffer_binding);
  bound_.read_framebuffer = get(constant::read_framebuffer_binding);
  bound_.pack_buffer = get(constant::pixel_pack_buffer_binding);
  bound_.unpack_buffer = get(constant::pixel_unpack_buffer_binding);
  bound_.uniform_buffer = get(constant::uniform_buffer_binding);
  gl_.GetIntegeri_v(constant::uniform_buffer_binding, 0, &bound_.block_buffer);
  gl_.GetIntegeri_v(constant::uniform_buffer_start, 0, &bound_.block_start);
  gl_.GetIntegeri_v(constant::uniform_buffer_size, 0, &bound_.block_size);
  gl_.GetIntegerv(constant::viewport, viewport_.data());
  gl_.GetIntegerv(constant::scissor_box, scissor_.data());
  if (driver_.desktop) gl_.GetIntegerv(constant::polygon_mode, polygon_mode_.data());
  save_blending();
  save_textures();
  captures_vertices_ = get(constant::transform_feedback_active) != 0 && get(constant::transform_feedback_paused) == 0;
  if (captures_vertices_) gl_.PauseTransformFeedback();
}

void HostState::save_blending() {
  const bool indexed = blending_.size() > 1;
  for (unsigned i = 0; i < blending_.size(); ++i) {
    const auto get = [&](Enum name, int* values) {
      indexed ? gl_.GetIntegeri_v(name, i, values) : gl_.GetIntegerv(name, values);
    };
    Blending& host = blending_[i];
    host.enabled = (indexed ? gl_.IsEnabledi(constant::blend, i) : gl_.IsEnabled(constant::blend)) != 0;
    get(constant::blend_src_rgb, &host.factors[0]);
    get(constant::blend_dst_rgb, &host.factors[1]);
    get(constant::blend_src_alpha, &host.factors[2]);
    get(constant::blend_dst_alpha, &host.factors[3]);
    get(constant::blend_equation_rgb, &host.equations[0]);
    get(constant::blend_equation_alpha, &host.equations[1]);
    get(constant::color_writemask, host.mask.data());
  }
}

void HostState::save_textures() {
  bound_.active_texture = get_integer(gl_, constant::active_texture);
  for (int i = static_cast<int>(units_.size()); i-- > 0;) {
    gl_.ActiveTexture(constant::texture0 + i);
    units_.at(i) = {get_integer(gl_, constant::sampler_binding), get_integer(gl_, constant::texture_binding_2d_array),
                    i < picture_units ? get_integer(gl_, constant::texture_binding_2d) : 0};
  }
  if (driver_.samples_external) bound_.external_texture = get_integer(gl_, constant::texture_binding_external);
}

// What was saved spares the calls that would change nothing.
void HostState::set_ours() const {
  for (const Switch& entry : switches_) {
    if (!restores_ || entry.host) gl_.Disable(entry.name);
  }
  for (const PixelStore& entry : pixel_stores_) {
    if (!restores_ || entry.host != entry.ours) gl_.PixelStorei(entry.name, entry.ours);
  }
  for (unsigned i = 0; i < units_.size(); ++i) {
    if (!restores_ || units_.at(i).sampler != 0) gl_.BindSampler(i, 0);
  }
  gl_.ActiveTexture(constant::texture0);
  gl_.BindBuffer(constant::pixel_pack_buffer, 0);
  gl_.BindBuffer(constant::pixel_unpack_buffer, 0);
  gl_.Disable(constant::blend);
  gl_.BlendEquationSeparate(constant::func_add, constant::func_add);
  gl_.ColorMask(1, 1, 1, 1);
  if (driver_.desktop) gl_.PolygonMode(constant::front_and_back, constant::fill);
}

void HostState::restore() const {
  for (const Switch& entry : switches_) {
    if (entry.host) gl_.Enable(entry.name);
  }
  for (const PixelStore& entry : pixel_stores_) {
    if (entry.host != entry.ours) gl_.PixelStorei(entry.name, entry.host);
  }
  gl_.UseProgram(bound_.program);
  gl_.BindVertexArray(bound_.vertex_array);
  gl_.BindFramebuffer(constant::draw_framebuffer, bound_.draw_framebuffer);
  gl_.BindFramebuffer(constant::read_framebuffer, bound_.read_framebuffer);
  gl_.BindBuffer(constant::pixel_pack_buffer, bound_.pack_buffer);
  gl_.BindBuffer(constant::pixel_unpack_buffer, bound_.unpack_buffer);
  if (bound_.block_buffer != 0 && bound_.block_size > 0) {
    gl_.BindBufferRange(constant::uniform_buffer, 0, bound_.block_buffer, bound_.block_start, bound_.block_size);
  } else {
    gl_.BindBufferBase(constant::uniform_buffer, 0, bound_.block_buffer);
  }
  gl_.BindBuffer(constant::uniform_buffer, bound_.uniform_buffer);
  gl_.Viewport(viewport_[0], viewport_[1], viewport_[2], viewport_[3]);
  gl_.Scissor(scissor_[0], scissor_[1], scissor_[2], scissor_[3]);
  if (driver_.desktop) gl_.PolygonMode(constant::front_and_back, polygon_mode_[0]);
  restore_blending();
  restore_textures();
  if (captures_vertices_) gl_.ResumeTransformFeedback();
}

void HostState::restore_blending() const {
  const Blending& first = blending_[0];
  gl_.BlendFuncSeparate(first.factors[0], first.factors[1], first.factors[2], first.factors[3]);
  gl_.BlendEquationSeparate(first.equations[0], first.equations[1]);
  gl_.ColorMask(first.mask[0], first.mask[1], first.mask[2], first.mask[3]);
  if (blending_.size() == 1 && first.enabled) gl_.Enable(constant::blend);
  if (blending_.size() == 1) return;
  for (unsigned i = 0; i < blending_.size(); ++i) {
    const auto& [enabled, factors, equations, mask] = blending_[i];
    if (enabled) gl_.Enablei(constant::blend, i);
    if (factors != first.factors) gl_.BlendFuncSeparatei(i, factors[0], factors[1], factors[2], factors[3]);
    if (equations != first.equations) gl_.BlendEquationSeparatei(i, equations[0], equations[1]);
    if (mask != first.mask) gl_.ColorMaski(i, mask[0], mask[1], mask[2], mask[3]);
  }
}

void HostState::restore_textures() const {
  for (int i = static_cast<int>(units_.size()); i-- > 0;) {
    const Unit& unit = units_.at(i);
    gl_.ActiveTexture(constant::texture0 + i);
    gl_.BindTexture(constant::texture_2d_array, unit.array);
    if (i < picture_units) gl_.BindTexture(constant::texture_2d, unit.picture);
    if (unit.sampler != 0) gl_.BindSampler(i, unit.sampler);
  }
  if (driver_.samples_external) gl_.BindTexture(constant::texture_external, bound_.external_texture);
  gl_.ActiveTexture(bound_.active_texture);
}

}  // namespace texelnet::gl
