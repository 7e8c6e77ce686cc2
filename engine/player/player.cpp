#include "player/player.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace texelnet::player {
namespace {

// For Workarounds::flush_often.
constexpr std::size_t passes_between_flushes = 8;

gl::OldContents old_contents_for(const DeviceProfile& device, const Settings& settings) {
  if (settings.hint(Hint::debug_poison) == "1") return gl::OldContents::poisoned;
  return device.invalidates() ? gl::OldContents::invalidated : gl::OldContents::left;
}

}  // namespace

Player::Player(std::shared_ptr<const plan::Plan> plan, const plan::Contents& contents, gl::Device& device,
               const Settings& settings)
    : plan_(std::move(plan)),
      device_(device),
      progress_(settings.progress),
      old_contents_(old_contents_for(plan_->device, settings)),
      vertex_array_(device, gl::ObjectKind::vertex_array),
      inputs_(plan_->inputs.size()),
      outputs_(plan_->outputs.size()) {
  const CacheFolder cache(plan_->device.stores_programs() ? settings.cache_folder : "");
  const auto steps = static_cast<double>(plan_->programs.size() + plan_->textures.size() + 1);
  double done = 0;
  std::vector<std::shared_ptr<gl::Program>> programs;
  for (const plan::Shaders& shaders : plan_->programs) {
    programs.push_back(device.program(shaders.vertex, shaders.fragment, cache));
    report_progress(++done / steps);
  }
  memory_ = std::make_unique<PlanMemory>(*plan_, contents, settings.spent_weights, device,
                                         [&] { report_progress(++done / steps); });
  for (const std::shared_ptr<const gl::Texture>& texture : memory_->textures)
    surfaces_.push_back(std::make_shared<Surface>(texture));

  for (const plan::Pass& pass : plan_->passes) {
    passes_.push_back({programs[pass.program]});
    const ir::Layout& room = pass.target.form.room;
    for (int page = 0; page < room.pages(); ++page) surfaces_[pass.target.texture]->framebuffer(room, page);
  }
  device.check("uploading weights");
  bind(plan_->formulas.for_usual());
}

bool Player::ready() const {
  return std::all_of(passes_.begin(), passes_.end(), [](const PassObjects& pass) { return pass.program->ready(); });
}

void Player::finish_building() {
  for (std::size_t i = 0; i < passes_.size(); ++i) {
    PassObjects& objects = passes_[i];
    const plan::Pass& pass = plan_->passes[i];
    blaming(pass.label, [&] { objects.program->finish(static_cast<int>(pass.arguments.textures.size())); });
    objects.sizes_location = objects.program->location("tn_sizes");
    objects.draw_location = objects.program->location("tn_draw");
  }
  device_.check("compiling shaders");
  report_progress(1);
}

void Player::report_progress(double fraction) const {
  if (progress_) progress_(fraction);
}

void Player::rebind(std::shared_ptr<const BoundPort>& bound, const plan::Port& port) const {
  Shape stored = numbers_[port.place.shape];
  if (bound && bound->stored == stored) return;
  bound = std::make_shared<BoundPort>(std::shared_ptr<const plan::Port>(plan_, &port), std::move(stored));
}

void Player::bind(const Numbers& numbers) {
  numbers_ = numbers;
  bound_ = plan::bind(*plan_, numbers);
  for (std::size_t i = 0; i < inputs_.size(); ++i) rebind(inputs_[i], plan_->inputs[i]);
  for (std::size_t i = 0; i < outputs_.size(); ++i) rebind(outputs_[i], plan_->outputs[i]);
  if (plan_->verdicts) rebind(verdicts_, *plan_->verdicts);
}

Held Player::held(const std::shared_ptr<const BoundPort>& port) const {
  const std::shared_ptr<Surface>& surface = surfaces_[port->port->place.texture];
  return {port, surface, surface->stamp()};
}

Held Player::result_of(std::size_t pass) const {
  const plan::Pass& own = plan_->passes[pass];
  const auto port = std::make_shared<plan::Port>(plan::Port{.name = own.label, .place = own.target});
  return held(std::make_shared<BoundPort>(port, numbers_[own.target.shape]));
}

Surface& Player::claim(int texture) {
  std::shared_ptr<Surface>& surface = surfaces_[texture];
  if (surface.use_count() > 1) {
    const auto is_free = [&](const auto& spare) { return spare.first == texture && spare.second.use_count() == 1; };
    auto spare = std::find_if(spares_.begin(), spares_.end(), is_free);
    if (spare == spares_.end()) {
      device_.clear_errors();
      const plan::Texture& spec = plan_->textures[texture];
      auto made = std::make_shared<Surface>(std::make_shared<gl::Texture>(device_, spec.storage, spec.extent, nullptr));
      device_.check("allocating textures");
      spare = spares_.insert(spare, {texture, std::move(made)});
    }
    std::swap(surface, spare->second);
  }
  surface->note_new_contents();
  return *surface;
}

void Player::draw(std::size_t first, std::size_t end) {
  for (const plan::Port& output : plan_->outputs) {
    // An appended state keeps what it has, and so stays good for those who hold that.
    if (first == 0 && output.place.form.keeps_pitch) surfaces_[output.place.texture]->note_new_contents();
    if (first == 0 && !output.place.form.keeps_pitch) claim(output.place.texture);
  }
  gl::Painter painter(vertex_array_);
  for (std::size_t pass = first; pass < end; ++pass) {
    if (!bound_[pass].draws.empty()) draw_pass(pass, painter);
    if (plan_->device.workarounds.flush_often && (pass + 1) % passes_between_flushes == 0) device_.flush();
  }
}

void Player::draw_pass(std::size_t pass, gl::Painter& painter) {
  const plan::Pass& own = plan_->passes[pass];
  const PassObjects& objects = passes_[pass];
  painter.use(*objects.program);
  painter.set(objects.sizes_location, bound_[pass].sizes);
  // A scissor would keep the poison from the rest of the texture.
  if (old_contents_ != gl::OldContents::poisoned) painter.confine(bound_[pass].width, bound_[pass].height);
  int unit = 0;
  for (const int texture : own.arguments.textures) painter.bind(unit++, surfaces_[texture]->texture());

  const gl::UniformRange* uniforms = memory_->uniforms[pass].get();
  Surface& target = *surfaces_[own.target.texture];
  for (const plan::Draw& draw : bound_[pass].draws) {
    if (draw.starts_job) device_.flush();
    painter.overwrite(target.framebuffer(own.target.form.room, draw.region.page),
                      own.kept_shape ? gl::OldContents::left : old_contents_);
    painter.blend(draw.blends);
    painter.keep_channels(draw.kept_channels);
    painter.set(objects.draw_location, draw.arguments);
    if (uniforms != nullptr)
      painter.bind(*uniforms->buffer, uniforms->start + draw.uniform_offset, plan_->device.uniform_block_bytes());
    painter.draw(draw.region.x, draw.region.y, draw.region.width, draw.region.height);
  }
  painter.keep_channels(0);
}

void Player::wait_for(std::size_t pass) {
  const plan::Place& target = plan_->passes[pass].target;
  const int page = bound_[pass].draws.empty() ? 0 : bound_[pass].draws.back().region.page;
  const gl::Framebuffer& last = surfaces_[target.texture]->framebuffer(target.form.room, page);
  last.read(1, 1, ir::Texels(std::size_t{4} * last.targets()).data());
}

}  // namespace texelnet::player
