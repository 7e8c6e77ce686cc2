// RFFT2D, and the operators of complex numbers.

#include "core/text.hpp"
#include "formats/tflite/quantised.hpp"
#include "formats/tflite/rules.hpp"
#include "texelnet/layers.hpp"

namespace texelnet::tflite {
namespace {

void import_real_transform(Node& node, const char* layer) {
  const Integers lengths = node.integers(1);
  const int rank = node.input(0).rank();
  require(lengths.size() == 2 && rank >= 2, "it needs two lengths, and an input with two axes or more");
  const Symbol signal = node.apply("Unsqueeze", node.plain(0), list_of({-1}));
  const Symbol rows = node.apply(layer_with(layer, "onesided", 1), signal, list_of({lengths[1]}));
  const Symbol both = lengths[0] == 1 ? node.slice(rows, list_of({0}), list_of({1}), {-3})
                                      : node.apply(layer, rows, list_of({lengths[0]}), list_of({-3}));
  const auto part = [&](Index which) { return node.apply(Gather(-1), both, {Tensor::from_integers({}, {which})}); };
  node.results.push_back({part(0), file_order(rank), part(1)});
}

void import_complex_part(Node& node, const char* /*layer*/) {
  const auto& [real, order, imaginary] = node.input(0);
  require(static_cast<bool>(imaginary), "its input must be complex");
  if (!node.is("COMPLEX_ABS")) return node.give(node.is("REAL") ? real : imaginary, order);
  node.give(
      node.apply("Sqrt", node.apply("Add", node.apply("Mul", real, real), node.apply("Mul", imaginary, imaginary))),
      order);
}

enum class Half { real, imaginary };

// The results of the same operator on one half of its first input, and on one half of the others.
std::vector<Arranged> on_halves(const Rule& rule, Node node, Half of_first, Half of_others) {
  for (Arranged& input : node.inputs) {
    const Symbol imaginary = std::exchange(input.imaginary, {});
    if (imaginary && (&input == node.inputs.data() ? of_first : of_others) == Half::imaginary) input.symbol = imaginary;
  }
  apply_to_real_numbers(rule, node);
  return node.results;
}

}  // namespace

void apply_to_complex_numbers(const Rule& rule, Node& node) {
  if (rule.import == import_complex_part) return apply_to_real_numbers(rule, node);
  const bool only_moves = (rule.kind == Rule::picks || node.is("CONCATENATION")) && !node.is("MAX_POOL_2D");
  require_support(
      (only_moves || node.is("ADD") || node.is("SUB") || node.is("MUL")) && node.declared_outputs[0].is_complex,
      "it does not support complex numbers");
  std::vector<Arranged> results = on_halves(rule, node, Half::real, Half::real);
  const std::vector<Arranged> of_imaginary = on_halves(rule, node, Half::imaginary, Half::imaginary);
  for (std::size_t i = 0; i < results.size(); ++i) results[i].imaginary = of_imaginary[i].symbol;
  if (node.is("MUL")) {
    Arranged& product = results[0];
    product.symbol = node.apply("Sub", product.symbol, product.imaginary);
    product.imaginary = node.apply("Add", on_halves(rule, node, Half::real, Half::imaginary)[0].symbol,
                                   on_halves(rule, node, Half::imaginary, Half::real)[0].symbol);
  }
  node.results = std::move(results);
}

Rules spectrum_rules() {
  static constexpr Rule rules[]{
      {"RFFT2D", import_real_transform, "DFT"},
      {"REAL", import_complex_part},
      {"IMAG", import_complex_part},
      {"COMPLEX_ABS", import_complex_part},
  };
  return rules;
}

}  // namespace texelnet::tflite
