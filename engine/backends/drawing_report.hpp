#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/json_writer.hpp"
#include "core/shape.hpp"

namespace texelnet::backends {

// What an engine's partitions draw, added up. docs/options.md says what each field means.
struct DrawingReport {
  std::string renderer;
  std::vector<Json> passes;
  std::vector<std::string> checks;
  std::set<std::string> programs;
  Index draws = 0;
  Index blended_draws = 0;
  Index textures = 0;
  Index texture_bytes = 0;
  Index tensor_bytes = 0;
  Index peak_live_bytes = 0;
  Index input_bytes = 0;
  Index constant_bytes = 0;
  Index shared_bytes = 0;
  Index flops = 0;
  Index fragments = 0;
};

}  // namespace texelnet::backends
