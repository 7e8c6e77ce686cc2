#include "compiler/program_list.hpp"

#include <algorithm>

#include "compiler/pruning.hpp"
#include "compiler/template.hpp"
#include "shaders.hpp"

namespace texelnet::compiler {
namespace {

std::string choice_among(const std::vector<SharedActivation>& activations) {
  std::string glsl;
  std::vector<std::string> results;
  for (const SharedActivation& activation : activations) {
    const std::string name = text(SharedActivation::own_name, results.size());
    glsl += replaced(activation.definition, SharedActivation::own_name, name);
    results.push_back(activation.definition.empty() ? "given" : name + "(given, n, c, y, x, offset)");
  }
  return glsl + expand(shaders::activation_choice, {{"Value", activations[0].type},
                                                    {"name", SharedActivation::name},
                                                    {"selector", activations[0].selector},
                                                    {"last", results.size() - 1},
                                                    {"result", results}});
}

}  // namespace

ProgramList::Use ProgramList::add(plan::Shaders shaders, const SharedActivation& activation, bool is_users) {
  const std::string own = activation.takes_company ? "" : "\n" + activation.definition;
  const auto [known, is_new] = numbers_.try_emplace(shaders.vertex + shaders.fragment + own, entries_.size());
  if (is_new) entries_.push_back({std::move(shaders), is_users});
  if (activation.prototype.empty()) return {known->second, 0};

  std::vector<SharedActivation>& all = entries_[known->second].activations;
  auto same =
      std::find_if(all.begin(), all.end(), [&](const auto& each) { return each.definition == activation.definition; });
  if (same == all.end()) same = all.insert(same, activation);
  return {known->second, static_cast<int>(same - all.begin())};
}

std::vector<plan::Shaders> ProgramList::finished() const {
  std::vector<plan::Shaders> programs;
  for (const auto& [shaders, is_users, activations] : entries_) {
    std::string& fragment = programs.emplace_back(shaders).fragment;
    if (!activations.empty()) fragment = replaced(fragment, activations[0].prototype, choice_among(activations));
    if (!is_users) fragment = without_unused_functions(fragment);
  }
  return programs;
}

}  // namespace texelnet::compiler
