#pragma once

#include "backends/backend.hpp"

namespace texelnet::backends {

// Runs each layer's plain CPU reference: slowly, but anywhere.
class ReferenceBackend : public Backend {
 public:
  ReferenceBackend() : Backend("reference") {}
  std::optional<std::string> refusal(const graph::Graph& graph, const Settings& settings) override;
  std::unique_ptr<Compiled> compile(const graph::Graph& graph, const Settings& settings) override;
};

}  // namespace texelnet::backends
