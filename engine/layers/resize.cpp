#include <algorithm>
#include <utility>

#include "layers/registry.hpp"
#include "layers/resize_taps.hpp"
#include "shaders.hpp"

namespace texelnet::layers {
namespace {

// Adds the axis to `map` if it only repeats or skips inputs at a regular rate.
bool add_if_regular(const ResizedAxis& resized, Index input, ir::IndexMap& map) {
  if (resized.taps != 1) return false;
  const ir::Digit digit{resized.axis, resized.axis, std::max<Index>(input / resized.output, 1),
                        std::max<Index>(resized.output / input, 1)};
  for (Index at = 0; at < resized.output; ++at) {
    if (resized.positions[at] != resized.positions[0] + at / digit.divisor * digit.step) return false;
  }
  map.digits[resized.axis] = digit;
  map.offsets[resized.axis] = resized.positions[0];
  return true;
}

// A vec4 for each pair of taps of each output: a position, its weight, the next position and its weight.
ir::Table tap_table(const ResizedAxis& resized) {
  const Index floats_per_tap = resized.taps == 1 ? 4 : 2;
  const Index taps = std::ssize(resized.positions);
  return {1, 1, taps * floats_per_tap / 4, Storage::single, [=](Index /*sheet*/, Index /*row*/, float* values) {
            for (Index tap = 0; tap < taps; ++tap) {
              values[tap * floats_per_tap] = static_cast<float>(resized.positions[tap]);
              values[tap * floats_per_tap + 1] = resized.weights[tap];
            }
          }};
}

// A corner is one way to take a tap from the pair of each axis.
ir::Bindings corner_bindings(const std::vector<ResizedAxis>& axes) {
  std::vector<std::string> positions{""};
  std::vector<std::string> weights{"1.0"};
  for (const ResizedAxis& resized : axes) {
    const std::vector<std::string> earlier_positions = std::exchange(positions, {});
    const std::vector<std::string> earlier_weights = std::exchange(weights, {});
    for (Index tap = 0; tap < std::min<Index>(resized.taps, 2); ++tap) {
      for (std::size_t i = 0; i < earlier_positions.size(); ++i) {
        const Index axis = resized.axis;
        positions.push_back(text(earlier_positions[i], "at", axis, " = int(taps", axis, "[", 2 * tap, "]); "));
        weights.push_back(text(earlier_weights[i], " * taps", axis, "[", 2 * tap + 1, "]"));
      }
    }
  }
  return {{"corners", positions.size()}, {"go_to", positions}, {"weight", weights}};
}

// A cubic filter overshoots, so this can be over 1.
double largest_gain(const ResizedAxis& resized) {
  std::vector<double> gains(resized.output, 0);
  for (Index i = 0; i < std::ssize(resized.weights); ++i) gains[i / resized.taps] += std::abs(resized.weights[i]);
  return std::max(1.0, *std::max_element(gains.begin(), gains.end()));
}

// Resizes one axis or two in one pass.
const Term* resample(ir::Terms& terms, const Term* source, const std::vector<ResizedAxis>& axes) {
  Shape shape = source->shape;
  bool by_slice = true;
  for (const ResizedAxis& resized : axes) {
    shape[resized.axis] = resized.output;
    by_slice = by_slice && resized.axis != ir::channel_axis(shape);
  }
  const auto write = [=](ir::Accessors& accessors, const ir::Variant& /*variant*/) {
    const ir::Form form = by_slice ? ir::Form::slice : ir::Form::element;
    accessors.share_across_sizes();
    std::vector<ir::Addressing> tables;
    Integers numbers;
    Integers pairs;
    std::vector<double> turns;
    for (const ResizedAxis& resized : axes) {
      tables.push_back(accessors.table(tap_table(resized)));
      numbers.push_back(resized.axis);
      pairs.push_back(ceil_div(resized.taps, 2));
      if (pairs.back() > 1) turns.push_back(static_cast<double>(element_count(pairs)));
    }
    ir::Bindings bindings = corner_bindings(axes);
    bindings.merge(ir::bindings_of("table", tables));
    bindings.insert({{"Value", ir::type_of(form)},
                     {"compute", by_slice ? "tn_compute_slice" : "tn_compute_element"},
                     {"fetch", accessors.fetch(0, form)},
                     {"rank", shape.size()},
                     {"position", ir::axis_positions(shape)},
                     {"arguments", ir::grid_arguments(source->shape)},
                     {"axes", axes.size()},
                     {"axis", numbers},
                     {"pairs", pairs}});
    return KernelCode{by_slice ? KernelCode::Computes::slice : KernelCode::Computes::element, shaders::resize, bindings,
                      turns};
  };
  const auto takes_one = [](const ResizedAxis& resized) { return resized.taps == 1; };
  const ir::Kernel kernel{.write = write, .only_picks = std::all_of(axes.begin(), axes.end(), takes_one)};
  const Term* result = terms.with_rule(PrecisionRule::as_first_operand, terms.kernel(kernel, shape, {source}));
  if (kernel.only_picks) return result;
  double size = source->bounds.largest_size();
  for (const ResizedAxis& resized : axes) size *= largest_gain(resized);
  return terms.with_bounds({{-size, size}}, result);
}

class ResizeOperator : public GpuOperator {
 public:
  Signature signature() const override { return {.max_inputs = 4, .constant_inputs = {1, 2, 3}}; }
  void check(const graph::Attributes& attributes) const override { check_resize_attributes(attributes); }
  std::vector<Operand> infer(const Call& call) const override { return {{resized_shape(call), call.type()}}; }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    ir::Terms& terms = lowering.terms;
    const std::vector<ResizedAxis> axes = resized_axes(lowering.call);
    const Term* term = lowering.input(0);

