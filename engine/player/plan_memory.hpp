#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/settings.hpp"
#include "gl/resources.hpp"
#include "plan/contents.hpp"
#include "plan/plan.hpp"

namespace texelnet::player {

// A plan's textures and uniform buffers. Constants that the device holds already, for this plan or another, are shared.
struct PlanMemory {
  // Calls `made_texture` after each.
  PlanMemory(const plan::Plan& plan, const plan::Contents& contents, SpentWeights spent, gl::Device& device,
             const std::function<void()>& made_texture);

  std::vector<std::shared_ptr<const gl::Texture>> textures;
  std::vector<std::shared_ptr<const gl::UniformRange>> uniforms;  // For each pass. Null if it has none.
  Index shared_bytes = 0;                                         // Of the constants that took no new memory.
};

}  // namespace texelnet::player
