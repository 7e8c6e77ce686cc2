#include "formats/tflite/variables.hpp"

#include "core/text.hpp"
#include "graph/own_states.hpp"

namespace texelnet::tflite {

using graph::Access;

void Variables::start(const std::string& name, const Tensor& initial) {
  Tensor& own = variables_[name].initial;
  if (!own) own = initial;
}

importing::Symbol Variables::read(const std::string& name) {
  Variable& variable = variables_[name];
  if (variable.current) return variable.current;
  require_support(static_cast<bool>(variable.initial), "nothing gives the variable \"", name,
                  "\" a constant to start with");
  graph::Graph& graph = Access::edit(network_);
  variable.state = add_own_state(graph, name, variable.initial);
  return variable.current = {.value = Access::value(network_, graph.own_states.back().value)};
}

void Variables::assign(const std::string& name, const importing::Symbol& value) {
  Variable& variable = variables_[name];
  variable.current = value;
  if (!variable.state) return;
  const int next = Access::id(value.constant ? network_.constant(value.constant) : value.value);
  Access::edit(network_).own_states[*variable.state].next = next;
}

}  // namespace texelnet::tflite