    Shape shape = term->shape;
    ir::IndexMap map = ir::IndexMap::identity(rank_of(shape));
    std::vector<std::vector<ResizedAxis>> passes;
    for (const ResizedAxis& resized : axes) {
      if (add_if_regular(resized, shape[resized.axis], map)) {
        shape[resized.axis] = resized.output;
      } else if (!passes.empty() && passes.back().size() == 1 && passes.back()[0].taps * resized.taps <= 4) {
        passes.back().push_back(resized);
      } else {
        passes.push_back({resized});
      }
    }
    if (shape != term->shape) term = terms.remap(term, shape, map);
    for (const std::vector<ResizedAxis>& pass : passes) term = resample(terms, term, pass);

    for (const ResizedAxis& resized : axes) {
      if (std::count(resized.outside.begin(), resized.outside.end(), 1.0F) == 0) continue;
      Shape along(shape.size(), 1);
      along[resized.axis] = resized.output;
      term = terms.pointwise("tn_select(bvec4($a), $b, $c)", {terms.constant({along, resized.outside}),
                                                              terms.scalar(extrapolation(lowering.call)), term});
    }
    return {term};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    std::vector<double> values = doubles_of(call.value());
    Shape shape = call.shape();
    for (const ResizedAxis& resized : resized_axes(call)) {
      const Index input = std::exchange(shape[resized.axis], resized.output);
      const Index inner = element_count(shape, resized.axis + 1, rank_of(shape));
      std::vector<double> next(element_count(shape));
      for (Index i = 0; i < std::ssize(next); ++i) {
        const Index at = i / inner % resized.output;
        for (Index tap = at * resized.taps; tap < (at + 1) * resized.taps; ++tap) {
          const Index from = (i / inner / resized.output * input + resized.positions[tap]) * inner + i % inner;
          next[i] += resized.weights[tap] * values[from];
        }
        if (resized.outside[at] != 0) next[i] = extrapolation(call);
      }
      values = std::move(next);
    }
    return {tensor_like(outputs[0], values)};
  }

 private:
  static float extrapolation(const Call& call) { return call.attributes.real("extrapolation_value", 0); }
};

}  // namespace

void add_resize(Registry& registry) { registry["Resize"] = std::make_shared<ResizeOperator>(); }

}  // namespace texelnet::layers
