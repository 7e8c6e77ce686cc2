#include <algorithm>
#include <utility>

#include "layers/registry.hpp"
#include "layers/resize_taps.hpp"
#include "shaders.hpp"

namespace texelnet::layers {
namespace {

// Adds the axis to `map` if it only repeats or skips inputs at a regular rate.
bool add_if_regular(const ResizedAxis& resized, Index input, glsl::IndexMap& map) {
  if (resized.taps != 1) return false;
  const glsl::Digit digit{resized.axis, resized.axis, std::max<Index>(input / resized.output, 1),
                          std::max<Index>(resized.output / input, 1)};
  for (Index at = 0; at < resized.output; ++at) {
    if (resized.positions[at] != resized.positions[0] + at / digit.divisor * digit.step) return false;
  }
  map.digits[resized.axis] = digit;
  map.offsets[resized.axis] = resized.positions[0];
  return true;
}

// One row for each two taps of each output: a position, its weight, the next position and its weight.
glsl::Table tap_table(const ResizedAxis& resized) {
  const Index taps = std::min<Index>(resized.taps, 2);
  return {std::ssize(resized.positions) / taps, 1, Storage::single, [=](Index row, float* values) {
            for (Index tap = 0; tap < taps; ++tap) {
              values[2 * tap] = static_cast<float>(resized.positions[row * taps + tap]);
              values[2 * tap + 1] = resized.weights[row * taps + tap];
            }
          }};
}

// Resizes one axis or two in one pass.
Term* resample(glsl::Terms& terms, Term* source, const std::vector<ResizedAxis>& axes) {
  Shape shape = source->shape;
  bool by_slice = true;
  for (const ResizedAxis& resized : axes) {
    shape[resized.axis] = resized.output;
    by_slice = by_slice && resized.axis != glsl::channel_axis(shape);
  }
  const auto write = [=](glsl::Shader& shader, const glsl::Variant& /*variant*/) {
    const glsl::Form form = by_slice ? glsl::Form::slice : glsl::Form::element;
    std::vector<std::string> tables;
    Integers numbers;
    Integers taps;
    for (const ResizedAxis& resized : axes) {
      tables.push_back(shader.table(tap_table(resized)));
      numbers.push_back(resized.axis);
      taps.push_back(resized.taps);
    }
    shader.add(shaders::resize, {{"Type", glsl::type_of(form)},
                                 {"compute", by_slice ? "compute_slice" : "compute_element"},
                                 {"fetch", shader.fetch(0, form)},
                                 {"rank", shape.size()},
                                 {"position", glsl::axis_positions(shape)},
                                 {"arguments", glsl::grid_arguments(source->shape)},
                                 {"axes", axes.size()},
                                 {"axis", numbers},
                                 {"taps", taps},
                                 {"table", tables}});
  };
  Term* result = terms.kernel({write}, shape, {source});
  result->wide = source->wide;
  return result;
}

class ResizeOperator : public GpuOperator {
 public:
  Signature signature() const override { return {.max_inputs = 4, .constant_inputs = {1, 2, 3}}; }
  void check(const graph::Attributes& attributes) const override { check_resize_attributes(attributes); }
  std::vector<Operand> infer(const Call& call) const override { return {{resized_shape(call), call.type()}}; }

  std::vector<Term*> lower(const Lowering& lowering) const override {
    glsl::Terms& terms = lowering.terms;
    const std::vector<ResizedAxis> axes = resized_axes(lowering.call);
    Term* term = lowering.input(0);

    Shape shape = term->shape;
    glsl::IndexMap map = glsl::IndexMap::identity(rank_of(shape));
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
      term = terms.pointwise("safe_select(bvec4($a), $b, $c)", {terms.constant({along, resized.outside}),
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
