#include "player/boundary.hpp"

namespace texelnet::player {

BoundaryProgram::BoundaryProgram(gl::Device& device, plan::CrossingProgram text, int samplers, const CacheFolder& cache)
    : program_(device.program(text.shaders.vertex, text.shaders.fragment, cache)),
      arguments_(std::move(text.arguments)),
      formulas_(std::move(text.formulas)) {
  program_->finish(samplers);
  values_location_ = program_->location("values");
  sizes_location_ = program_->location("tn_sizes");
  draw_location_ = program_->location("tn_draw");
}

void BoundaryProgram::use(gl::Painter& painter, const ir::Grid& grid) {
  if (grid_ != grid) {
    const std::optional<Numbers> numbers =
        formulas_.evaluate(std::array{grid.images, grid.channels, grid.height, grid.width});
    if (!numbers) fail(ErrorCode::unsupported, "a tensor does not suit the program that moves it");
    sizes_ = arguments_.sizes_for(*numbers);
    grid_ = grid;
  }
  painter.use(*program_);
  painter.set(sizes_location_, sizes_);
}

}  // namespace texelnet::player
