#pragma once

#include "gl/functions.hpp"

// GL's constants, in lower case and without their prefix.
namespace texelnet::gl::constant {

inline constexpr Enum blend = 0x0BE2;
inline constexpr Enum clamp_to_edge = 0x812F;
inline constexpr Enum color = 0x1800;
inline constexpr Enum color_attachment0 = 0x8CE0;
inline constexpr Enum completion_status = 0x91B1;
inline constexpr Enum context_lost = 0x0507;
inline constexpr Enum context_lost_webgl = 0x9242;
inline constexpr Enum dither = 0x0BD0;
inline constexpr Enum extensions = 0x1F03;
inline constexpr Enum float_type = 0x1406;
inline constexpr Enum fragment_shader = 0x8B30;
inline constexpr Enum framebuffer = 0x8D40;
inline constexpr Enum framebuffer_complete = 0x8CD5;
inline constexpr Enum half_float = 0x140B;
inline constexpr Enum link_status = 0x8B82;
inline constexpr Enum major_version = 0x821B;
inline constexpr Enum max_array_texture_layers = 0x88FF;
inline constexpr Enum max_color_attachments = 0x8CDF;
inline constexpr Enum max_draw_buffers = 0x8824;
inline constexpr Enum max_texture_size = 0x0D33;
inline constexpr Enum max_uniform_block_size = 0x8A30;
inline constexpr Enum minor_version = 0x821C;
inline constexpr Enum nearest = 0x2600;
inline constexpr Enum num_extensions = 0x821D;
inline constexpr Enum one = 1;
inline constexpr Enum out_of_memory = 0x0505;
inline constexpr Enum renderer = 0x1F01;
inline constexpr Enum rgba = 0x1908;
inline constexpr Enum rgba16f = 0x881A;
inline constexpr Enum rgba32f = 0x8814;
inline constexpr Enum rgba32ui = 0x8D70;
inline constexpr Enum rgba_integer = 0x8D99;
inline constexpr Enum static_draw = 0x88E4;
inline constexpr Enum texture0 = 0x84C0;
inline constexpr Enum texture_2d_array = 0x8C1A;
inline constexpr Enum texture_mag_filter = 0x2800;
inline constexpr Enum texture_min_filter = 0x2801;
inline constexpr Enum texture_wrap_s = 0x2802;
inline constexpr Enum texture_wrap_t = 0x2803;
inline constexpr Enum triangles = 0x0004;
inline constexpr Enum uniform_buffer = 0x8A11;
inline constexpr Enum uniform_buffer_offset_alignment = 0x8A34;
inline constexpr Enum unmasked_renderer_webgl = 0x9246;
inline constexpr Enum unsigned_int = 0x1405;
inline constexpr Enum vendor = 0x1F00;
inline constexpr Enum version = 0x1F02;
inline constexpr Enum vertex_shader = 0x8B31;

}  // namespace texelnet::gl::constant
