#pragma once

#include <span>
#include <string_view>

#include "formats/tflite/node.hpp"

namespace texelnet::tflite {

// How one operator becomes layers. A rule sees quantised tensors as real numbers, and the importer rounds its results.
struct Rule {
  enum Kind {
    computes,
    picks,      // Its results are integers of its inputs, so they need no rounding.
    rescales,   // Its results are numbers of its inputs, so they need no rounding if all have the same steps.
    reads_raw,  // It takes and gives the integers themselves.
  };

  const char* op;
  void (*import)(Node& node, const char* layer);
  const char* layer = nullptr;  // For a function that serves several operators.
  Kind kind = computes;
};

using Rules = std::span<const Rule>;

// Each is in the file of its name.
Rules pointwise_rules();
Rules product_rules();
Rules picture_rules();
Rules reduction_rules();
Rules shape_rules();
Rules slice_rules();
Rules indexing_rules();
Rules recurrent_rules();
Rules spectrum_rules();
Rules random_rules();
Rules mediapipe_rules();
Rules detection_rules();

std::vector<Rule> all_rules();

// Runs a rule whose operator takes complex numbers. It throws unless that can treat their two parts alike.
void apply_to_complex_numbers(const Rule& rule, Node& node);

// Null if the operator has none.
const Rule* find_rule(std::string_view op);

}  // namespace texelnet::tflite
