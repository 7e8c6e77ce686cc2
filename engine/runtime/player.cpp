#include "runtime/player.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace texelnet::runtime {
namespace {

// For Workarounds::flush_often.
constexpr std::size_t passes_between_flushes = 8;

gl::OldContents old_contents_for(const compiler::Plan& plan) {
  if (plan.settings().hint("debug.poison") == "1") return gl::OldContents::poisoned;
  return plan.device().invalidates() ? gl::OldContents::invalidated : gl::OldContents::left;
}

}  // namespace

Player::Player(const compiler::Plan& plan, gl::Device& device, const std::string& cache_folder, Progress progress)
    : plan_(plan),
      device_(device),
      program_cache_(plan.device().stores_programs() ? cache_folder : ""),
      progress_(std::move(progress)),
      old_contents_(old_contents_for(plan)),
      vertex_array_(device, gl::ObjectKind::vertex_array) {
  const auto steps = static_cast<double>(plan.passes.size() + plan.textures.size() + 1);
  passes_.reserve(plan.passes.size());
  for (const compiler::Pass& pass : plan.passes) {
    passes_.push_back({program(pass.program)});
    report_progress(static_cast<double>(passes_.size()) / steps);
  }
  auto done = static_cast<double>(passes_.size());
  memory_ = std::make_unique<PlanMemory>(plan, device, [&] { report_progress(++done / steps); });
  for (std::size_t i = 0; i < passes_.size(); ++i) {
    const compiler::Pass& pass = plan.passes[i];
    for (int page = 0; page < pass.target.layout.pages(); ++page) {
      passes_[i].pages.push_back(&framebuffer(pass.target, page));
    }
  }
  device.check("uploading weights");
}

bool Player::ready() const {
  return std::all_of(passes_.begin(), passes_.end(), [](const PassObjects& pass) { return pass.program->ready(); });
}

void Player::finish_building() {
  for (std::size_t i = 0; i < passes_.size(); ++i) {
    PassObjects& objects = passes_[i];
    const compiler::Pass& pass = plan_.passes[i];
    blaming(plan_.lowered().label(pass.source()),
            [&] { objects.program->finish(static_cast<int>(pass.program.textures.size())); });
    objects.sizes_location = objects.program->location("tn_sizes");
    objects.draw_location = objects.program->location("tn_draw");
  }
  device_.check("compiling shaders");
  report_progress(1);
}

void Player::report_progress(double fraction) const {
  if (progress_) progress_(fraction);
}

std::shared_ptr<gl::Program> Player::program(const compiler::ProgramSpec& spec) const {
  return device_.program(spec.vertex, spec.fragment, program_cache_);
}

const gl::Framebuffer& Player::framebuffer(const compiler::Location& location, int page) {
  const int targets = location.layout.targets();
  const std::array key{location.texture, page * targets, targets};
  return framebuffers_.try_emplace(key, texture(location), page * targets, targets).first->second;
}

void Player::draw(std::size_t first, std::size_t end) {
  gl::Painter painter(vertex_array_);
  const Index block_bytes = plan_.device().uniform_block_bytes();
  for (std::size_t i = first; i < end; ++i) {
    const compiler::Pass& pass = plan_.passes[i];
    const PassObjects& objects = passes_[i];
    painter.use(*objects.program);
    painter.set(objects.sizes_location, pass.program.sizes);
    int unit = 0;
    for (int texture : pass.program.textures) painter.bind(unit++, *memory_->textures[texture]);
    const UniformRange* uniforms = memory_->uniforms[i].get();
    for (const compiler::Draw& draw : pass.draws) {
      if (draw.starts_job) painter.flush();
      painter.overwrite(*objects.pages[draw.region.page], old_contents_);
      painter.blend(draw.blends);
      painter.set(objects.draw_location, draw.arguments);
      if (uniforms != nullptr) painter.bind(*uniforms->buffer, uniforms->start + draw.uniform_offset, block_bytes);
      painter.draw(draw.region.x, draw.region.y, draw.region.width, draw.region.height);
    }
    if (plan_.device().workarounds.flush_often && (i + 1) % passes_between_flushes == 0) painter.flush();
  }
}

void Player::wait_for(std::size_t pass) const {
  const gl::Framebuffer& last = *passes_[pass].pages.back();
  last.read(1, 1, ir::Texels(std::size_t{4} * last.targets()).data());
}

}  // namespace texelnet::runtime
