#pragma once

#include <algorithm>
#include <array>
#include <memory>

#include "runtime/executor.hpp"

// What the entrances and exits of one engine have in common.
namespace texelnet::frames {

struct Stage {
  const runtime::Plan& plan;
  runtime::Executor& executor;
  gl::Device& device;
  gl::Object vertex_array{device, gl::ObjectKind::vertex_array};

  // Throws unless the host's objects can be used here.
  void require_host_context() const {
    require(device.kinship() != gl::Kinship::unrelated,
            "textures and framebuffers need the context that they belong to: see Context::current()");
  }
};

// The program of a boundary draw.
struct BoundaryProgram {
  BoundaryProgram(const Stage& stage, const glsl::ProgramSpec& spec, int samplers)
      : program(stage.device.program(spec.vertex, spec.fragment, stage.plan.program_cache())) {
    program->finish(samplers);
    values = program->location("values");
    draw = program->location("draw");
  }

  std::shared_ptr<gl::Program> program;
  int values = -1;
  int draw = -1;
};

// Asking GL whether a draw worked stalls it. So only the first frame with each texture, size or kind is checked.
class Proven {
 public:
  struct Use {
    int kind = -1;
    unsigned name = 0;
    int width = 0;
    int height = 0;
    bool operator==(const Use&) const = default;
  };

  bool has(const Use& use) const { return std::find(recent_.begin(), recent_.end(), use) != recent_.end(); }
  void add(const Use& use) { recent_.at(count_++ % recent_.size()) = use; }

 private:
  std::array<Use, 16> recent_;
  std::size_t count_ = 0;
};

}  // namespace texelnet::frames
