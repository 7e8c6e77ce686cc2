#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include "core/text.hpp"
#include "gl/painter.hpp"
#include "plan/boundary.hpp"

// What entrances and exits have in common.
namespace texelnet::player {

// Throws unless the host's textures and framebuffers can be used on this device.
inline void require_host_context(const gl::Device& device) {
  require(device.host_relation() != gl::HostRelation::unrelated,
          "textures and framebuffers need the context that they belong to: see Context::current()");
}

// The program of a draw that brings something in or takes it out.
class BoundaryProgram {
 public:
  BoundaryProgram(gl::Device& device, plan::CrossingProgram text, int samplers, const CacheFolder& cache);

  // Makes the painter use it, for a tensor with this grid.
  void use(gl::Painter& painter, const ir::Grid& grid);

  void set_values(gl::Painter& painter, std::span<const float> values) const { painter.set(values_location_, values); }
  void set_draw(gl::Painter& painter, std::span<const int> arguments) const { painter.set(draw_location_, arguments); }

 private:
  std::shared_ptr<gl::Program> program_;
  plan::Arguments arguments_;
  Formulas formulas_;
  int values_location_ = -1;
  int sizes_location_ = -1;
  int draw_location_ = -1;
  std::optional<ir::Grid> grid_;
  std::vector<int> sizes_;  // For that grid.
};

// Asking GL whether a draw worked stalls it. So only the first frame with each texture, size or kind is checked, and
// this remembers the latest that passed.
class CheckedUses {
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

}  // namespace texelnet::player
