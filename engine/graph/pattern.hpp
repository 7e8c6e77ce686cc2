#pragma once

#include <optional>

#include "graph/graph.hpp"

namespace texelnet::graph {

// A value of a resolved graph, from which a rewrite looks back through the layers that compute it. Looking for what is
// not there gives an empty one, in which nothing is found either. Casts between real types are seen through.
class Pattern {
 public:
  Pattern() = default;
  Pattern(const Graph& graph, const std::vector<int>& makers, int value);

  explicit operator bool() const { return graph_ != nullptr; }
  bool operator==(const Pattern& other) const { return *this && id == other.id; }

  // The node that computes it, or null.
  const Node* node() const;

  // Itself, if a built-in layer of this name computes it.
  Pattern as(const char* op) const;

  // An input of its node.
  Pattern operator[](int input) const;

  // For a node with two inputs in any order. The first gives the one that `op` computes, and the second the other.
  Pattern either(const char* op) const;
  Pattern beside(const Pattern& one) const;

  const Operand& operand() const;
  const Sizes& sizes() const { return operand().sizes; }

  // Set if it is a constant with one element.
  std::optional<float> number() const;

  // Whether its node's attribute "axis", or this fallback, names the last axis.
  bool runs_along_rows(Index fallback) const;

  int id = no_value;

 private:
  const Graph* graph_ = nullptr;
  const std::vector<int>* makers_ = nullptr;
};

// Makes a node the built-in layer `op`. It keeps its names and its outputs.
void replace(Node& node, const char* op, std::vector<int> inputs, Attributes attributes = {});

}  // namespace texelnet::graph
