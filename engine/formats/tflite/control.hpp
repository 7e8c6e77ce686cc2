#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "formats/tflite/node.hpp"

// The operators that call other graphs of the file.
namespace texelnet::tflite {

struct Graphs {
  const ModelFile& file;

  // Adds the layers of the graph with this number, and gives its outputs.
  std::function<std::vector<Arranged>(Index graph, const std::vector<Arranged>& inputs)> add;
};

using ControlRule = void (*)(Node& node, const Graphs& graphs);

// Null for any other operator.
ControlRule find_control_rule(std::string_view op);

}  // namespace texelnet::tflite
