#include "formats/tflite/rules.hpp"

#include <algorithm>

namespace texelnet::tflite {

std::vector<Rule> all_rules() {
  std::vector<Rule> rules;
  for (const auto family :
       {pointwise_rules, product_rules, picture_rules, reduction_rules, shape_rules, slice_rules, indexing_rules,
        recurrent_rules, spectrum_rules, random_rules, mediapipe_rules, detection_rules}) {
    for (const Rule& rule : family()) rules.push_back(rule);
  }
  return rules;
}

const Rule* find_rule(std::string_view op) {
  static const std::vector<Rule> rules = all_rules();
  const auto found = std::find_if(rules.begin(), rules.end(), [&](const Rule& rule) { return rule.op == op; });
  return found == rules.end() ? nullptr : &*found;
}

}  // namespace texelnet::tflite
