#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/settings.hpp"
#include "graph/graph.hpp"

namespace texelnet::backends {

// A graph that a backend has made ready.
class Compiled {
 public:
  Compiled() = default;
  Compiled(const Compiled&) = delete;
  Compiled& operator=(const Compiled&) = delete;
  virtual ~Compiled() = default;

  // The inputs have the graph's shapes and types, and so do the outputs. Any thread may call it.
  virtual std::vector<Tensor> run(const std::vector<Tensor>& inputs) = 0;
};

// Something that runs layers. Its graphs have every size known.
class Backend {
 public:
  explicit Backend(std::string called) : name(std::move(called)) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  // Why it cannot run the one layer of `graph`, or nothing if it can.
  virtual std::optional<std::string> refusal(const graph::Graph& graph, const Settings& settings) = 0;

  virtual std::unique_ptr<Compiled> compile(const graph::Graph& graph, const Settings& settings) = 0;

  const std::string name;
};

}  // namespace texelnet::backends
