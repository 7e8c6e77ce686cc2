#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backends/drawing_report.hpp"
#include "core/settings.hpp"
#include "graph/graph.hpp"

namespace texelnet::backends {

// One frame of a graph, as the CPU references computed it.
struct ReferenceFrame {
  const graph::Graph& graph;
  std::vector<Tensor> inputs;
  std::vector<Tensor> values;  // One for each of the graph's.
  Precision precision;
  std::string backend;  // The one that is being checked.
};

// A graph that a backend has made ready. Any thread may call it. Only run() has to be implemented.
class Compiled {
 public:
  Compiled() = default;
  Compiled(const Compiled&) = delete;
  Compiled& operator=(const Compiled&) = delete;
  virtual ~Compiled() = default;

  // The inputs have the graph's shapes and types, and so do the outputs.
  virtual std::vector<Tensor> run(const std::vector<Tensor>& inputs) = 0;

  // A backend may go on building after compile(). The first waits for that, and the second does not.
  virtual void finish_building() {}
  virtual bool ready() { return true; }

  // Names the first thing that departs from the reference. By default, only the outputs can be seen.
  virtual std::optional<std::string> verify(const ReferenceFrame& reference);

  // Adds its passes, if it draws.
  virtual void add_to(DrawingReport& /*report*/) const {}
};

// Something that runs layers. Its graphs are resolved, and only the gl backend gets open sizes.
class Backend {
 public:
  explicit Backend(std::string called) : name(std::move(called)) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  // Why it cannot run the one layer of `graph`, or nothing if it can.
  virtual std::optional<std::string> refusal(const graph::Graph& graph, const Settings& settings) = 0;

  // The settings' progress must have reached 1 when the result is built.
  virtual std::unique_ptr<Compiled> compile(const graph::Graph& graph, const Settings& settings) = 0;

  const std::string name;
};

}  // namespace texelnet::backends
