#include "formats/importing/random.hpp"

#include "formats/tflite/rules.hpp"

namespace texelnet::tflite {
namespace {

void import_random(Node& node, const char* /*layer*/) {
  enum { first_seed, second_seed };
  const Index first = node.op.options.long_integer(first_seed) & 0xffffff;
  const Index second = node.op.options.long_integer(second_seed) & 0xffffff;
  importing::Chance chance(node.builder,
                           first == 0 && second == 0 ? std::nullopt : std::optional(first * 65599 + second));
  if (node.is("MULTINOMIAL"))
    return node.give_plain(node.as_result_type(chance.classes(node.plain(0), node.plain(1))), 2);
  node.give_plain(node.is("RANDOM_UNIFORM") ? chance.fractions(node.plain(0)) : chance.normal(node.plain(0)),
                  node.length(0));
}

}  // namespace

Rules random_rules() {
  static constexpr Rule rules[]{
      {"RANDOM_UNIFORM", import_random},
      {"RANDOM_STANDARD_NORMAL", import_random},
      {"MULTINOMIAL", import_random},
  };
  return rules;
}

}  // namespace texelnet::tflite
