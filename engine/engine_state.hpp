#pragma once

#include <memory>
#include <optional>

#include "runtime/executor.hpp"
#include "texelnet/engine.hpp"

namespace texelnet {

struct Engine::State {
  State(graph::Graph resolved, std::shared_ptr<gl::Device> device, const Settings& settings);
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  graph::Graph graph;
  std::shared_ptr<gl::Device> device;
  runtime::Plan plan;
  std::optional<runtime::Executor> executor;
};

}  // namespace texelnet
