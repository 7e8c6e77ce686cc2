#include "runtime/verify.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/half.hpp"
#include "core/text.hpp"

namespace texelnet::runtime {
namespace {

// Relative L2 errors. Rounding piles up through a network, so these are well above what one layer adds.
constexpr double half_tolerance = 5e-2;
constexpr double single_tolerance = 1e-3;

float largest_finite(const Tensor& tensor) {
  const Tensor floats = tensor.cast(DataType::float32);
  float largest = 0;
  for (float value : floats.floats()) largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  return largest;
}

double relative_error(const Tensor& actual, const Tensor& expected) {
  const Tensor floats = expected.cast(DataType::float32);
  const std::span<const float> wanted = floats.floats();
  const std::span<const float> got = actual.floats();
  double error = 0;
  double size = 1e-12 * static_cast<double>(wanted.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (!std::isfinite(wanted[i])) continue;
    error += std::pow(double{got[i]} - wanted[i], 2);
    size += std::pow(wanted[i], 2);
  }
  return std::sqrt(error / size);
}

std::string overflow_message(const std::string& label, float largest) {
  return text(label, " overflows fp16: it reaches ", largest, ", and fp16 ends at ", max_half, ". Use fp32 precision");
}

std::string pass_label(const Plan& plan, const Pass& pass) {
  const glsl::Term& source = *pass.fused.source;
  if (source.node == pass.result().node) return plan.label(source);
  return text(plan.label(source), ", fused with ", plan.label(pass.result()), ",");
}

}  // namespace

std::optional<std::string> departure(const Tensor& actual, const Tensor& expected, Precision precision) {
  const double error = relative_error(actual.cast(DataType::float32), expected);
  if (error <= (precision == Precision::fp16 ? half_tolerance : single_tolerance)) return std::nullopt;
  return text("departs from the CPU reference by a relative error of ", error);
}

std::optional<std::string> verify(const Plan& plan, Executor& executor, const std::vector<Tensor>& inputs,
                                  const std::vector<Tensor>& expected) {
  const Lowered& lowered = plan.lowered;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (holds_halves(lowered.inputs[i]->layout.storage) && largest_finite(inputs[i]) > max_half) {
      return overflow_message(text("the input \"", lowered.graph.inputs[i].name, "\""), largest_finite(inputs[i]));
    }
  }
  std::map<const glsl::Term*, Tensor> expected_of;
  for (std::size_t id = 0; id < lowered.values.size(); ++id) expected_of.emplace(lowered.values[id], expected[id]);

  executor.upload(inputs);
  for (std::size_t i = 0; i < plan.passes.size(); ++i) {
    executor.draw(i, i + 1);
    const glsl::Term& result = plan.passes[i].result();
    if (result.node < 0) continue;
    // A layer's inner steps have no reference, but its output shows whether they overflow.
    const auto found = expected_of.find(&result);
    const Tensor& wanted =
        found != expected_of.end() ? found->second : expected[lowered.graph.nodes[result.node].outputs[0]];
    if (holds_halves(result.layout.storage) && largest_finite(wanted) > max_half) {
      return overflow_message(pass_label(plan, plan.passes[i]), largest_finite(wanted));
    }
    if (found == expected_of.end()) continue;
    if (const auto fault = departure(executor.read(result), wanted, plan.settings.precision)) {
      return text(pass_label(plan, plan.passes[i]), " ", *fault);
    }
  }
  return std::nullopt;
}

}  // namespace texelnet::runtime
