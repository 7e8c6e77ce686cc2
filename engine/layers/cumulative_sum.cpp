#include <algorithm>
#include <cstdint>
#include <utility>

#include "core/data_type.hpp"
#include "layers/lowering.hpp"
#include "layers/registry.hpp"
#include "shaders.hpp"

namespace texelnet::layers {
namespace {

// One loop over the whole axis would take quadratic time. Each stage instead makes the sums this many times as long.
constexpr Index most_taps_in_scan_stage = 16;

struct Scan {
  explicit Scan(const Call& call)
      : axis(resolve_axis(call.integers(1)[0], call.rank())),
        size(call.sizes()[axis]),
        exclusive(call.attributes.flag("exclusive")),
        reverse(call.attributes.flag("reverse")) {}

  int axis;
  Size size;
  bool exclusive;
  bool reverse;
};

// Adds up neighbouring sums of `summed` elements each, which its operand holds.
class ScanStage final : public ir::Kernel {
 public:
  ScanStage(Sizes shape, const Scan& scan, Index summed) : shape_(std::move(shape)), scan_(scan), summed_(summed) {}

  Size taps() const { return min(most_taps_in_scan_stage, ceil_div(scan_.size, summed_)); }

  KernelCode write(ir::Accessors& accessors, const ir::Variant& /*variant*/) const override {
    const bool across_channels = scan_.axis == ir::channel_axis(shape_);
    const ir::Form form = across_channels ? ir::Form::element : ir::Form::slice;
    const Index direction = scan_.reverse ? 1 : -1;
    // Subtracting the element afterwards would lose small sums beside a large element, so the first stage skips it.
    const Index first = scan_.exclusive && summed_ == 1 ? direction : 0;
    return {across_channels ? KernelCode::Computes::element : KernelCode::Computes::slice,
            shaders::cumulative_sum,
            {{"fetch", accessors.fetch(0, form)},
             {"Value", ir::type_of(form)},
             {"across_channels", across_channels},
             {"rank", shape_.size()},
             {"position", accessors.axis_positions(shape_)},
             {"arguments", accessors.grid_arguments(shape_)},
             {"axis", scan_.axis},
             {"size", accessors.number(scan_.size)},
             {"first", first},
             {"spacing", direction * summed_},
             {"taps", accessors.number(taps())}},
            {taps()}};
  }

 private:
  Sizes shape_;
  Scan scan_;
  Index summed_;
};

const Term* scan_stage(ir::Terms& terms, const Term* source, const Scan& scan, Index summed) {
  const ScanStage stage(source->shape, scan, summed);
  // Models count pixels this way, and fp16 cannot count past 2048.
  return terms.with_rule(PrecisionRule::fp32,
                         terms.adding_up(stage.taps(), source->bounds, terms.kernel(stage, source->shape, {source})));
}

template <class Number>
std::vector<Number> running_sums(std::vector<Number> values, const Shape& shape, const Scan& scan) {
  const Index size = shape[scan.axis];
  const Index stride = strides_of(shape)[scan.axis];
  for (Index line = 0; line * size < std::ssize(values); ++line) {
    Number sum = 0;
    for (Index i = 0; i < size; ++i) {
      const Index position = scan.reverse ? size - 1 - i : i;
      Number& value = values[(line / stride * size + position) * stride + line % stride];
      const Number before = std::exchange(sum, sum + value);
      value = scan.exclusive ? before : sum;
    }
  }
  return values;
}

class CumSumOperator : public GpuOperator {
 public:
  Signature signature() const override { return {.min_inputs = 2, .max_inputs = 2, .constant_inputs = {1}}; }

  std::vector<Operand> infer(const Call& call) const override {
    require(call.is_single(1), "its axis must have one element");
    static_cast<void>(Scan(call));
    return {{call.sizes(), call.type()}};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    const Scan scan(lowering.call);
    const Term* sums = scan_stage(lowering.terms, lowering.input(0), scan, 1);
    for (Index summed = most_taps_in_scan_stage; summed < scan.size.most(); summed *= most_taps_in_scan_stage) {
      sums = scan_stage(lowering.terms, sums, scan, summed);
    }
    return {sums};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    const Scan scan(call);
    if (is_floating(call.type())) {
      return {tensor_like(outputs[0], running_sums(doubles_of(call.value()), call.shape(), scan))};
    }
    // Doubles would not fold int64 exactly. Unsigned, so that an overflow wraps.
    const Integers integers = call.integers(0);
    const auto sums = running_sums<std::uint64_t>({integers.begin(), integers.end()}, call.shape(), scan);
    return {Tensor::from_integers(call.shape(), {sums.begin(), sums.end()})};
  }
};

}  // namespace

void add_cumulative_sum(Registry& registry) { registry["CumSum"] = std::make_shared<CumSumOperator>(); }

}  // namespace texelnet::layers
