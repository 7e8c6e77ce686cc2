#pragma once

#include <array>
#include <vector>

#include "gl/driver.hpp"

namespace texelnet::gl {

// The state of an adopted context that could change our results, or that we change.
class HostState {
 public:
  HostState(const Functions& gl, const Driver& driver);

  // Sets the state that a new context has, after saving the host's if it is to be restored.
  // Returns false, and does nothing, if it is taken already.
  bool take(bool restores);
  void give_back();

 private:
  struct Switch {
    Enum name;
    bool host = false;
  };
  struct PixelStore {
    Enum name;
    int ours = 0;
    int host = 0;
  };
  struct Blending {
    bool enabled = false;
    std::array<int, 4> factors{};
    std::array<int, 2> equations{};
    std::array<int, 4> mask{};
  };
  struct Unit {
    int sampler = 0;
    int array = 0;
    int picture = 0;
  };
  struct Bindings {
    int program, vertex_array, draw_framebuffer, read_framebuffer, pack_buffer, unpack_buffer, uniform_buffer;
    int block_buffer, block_start, block_size;
    int active_texture, external_texture;
  };

  void save();
  void save_blending();
  void save_textures();
  void set_ours() const;
  void restore() const;
  void restore_blending() const;
  void restore_textures() const;

  const Functions& gl_;
  const Driver& driver_;
  bool taken_ = false;
  bool restores_ = false;

  std::vector<Switch> switches_;  // We want each of them off.
  std::vector<PixelStore> pixel_stores_;
  std::vector<Blending> blending_;  // For each draw buffer, if they can differ.
  std::array<Unit, 16> units_{};
  Bindings bound_{};
  std::array<int, 4> viewport_{};
  std::array<int, 4> scissor_{};
  std::array<int, 2> polygon_mode_{};
  bool captures_vertices_ = false;
};

}  // namespace texelnet::gl
