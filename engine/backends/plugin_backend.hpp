#pragma once

#include "backends/backend.hpp"
#include "texelnet/plugin.h"

namespace texelnet::backends {

// A backend behind the C interface.
class PluginBackend : public Backend {
 public:
  // Throws if the table is of another major version, or is incomplete.
  explicit PluginBackend(const texelnet_plugin* table);

  std::optional<std::string> refusal(const graph::Graph& graph, const Settings& settings) override;
  std::unique_ptr<Compiled> compile(const graph::Graph& graph, const Settings& settings) override;

 private:
  texelnet_plugin table_ = {};  // The fields that an older plugin lacks are null.
};

}  // namespace texelnet::backends
