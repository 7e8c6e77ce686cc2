#include "runtime/loaded_plan.hpp"

#include <algorithm>

namespace texelnet::runtime {

LoadedPlan::LoadedPlan(std::shared_ptr<const compiler::Compilation> compiled, gl::Device& device, Settings settings)
    : compilation_(std::move(compiled)),
      settings_(std::move(settings)),
      player_({compilation_, &compilation_->plan}, compilation_->contents, device, settings_),
      loaded_arguments_(compilation_->sized_inputs.size()) {
  for (std::size_t i = 0; i < compilation_->plan.inputs.size(); ++i) entrances_.emplace_back(player_, i, settings_);
}

std::unique_ptr<LoadedPlan> LoadedPlan::trial(std::shared_ptr<const compiler::Compilation> compiled,
                                              gl::Device& device) {
  Settings quiet;
  quiet.hints = compiled->settings().hints;
  auto loaded = std::make_unique<LoadedPlan>(std::move(compiled), device, quiet);
  loaded->player().finish_building();
  return loaded;
}

void LoadedPlan::load_sized_inputs() {
  const std::size_t first = entrances_.size() - loaded_arguments_.size();
  const auto is_same = [&](Index loaded, const Number& number) { return loaded == player_.numbers()[number]; };
  for (std::size_t i = 0; i < loaded_arguments_.size(); ++i) {
    const auto& [arguments, constant] = compilation_->sized_inputs[i];
    std::optional<Shape>& loaded = loaded_arguments_[i];
    if (loaded && std::equal(loaded->begin(), loaded->end(), arguments.begin(), is_same)) continue;
    const Shape wanted = player_.numbers()[arguments];
    entrances_[first + i].upload(constant->compute(wanted));
    loaded = wanted;
  }
}

void LoadedPlan::load(const std::vector<Tensor>& inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i) entrances_[i].upload(inputs[i]);
  load_sized_inputs();
}

std::vector<Tensor> LoadedPlan::read_outputs() const {
  std::vector<Tensor> outputs;
  for (std::size_t i = 0; i < player_.plan().outputs.size(); ++i) {
    outputs.push_back(player::on_host({.held = player_.held(player_.output(i))}));
  }
  return outputs;
}

}  // namespace texelnet::runtime
