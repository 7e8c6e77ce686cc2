#pragma once

#include <string>

namespace texelnet {

// What a device can do, as plain data, so that planning needs no GL. The defaults are OpenGL ES 3.0's minimums.
struct Capabilities {
  std::string renderer;
  bool desktop = false;  // Desktop OpenGL rather than ES.
  int max_texture_size = 2048;
  int max_array_layers = 256;
  int max_draw_buffers = 4;
  int max_uniform_block_bytes = 16384;
  int uniform_block_alignment = 256;
  bool renders_half = false;  // RGBA16F can be drawn to and blended.
  bool renders_float = false;
  bool blends_float = false;
  bool stores_programs = false;  // It gives out compiled programs, and takes them back.

  // Whether the renderer is a rasteriser that runs on the CPU.
  bool is_software() const;
  bool is_swiftshader() const { return renderer.find("SwiftShader") != std::string::npos; }

  // How many bits of render targets one fragment should write. More would spill a tiled GPU's on-chip memory.
  int target_bits() const;

  // The same device, held to what the weakest legal one with half-float targets can do.
  Capabilities es30_minimum() const;
};

}  // namespace texelnet
