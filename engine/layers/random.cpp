#include "layers/random.hpp"

#include "layers/lowering.hpp"
#include "shaders.hpp"

namespace texelnet::layers {
namespace {

// The last step of MurmurHash3, as in shaders/random.glsl.
std::uint32_t mixed(std::uint32_t bits) {
  bits = (bits ^ (bits >> 16)) * 0x85ebca6bU;
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35U;
  return bits ^ (bits >> 16);
}

Index seed_of(const Call& call) { return call.attributes.integer("seed") & 0x7fffffff; }

struct RandomKernel final : ir::Kernel {
  ir::OpenGrid grid;
  Index seed = 0;
  int counters = 0;

  ir::KernelTraits traits() const override {
    return {.rereads = false, .fetches = 1, .may_be_pending = true, .is_inlined = true};
  }

  KernelCode write(ir::Accessors& accessors, const ir::Variant& /*variant*/) const override {
    std::vector<std::string> fetches(counters);
    for (int i = 0; i < counters; ++i) fetches[i] = accessors.fetch(i, ir::Form::element);
    return {KernelCode::Computes::slice,
            shaders::random,
            {{"seed", seed},
             {"counters", counters},
             {"counter", fetches},
             {"channels", accessors.number(grid.channels)},
             {"height", accessors.number(grid.height)},
             {"width", accessors.number(grid.width)}}};
  }
};

class RandomFractions final : public GpuOperator {
 public:
  Signature signature() const override {
    return {.min_inputs = 2, .max_inputs = Signature::many, .constant_inputs = {0}};
  }

  std::vector<Operand> infer(const Call& call) const override { return {{call.numbers(0)}}; }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    RandomKernel kernel;
    kernel.grid = ir::OpenGrid::of(lowering.output_shape());
    kernel.seed = seed_of(lowering.call);
    std::vector<const Term*> counters;
    for (; kernel.counters + 1 < lowering.call.count(); ++kernel.counters)
      counters.push_back(lowering.input(kernel.counters + 1));
    return {lowering.terms.with_rule(PrecisionRule::fp32,
                                     lowering.terms.kernel(kernel, lowering.output_shape(), counters))};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    std::uint32_t stream = mixed(seed_of(call));
    for (int i = 1; i < call.count(); ++i) stream = mixed(stream + call.integers(i).at(0));
    std::vector<float> values(element_count(outputs[0].shape()));
    for (std::uint32_t i = 0; i < values.size(); ++i)
      values[i] = (static_cast<float>(mixed(mixed(i + stream) ^ stream) >> 9) + 0.5F) * 0x1p-23F;
    return {Tensor(outputs[0].shape(), std::move(values))};
  }
};

}  // namespace

const std::shared_ptr<const graph::Operator>& random_fractions() {
  static const std::shared_ptr<const graph::Operator> definition = std::make_shared<RandomFractions>();
  return definition;
}

}  // namespace texelnet::layers
