#include <algorithm>
#include <limits>

#include "layers/lowering.hpp"
#include "layers/pool_indices.hpp"
#include "layers/registry.hpp"
#include "layers/volumes.hpp"
#include "layers/window.hpp"
#include "shaders.hpp"

namespace texelnet::layers {
namespace {

constexpr Index most_unrolled_taps = 9;

struct Pooling final : ir::Kernel {
  Pooling(const Window& sliding, Sizes shape, bool means, bool with_padding)
      : window(sliding), input(std::move(shape)), averages(means), counts_padding(with_padding) {}

  Window window;
  Sizes input;
  bool averages;
  bool counts_padding;

  // The same result in two steps: first along each row, and then down each column of that.
  Pooling along_rows() const { return {{{window.y.input, window.y.input}, window.x}, input, averages, counts_padding}; }
  Pooling down_columns() const {
    return {{window.y, {window.x.output, window.x.output}}, input, averages, counts_padding};
  }

  ir::KernelTraits traits() const override {
    return {.has_variants = true,
            .rereads = window.y.kernel > window.y.stride || window.x.kernel > window.x.stride,
            .only_picks = !averages,
            .fetches = window.taps(),
            .may_be_pending = window.taps() <= most_unrolled_taps};
  }

  KernelCode write(ir::Accessors& accessors, const ir::Variant& variant) const override {
    const int slices = variant.block.slices;
    accessors.share_across_sizes();
    ir::Bindings bindings = window.bindings(accessors);
    bindings.set({"taps", window.taps()});
    if (window.taps() > most_unrolled_taps) {
      // Nothing is gained by constants then, and the pools of a network's squeeze-and-excite blocks share a program.
      bindings.set({"taps", accessors.size(window.taps())});
      bindings.set({"kernel_x", accessors.size(window.x.kernel)});
      bindings.set({"stride_y", accessors.size(window.y.stride)});
      bindings.set({"stride_x", accessors.size(window.x.stride)});
    }
    bindings.merge(
        ir::bindings_of("input", {accessors.addressing(0, slices == 2 ? ir::Form::pair : ir::Form::slice, 1)}));
    bindings.insert({{"slices", slices},
                     {"averages", averages},
                     {"start", ir::literal(averages ? 0 : -std::numeric_limits<float>::infinity())},
                     {"counts_padding", counts_padding},
                     {"end_y", accessors.size(window.y.input + window.y.pad_after)},
                     {"end_x", accessors.size(window.x.input + window.x.pad_after)}});
    return {KernelCode::Computes::block, shaders::pool, bindings, {{window.taps()}}};
  }

  ir::Variant in_one_pass(const ir::Situation& situation) const {
    ir::Variant variant{.block = {situation.can_pair && situation.input.is_paired ? 2 : 1, 1}};
    const Index tiles = input[0].usual() * ceil_div(input[1].usual(), Index{4} * variant.block.slices);
    Work work = situation.work_of(variant, tiles * window.usual_rows() * window.usual_columns());
    work.fetch(static_cast<double>(window.taps()), situation.input.storage, situation.device.prices);
    work.instructions += static_cast<double>(window.taps()) * situation.device.prices.step;
    variant.cost = work.time(situation.device.prices);
    return variant;
  }

  // One pass, or two, which take far fewer fetches for a large window.
  std::vector<ir::Variant> variants(const ir::Situation& situation) const override {
    const ir::Variant whole = in_one_pass(situation);
    if (window.y.kernel == 1 || window.x.kernel == 1) return {whole};

    const Pooling first = along_rows();
    const auto rows = std::make_shared<ir::Variant>(first.in_one_pass(situation));
    ir::Variant separated = down_columns().in_one_pass(situation);
    separated.earlier_passes = {{first.window.output_shape(input, input[1]), situation.earlier_storage_of(whole),
                                 std::make_shared<Pooling>(first), rows}};
    separated.last_kernel = std::make_shared<Pooling>(down_columns());
    separated.cost += rows->cost;
    if (window.taps() > max_loop_steps) return {separated};
    return {whole, separated};
  }
};

class PoolOperator : public GpuOperator {
 public:
  explicit PoolOperator(bool averages) : averages_(averages) {}

  Signature signature() const override {
    return {.max_outputs = averages_ ? 1 : 2, .shorthands = "strides dilations pads"};
  }

  bool only_picks(const Call& /*call*/) const override { return !averages_; }

  void check(const graph::Attributes& attributes) const override {
    Window::auto_pad(attributes);
    require(attributes.has("kernel_shape"), "the attribute kernel_shape is missing");
    require_support(attributes.integers("kernel_shape").size() <= 3, "only windows of up to 3 axes are supported");
  }

  std::vector<Operand> infer(const Call& call) const override {
    const Window window = window_of(call);
    require_support(std::max(window.y.kernel, window.x.kernel) <= max_loop_steps, "its window is too large");
    const Sizes shape = window.output_shape(call.sizes(), call.sizes()[1]);
    return {{shape, call.type()}, {shape, DataType::int64}};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    const Pooling pooling(window_of(lowering.call), lowering.call.sizes(), averages_,
                          lowering.call.attributes.flag("count_include_pad"));
    const Term* result = lowering.terms.kernel(pooling, lowering.output_shape(), {lowering.input(0)});
    return {lowering.terms.with_rule(PrecisionRule::as_first_operand, result),
            lowering.outputs.size() > 1 ? pool_indices(lowering, pooling.window) : nullptr};
  }

  double steps(const Call& call, const Sizes& output) const override {
    return steps_for_each(output, window_of(call).taps());
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    const Window window = window_of(call);
    const Slide& y = window.y;
    const Slide& x = window.x;
    const Index height = y.input.fixed();
    const Index width = x.input.fixed();
    const Index rows = y.output.fixed();
    const Index columns = x.output.fixed();
    const bool counts_padding = call.attributes.flag("count_include_pad");
    const std::vector<double> input = doubles_of(call.value());
    std::vector<double> result(element_count(outputs[0].shape()));
    for (Index i = 0; i < std::ssize(result); ++i) {
      double total = averages_ ? 0 : -std::numeric_limits<double>::infinity();
      double count = 0;
      for (Index tap = 0; tap < window.taps(); ++tap) {
        const Index row = y.position(i / columns % rows, tap / x.kernel);
        const Index column = x.position(i % columns, tap % x.kernel);
        const bool inside = row >= 0 && row < height && column >= 0 && column < width;
        if (counts_padding ? row < height + y.pad_after.fixed() && column < width + x.pad_after.fixed() : inside)
          ++count;
        if (!inside) continue;
        const double value = input[(i / columns / rows * height + row) * width + column];
        total = averages_ ? total + value : std::max(total, value);
      }
      result[i] = averages_ ? total / std::max(count, 1.0) : total;
    }
    return {tensor_like(outputs[0], result), outputs.size() > 1 ? pool_indices_reference(call, window) : Tensor()};
  }

 private:
  static Window window_of(const Call& call) {
    return Window::sliding(call.attributes, call.sizes(), call.attributes.integers("kernel_shape"));
  }

  bool averages_;
};

}  // namespace

void add_pools(Registry& registry) {
  registry["MaxPool"] = with_volumes(std::make_shared<PoolOperator>(false), max_pool_volume);
  registry["AveragePool"] = with_volumes(std::make_shared<PoolOperator>(true), average_pool_volume);
}

}  // namespace texelnet::layers
