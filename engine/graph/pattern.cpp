#include "graph/pattern.hpp"

#include "core/data_type.hpp"
#include "core/elements.hpp"

namespace texelnet::graph {

Pattern::Pattern(const Graph& graph, const std::vector<int>& makers, int value)
    : id(value), graph_(value == no_value ? nullptr : &graph), makers_(&makers) {
  while (as("Cast") && is_floating(operand().type) && is_floating(graph.values[node()->inputs[0]].type))
    id = node()->inputs[0];
}

const Node* Pattern::node() const {
  return *this && id < std::ssize(*makers_) && (*makers_)[id] >= 0 ? &graph_->nodes[(*makers_)[id]] : nullptr;
}

Pattern Pattern::as(const char* op) const {
  const Node* maker = node();
  const bool is_it = maker != nullptr && maker->op == op && maker->definition == Access::data(Layer(op)).definition;
  return is_it && maker->outputs[0] == id ? *this : Pattern();
}

Pattern Pattern::operator[](int input) const {
  const Node* maker = node();
  return maker != nullptr && input < std::ssize(maker->inputs) ? Pattern(*graph_, *makers_, maker->inputs[input])
                                                               : Pattern();
}

Pattern Pattern::either(const char* op) const { return (*this)[0].as(op) ? (*this)[0] : (*this)[1].as(op); }

Pattern Pattern::beside(const Pattern& one) const {
  return one == (*this)[0] ? (*this)[1] : one == (*this)[1] ? (*this)[0] : Pattern();
}

const Operand& Pattern::operand() const {
  static const Operand nothing;
  return *this ? graph_->values[id] : nothing;
}

std::optional<float> Pattern::number() const {
  return operand().value.size() == 1 ? std::optional(FloatReader(operand().value)[0]) : std::nullopt;
}

bool Pattern::runs_along_rows(Index fallback) const {
  if (node() == nullptr) return false;
  const Index axis = node()->attributes.integer("axis", fallback);
  return axis == -1 || axis == rank_of(sizes()) - 1;
}

void replace(Node& node, const char* op, std::vector<int> inputs, Attributes attributes) {
  node.op = op;
  node.definition = Access::data(Layer(op)).definition;
  node.inputs = std::move(inputs);
  node.attributes = std::move(attributes);
}

}  // namespace texelnet::graph
