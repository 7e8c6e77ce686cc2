#pragma once

#include <map>
#include <optional>
#include <vector>

#include "gl/pictures.hpp"
#include "runtime/boundary.hpp"
#include "runtime/geometry.hpp"
#include "runtime/readback.hpp"

namespace texelnet::runtime {

// Takes one output to its target, without waiting. It makes the GL objects for a kind of target on first use.
class Exit {
 public:
  Exit(Player& player, std::size_t index);

  // Throws if `target` cannot take this output. It does not call GL.
  void check(const TargetData& target) const;

  // A tensor goes to the buffer of `slot`, which is less than the frames in flight.
  void store(const TargetData& target, std::size_t slot);

  // The tensor in that buffer. It waits if the GPU has not written it yet.
  Tensor collect(std::size_t slot);

  // The output as a tensor, with no buffer between. It waits for the GPU.
  Tensor read();

  const std::shared_ptr<HeldOutput>& held() const { return held_; }

 private:
  Tensor typed(const Tensor& values) const;
  void start_download(std::size_t slot);
  void draw(const TargetData& target, bool is_new);

  Player& player_;
  const std::string& name_;
  const graph::Operand& operand_;
  const ir::Term* term_;  // Null if the output is a constant.
  double exact_up_to_;
  bool is_turned_;  // See compiler::TurnedPorts.
  std::shared_ptr<HeldOutput> held_;
  std::optional<PictureAxes> axes_;
  CheckedUses checked_;

  std::map<bool, BoundaryProgram> programs_;  // By whether they draw a mask.
  std::optional<gl::Object> framebuffer_;
  std::vector<gl::PixelBuffer> buffers_;
  std::unique_ptr<Readback> readback_;  // Null if the output is a constant.
};

}  // namespace texelnet::runtime
