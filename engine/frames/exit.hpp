#pragma once

#include <map>
#include <optional>
#include <vector>

#include "frames/geometry.hpp"
#include "frames/stage.hpp"
#include "gl/pictures.hpp"

namespace texelnet::frames {

// Takes one output to its target, without waiting. It makes the GL objects for a kind of target on first use.
class Exit {
 public:
  Exit(Stage& stage, std::size_t index);

  // Throws if `target` cannot take this output. It does not call GL.
  void check(const TargetData& target) const;

  // A tensor goes to the buffer of `slot`, which is less than the frames in flight.
  void store(const TargetData& target, std::size_t slot);

  // The tensor in that buffer. It waits if the GPU has not written it yet.
  Tensor collect(std::size_t slot);

 private:
  void start_download(std::size_t slot);
  void draw(const TargetData& target, bool is_new);
  std::size_t download_bytes() const;

  Stage& stage_;
  const std::string& name_;
  const graph::Operand& operand_;
  const glsl::Term* term_;  // Null if the output is a constant.
  std::optional<PictureAxes> axes_;
  Proven proven_;

  std::map<bool, BoundaryProgram> programs_;  // By whether they draw a mask.
  std::optional<gl::Object> framebuffer_;
  std::vector<gl::PixelBuffer> buffers_;
  glsl::Texels texels_;
};

}  // namespace texelnet::frames
