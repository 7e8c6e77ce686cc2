#pragma once

#include <set>
#include <string>
#include <string_view>

#include "core/json_writer.hpp"

namespace texelnet {

// What a network keeps in 32 bits although its precision is fp16. docs/precision.md has the format of its JSON.
struct PrecisionChoice {
  // Throws if `json` is not a choice.
  static PrecisionChoice parse(std::string_view json);

  Json to_json() const;

  // Earlier files number the values inside an ONNX model's branches and functions, which now have names. The numbers
  // cannot be told apart any more, so each stands for all such values among the network's `names`.
  void migrate_numbered_values(const std::set<std::string>& names);
  bool empty() const { return tensors.empty() && weights.empty(); }

  // Names are held as printable() gives them, so that JSON can carry any.
  std::set<std::string> tensors;
  std::set<std::string> weights;  // By the tensor that their layer computes.
};

}  // namespace texelnet
