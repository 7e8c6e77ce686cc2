#include "execution/build.hpp"

#include <chrono>
#include <set>

#include "core/log.hpp"
#include "core/size_trace.hpp"

namespace texelnet::execution {
namespace {

std::set<int> values_after_head(const graph::Division& division) {
  std::set<int> ids(division.host.reads.begin(), division.host.reads.end());
  ids.insert(division.outputs.begin(), division.outputs.end());
  if (division.loop) ids.insert(division.loop->inputs.begin(), division.loop->inputs.end());
  if (!division.rest) return ids;
  for (const graph::Port& port : division.rest->inputs) ids.insert(port.value);
  return ids;
}

}  // namespace

Build::Build(graph::Graph graph, std::span<const Given> inputs, FrameSizes sizes, const Settings& settings,
             std::shared_ptr<SizeHistory> history)
    : sizing(graph, inputs, settings, std::move(history)),
      division(graph, sizes.whereabouts),
      first_sizes_(std::move(sizes)) {
  const std::set<int> later = values_after_head(division);
  for (const graph::Port& port : graph.inputs) outlasts_head_.push_back(later.count(port.value) != 0);
}

void Build::compile(Workshop& workshop, const Settings& settings) {
  if (!division.head.outputs.empty()) head.emplace(division.head, workshop, settings);
  for (const auto& [value, operand] : division.known) {
    if (!operand.value) known_numbers_.push_back({known_.size(), operand.numbers.numbers()});
    known_.push_back(operand.value
                         ? operand.value
                         : Tensor::from_integers(operand.shape(), operand.numbers.usual()).cast(operand.type));
  }
  formulas_ = division.head.trace->formulas();
  variables_ = first_sizes_.variables;
}

// Where an input lies matters only if the network is cut before something that reads it.
bool Build::suits(const FrameSizes& sizes) const {
  for (std::size_t i = 0; i < outlasts_head_.size() && is_cut(); ++i) {
    if (outlasts_head_[i] && sizes.whereabouts[i] != first_sizes_.whereabouts[i]) return false;
  }
  return sizes.kinds == first_sizes_.kinds;
}

bool Build::holds_for(const FrameSizes& sizes) const { return suits(sizes) && formulas_.evaluate(sizes.variables); }

std::string Build::why_not_for(const FrameSizes& sizes) const {
  if (!suits(sizes)) return "the inputs are of another kind";
  const Formulas::Condition* broken = formulas_.broken_by(sizes.variables);
  if (broken == nullptr) return "a size of 1 gets a plan of its own";
  return broken->layer.empty() ? "there is no room for these sizes"
                               : broken->layer + " needs another plan at these sizes";
}

bool Build::bind(const FrameSizes& sizes) {
  if (!suits(sizes)) return false;
  if (sizes.variables == variables_) return true;
  const auto start = std::chrono::steady_clock::now();
  const std::optional<Numbers> numbers = formulas_.evaluate(sizes.variables);
  if (!numbers) return false;

  if (head) head->bind(*numbers);
  for (const auto& [position, elements] : known_numbers_) {
    Tensor& tensor = known_[position];
    tensor = Tensor::from_integers(tensor.shape(), (*numbers)[elements]).cast(tensor.type());
  }
  variables_ = sizes.variables;
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  write_log(LogTag::execution, "binding new sizes took ", time.count(), " ms");
  return true;
}

}  // namespace texelnet::execution
