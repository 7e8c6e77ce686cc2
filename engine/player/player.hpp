#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/settings.hpp"
#include "gl/painter.hpp"
#include "plan/draws.hpp"
#include "player/datum.hpp"
#include "player/plan_memory.hpp"

namespace texelnet::player {

// A plan's GL objects, and the replay of its draws. Make and call it inside a gl::Device::Scope.
class Player {
 public:
  // Starts the shader compilers, and uploads while they work. The device must outlive it. It starts out bound to the
  // sizes that the plan was made for.
  Player(std::shared_ptr<const plan::Plan> plan, const plan::Contents& contents, gl::Device& device,
         const Settings& settings);

  // Whether finish_building() would return without waiting.
  bool ready() const;

  // Waits for the compilers. It must be called before any draw.
  void finish_building();

  // Works out the uniforms, viewports and ports for other sizes. It does not call GL.
  void bind(const Numbers& numbers);

  // Draws a frame; or only passes `first` up to but without `end`.
  void draw() { draw(0, passes_.size()); }
  void draw(std::size_t first, std::size_t end);

  // Waits until a pass has been drawn. glFinish() would not do, as it returns at once in a browser.
  void wait_for(std::size_t pass);

  const std::shared_ptr<const BoundPort>& input(std::size_t index) const { return inputs_[index]; }
  const std::shared_ptr<const BoundPort>& output(std::size_t index) const { return outputs_[index]; }
  const std::shared_ptr<const BoundPort>& verdicts() const { return verdicts_; }

  // What lies at a port now; or the result of a pass that has just been drawn, which later passes may overwrite.
  Held held(const std::shared_ptr<const BoundPort>& port) const;
  Held result_of(std::size_t pass) const;

  // The surface of a texture, for new contents. If the old ones are held, a spare takes its place.
  Surface& claim(int texture);

  const plan::Plan& plan() const { return *plan_; }
  const Numbers& numbers() const { return numbers_; }
  const std::vector<plan::BoundPass>& bound_passes() const { return bound_; }
  const gl::Object& vertex_array() const { return vertex_array_; }
  gl::OldContents old_contents() const { return old_contents_; }
  Index shared_bytes() const { return memory_->shared_bytes; }
  const gl::Texture& texture(std::size_t number) const { return surfaces_[number]->texture(); }
  gl::Device& device() const { return device_; }

 private:
  struct PassObjects {
    std::shared_ptr<gl::Program> program;
    int sizes_location = -1;
    int draw_location = -1;
  };

  void report_progress(double fraction) const;
  void rebind(std::shared_ptr<const BoundPort>& bound, const plan::Port& port) const;
  void draw_pass(std::size_t pass, gl::Painter& painter);

  const std::shared_ptr<const plan::Plan> plan_;
  gl::Device& device_;
  std::function<void(double)> progress_;
  gl::OldContents old_contents_;
  gl::Object vertex_array_;
  std::unique_ptr<const PlanMemory> memory_;
  std::vector<PassObjects> passes_;
  std::vector<std::shared_ptr<Surface>> surfaces_;                // For each of the plan's textures.
  std::vector<std::pair<int, std::shared_ptr<Surface>>> spares_;  // With the texture that each can stand for.

  Numbers numbers_;
  std::vector<plan::BoundPass> bound_;
  std::vector<std::shared_ptr<const BoundPort>> inputs_;
  std::vector<std::shared_ptr<const BoundPort>> outputs_;
  std::shared_ptr<const BoundPort> verdicts_;
};

}  // namespace texelnet::player
