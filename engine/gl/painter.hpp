#pragma once

#include <array>
#include <span>

#include "gl/program.hpp"
#include "gl/resources.hpp"

namespace texelnet::gl {

// What becomes of a target's contents before it is drawn over.
enum class OldContents {
  left,
  invalidated,  // A tiled GPU then need not load them.
  poisoned,     // They become NaN, which exposes a read of what was never written.
};

// Issues a run of draws, and skips the calls that would change nothing. No other GL state may change while it lives.
class Painter {
 public:
  // A core profile needs a vertex array, although our vertices have no attributes.
  explicit Painter(const Object& vertex_array);
  Painter(const Painter&) = delete;
  Painter& operator=(const Painter&) = delete;
  ~Painter();

  void use(const Program& program);
  void bind(int unit, const Texture& texture);
  void bind(const UniformBuffer& buffer, std::ptrdiff_t offset, std::ptrdiff_t size);
  void set(int location, std::span<const int> ivec4s);
  void set(int location, std::span<const float> vec4s);

  // Draws to `framebuffer` from here on. If that is a change, what it held is given up.
  void overwrite(const Framebuffer& framebuffer, OldContents old_contents);

  // Whether draws add to what is there.
  void blend(bool enabled);

  // Draws leave so many of the first channels as they are. Set it back to 0 afterwards.
  void keep_channels(int count);

  // From here on, draws give colours that have been multiplied by their alpha, and lie over what is there.
  void lay_over();

  // Tells a tiled GPU that the draws from here on stay in this corner, so that it can skip the other tiles.
  void confine(int width, int height);

  void draw(int x, int y, int width, int height);

 private:
  const Device& device_;
  const Functions& gl_;
  Name program_ = 0;
  Name framebuffer_ = 0;
  std::array<Name, 16> textures_{};
  std::array<int, 4> viewport_{};
  std::array<int, 2> corner_{};
  bool blends_ = false;
  int kept_channels_ = 0;
};

}  // namespace texelnet::gl
