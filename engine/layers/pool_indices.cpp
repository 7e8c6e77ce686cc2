// MaxPool's indices, and MaxUnpool, which puts values back where they point.

#include "layers/pool_indices.hpp"

#include "layers/composite.hpp"
#include "layers/registry.hpp"
#include "shaders.hpp"

namespace texelnet::layers {
namespace {

struct MaximumSearch final : ir::Kernel {
  MaximumSearch(const Window& sliding, Sizes shape, bool by_columns)
      : window(sliding), input(std::move(shape)), is_column_major(by_columns) {}

  Window window;
  Sizes input;
  bool is_column_major;

  ir::KernelTraits traits() const override { return {.gives_pool_indices = true}; }

  ir::Bindings bindings(ir::Accessors& accessors) const {
    accessors.share_across_sizes();
    ir::Bindings all = window.bindings(accessors);
    all.set({"channels", accessors.size(input[1])});
    return all;
  }

  KernelCode write(ir::Accessors& accessors, const ir::Variant& /*variant*/) const override {
    ir::Bindings all = bindings(accessors);
    all.set({"fetch", accessors.fetch(0, ir::Form::slice)});
    all.set({"is_column_major", is_column_major});
    return {KernelCode::Computes::slice, shaders::pool_indices, all, {{window.taps()}}};
  }

  // How many windows can cover one position.
  static Index overlap(const Slide& slide) { return ceil_div(slide.reach(), slide.stride); }
  Index overlap() const { return overlap(window.y) * overlap(window.x); }
};

struct Unpooling final : ir::Kernel {
  explicit Unpooling(MaximumSearch undone) : search(std::move(undone)) {}

  MaximumSearch search;

  KernelCode write(ir::Accessors& accessors, const ir::Variant& /*variant*/) const override {
    const Window& window = search.window;
    ir::Bindings all = search.bindings(accessors);
    all.set({"value", accessors.fetch(0, ir::Form::slice)});
    all.set({"index", accessors.fetch(1, ir::Form::slice)});
    all.set({"pooled_height", accessors.size(window.y.output)});
    all.set({"pooled_width", accessors.size(window.x.output)});
    all.set({"overlap_y", MaximumSearch::overlap(window.y)});
    all.set({"overlap_x", MaximumSearch::overlap(window.x)});
    return {KernelCode::Computes::slice, shaders::unpool, all, {{search.overlap()}}};
  }
};

Sizes unpooled_shape(const Call& call) {
  const Window window = Window::unsized(call.attributes, call.sizes(), call.attributes.integers("kernel_shape"));
  if (call.has(2)) {
    Sizes shape = call.numbers(2);
    require(rank_of(shape) == call.rank() && shape[0] == call.sizes()[0] && shape[1] == call.sizes()[1],
            "an output of shape ", shape, " does not suit an input of shape ", call.sizes());
    return shape;
  }
  const auto size = [](const Slide& slide) {
    return (slide.input - 1) * slide.stride + slide.kernel - slide.pad_before - slide.pad_after;
  };
  return Window{{1, size(window.y)}, {1, size(window.x)}}.output_shape(call.sizes(), call.sizes()[1]);
}

Parts compose_unpool(Composer& composer) {
  const Call& call = composer.call;
  require(call.sizes(1) == call.sizes(), "its indices must have shape ", call.sizes(), ", not ", call.sizes(1));
  const Sizes shape = unpooled_shape(call);
  const Part zeros = composer.expand(composer.scalar(0), {element_count(shape)});
  const auto flat = [&](int input) { return composer.reshape(composer.input(input), {element_count(call.sizes())}); };
  return {composer.reshape(composer.apply("ScatterElements", {zeros, flat(1), flat(0)}), shape)};
}

class MaxUnpoolOperator : public Composite {
 public:
  MaxUnpoolOperator()
      : Composite({.min_inputs = 2,
                   .max_inputs = 3,
                   .constant_inputs = {2},
                   .shorthands = "strides pads",
                   .index_inputs = {1}},
                  compose_unpool) {}

  // Indices may point anywhere, which takes a sort. Those straight from a MaxPool can only point into its windows.
  std::vector<const Term*> lower(const Lowering& lowering) const override {
    const Term* indices = lowering.input(1);
    const auto* pool =
        indices->traits.gives_pool_indices ? static_cast<const MaximumSearch*>(indices->kernel.get()) : nullptr;
    if (pool == nullptr || !surely_equal(pool->input, lowering.output_shape()) || pool->is_column_major ||
        pool->overlap() > max_loop_steps) {
      return Composite::lower(lowering);
    }
    const Term* result = lowering.terms.kernel(Unpooling(*pool), pool->input, {lowering.input(0), indices});
    lowering.terms.with_bounds(result->operands[0]->bounds.joined(ir::Bounds::of(0.0F)), result);
    return {lowering.terms.with_rule(PrecisionRule::as_first_operand, result)};
  }
};

}  // namespace

const Term* pool_indices(const Lowering& lowering, const Window& window) {
  const Call& call = lowering.call;
  require_support(element_count(call.sizes()) <= max_exact_integer, "its indices are past the limit of ",
                  max_exact_integer, " positions");
  require_support(window.taps() <= max_loop_steps, "its window is too large for indices");
  const MaximumSearch search(window, call.sizes(), call.attributes.flag("storage_order"));
  const Term* indices = lowering.terms.kernel(search, lowering.output_shape(), {lowering.input(0)});
  // A window that lies wholly in the padding gives -1.
  lowering.terms.with_bounds(ir::Bounds::positions(element_count(call.sizes()).most()).joined(ir::Bounds::of(-1.0F)),
                             indices);
  // Rounding would make ties of values that differ.
  return lowering.terms.with_exact_operand(0, indices);
}

Tensor pool_indices_reference(const Call& call, const Window& window) {
  const Slide& y = window.y;
  const Slide& x = window.x;
  const Index height = y.input.fixed();
  const Index width = x.input.fixed();
  const Index rows = y.output.fixed();
  const Index columns = x.output.fixed();
  const bool is_column_major = call.attributes.flag("storage_order");
  const std::vector<double> input = doubles_of(call.value());
  const Shape shape = window.output_shape(call.shape(), call.shape()[1]).fixed();
  Integers indices(element_count(shape), -1);
  for (Index i = 0; i < std::ssize(indices); ++i) {
    const Index plane = i / columns / rows * height * width;
    double best = 0;
    for (Index tap = 0; tap < window.taps(); ++tap) {
      const Index row = y.position(i / columns % rows, tap / x.kernel);
      const Index column = x.position(i % columns, tap % x.kernel);
      if (row < 0 || row >= height || column < 0 || column >= width) continue;
      const double value = input[plane + row * width + column];
      if (indices[i] >= 0 && !(value > best)) continue;
      best = value;
      indices[i] = plane + (is_column_major ? column * height + row : row * width + column);
    }
  }
  return Tensor::from_integers(shape, std::move(indices));
}

void add_unpool(Registry& registry) { registry["MaxUnpool"] = std::make_shared<MaxUnpoolOperator>(); }

}  // namespace texelnet::layers
