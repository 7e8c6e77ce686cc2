#include <algorithm>
#include <limits>

#include "layers/lowering.hpp"
#include "layers/registry.hpp"
#include "layers/window.hpp"
#include "shaders.hpp"

namespace texelnet::layers {
namespace {

class PoolOperator : public GpuOperator {
 public:
  explicit PoolOperator(bool averages) : averages_(averages) {}

  void check(const graph::Attributes& attributes) const override {
    Window::auto_pad(attributes);
    require(attributes.has("kernel_shape"), "the attribute kernel_shape is missing");
    require_support(attributes.integers("kernel_shape").size() <= 2, "only 1-D and 2-D windows are supported");
  }

  std::vector<Operand> infer(const Call& call) const override {
    const Window window = window_of(call);
    require_support(std::max(window.y.kernel, window.x.kernel) <= max_loop_steps, "its window is too large");
    return {{window.output_shape(call.shape(), call.shape()[1]), call.type()}};
  }

  std::vector<Term*> lower(const Lowering& lowering) const override {
    const Window window = window_of(lowering.call);
    const bool counts_padding = lowering.call.attributes.flag("count_include_pad");
    // One axis at a time takes a second pass, but far fewer fetches for a large window.
    const Index separately = window.x.kernel * window.y.stride + window.y.kernel;
    if (window.taps() <= 2 * separately && window.taps() <= max_loop_steps) {
      return {pool(lowering.terms, lowering.input(0), window, counts_padding)};
    }
    Term* rows = pool(lowering.terms, lowering.input(0), {{window.y.input, window.y.input}, window.x}, counts_padding);
    return {pool(lowering.terms, rows, {window.y, {window.x.output, window.x.output}}, counts_padding)};
  }

  double steps(const Call& call, const Shape& output) const override {
    return steps_for_each(output, window_of(call).taps());
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    const Window window = window_of(call);
    const Slide& y = window.y;
    const Slide& x = window.x;
    const bool counts_padding = call.attributes.flag("count_include_pad");
    const std::vector<double> input = doubles_of(call.value());
    std::vector<double> result(element_count(outputs[0].shape));
    for (Index i = 0; i < std::ssize(result); ++i) {
      double total = averages_ ? 0 : -std::numeric_limits<double>::infinity();
      double count = 0;
      for (Index tap = 0; tap < window.taps(); ++tap) {
        const Index row = y.position(i / x.output % y.output, tap / x.kernel);
        const Index column = x.position(i % x.output, tap % x.kernel);
        const bool inside = row >= 0 && row < y.input && column >= 0 && column < x.input;
        if (counts_padding ? row < y.input + y.pad_after && column < x.input + x.pad_after : inside) ++count;
        if (!inside) continue;
        const double value = input[(i / x.output / y.output * y.input + row) * x.input + column];
        total = averages_ ? total + value : std::max(total, value);
      }
      result[i] = averages_ ? total / std::max(count, 1.0) : total;
    }
    return {tensor_like(outputs[0], result)};
  }

 private:
  static Window window_of(const Call& call) {
    return Window::sliding(call.attributes, call.shape(), call.attributes.integers("kernel_shape"));
  }

  Term* pool(glsl::Terms& terms, Term* source, const Window& window, bool counts_padding) const {
    glsl::Kernel kernel;
    kernel.rereads = window.y.kernel > window.y.stride || window.x.kernel > window.x.stride;
    kernel.variants = [=](const glsl::Situation& situation) {
      return std::vector<glsl::Variant>{{.block = {situation.can_pair && situation.reads_pairs ? 2 : 1, 1}}};
    };
    kernel.write = [=, averages = averages_](glsl::Shader& shader, const glsl::Variant& variant) {
      glsl::Bindings bindings = window.bindings(shader);
      const int slices = variant.block.slices;
      bindings.insert({{"fetch", shader.fetch(0, slices == 2 ? glsl::Form::pair : glsl::Form::slice)},
                       {"slices", slices},
                       {"averages", averages},
                       {"counts_padding", counts_padding},
                       {"end_y", window.y.input + window.y.pad_after},
                       {"end_x", window.x.input + window.x.pad_after}});
      shader.add(shaders::pool, bindings);
    };
    Term* result = terms.kernel(kernel, window.output_shape(source->shape, source->shape[1]), {source});
    result->wide = source->wide;
    return result;
  }

  bool averages_;
};

}  // namespace

void add_pools(Registry& registry) {
  registry["MaxPool"] = std::make_shared<PoolOperator>(false);
  registry["AveragePool"] = std::make_shared<PoolOperator>(true);
}

}  // namespace texelnet::layers
