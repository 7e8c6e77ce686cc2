// What each stage of the compiler decides.

#include <filesystem>

#include "layers/lowering.hpp"
#include "support/planning.hpp"

namespace texelnet::test {
namespace {

TEST(Rewriting, TransposesThatCancelCostNoPass) {
  const Network network = chain({1, 8, 6, 5}, [](const Value& x) {
    const Value channels_last = x.then(same_conv(8, 8)).then(Transpose({0, 2, 3, 1}));
    return channels_last.then(Transpose({0, 3, 1, 2})).then(same_conv(8, 8));
  });
  EXPECT_EQ(plan_for(network)->plan.passes.size(), 2U);
  expect_matches_reference(network);
  EXPECT_EQ(Engine(network, context()).verify({random_tensor({1, 8, 6, 5})}), std::nullopt);
}

TEST(Precisions, AreChosenForEachTerm) {
  Network network;
  const Value x = network.input("x", {1, 4, 6, 5});
  const Value mean = x.then(GlobalAveragePool());
  const std::vector<std::pair<Value, Precision>> cases{
      {mean.then(Sqrt()), Precision::fp32},                // It is computed from a statistic.
      {x - mean, Precision::fp16},                         // It only has one broadcast onto it.
      {mean.then(Expand({1, 4, 6, 5})), Precision::fp32},  // It only moves one.
      {mean.then(same_conv(4, 4, 1)), Precision::fp16},    // A kernel starts afresh.
      {x.then(same_conv(4, 4, 1)).then(MaxPool(2)).then(Cast(DataType::int32)), Precision::fp32}};
  for (std::size_t i = 0; i < cases.size(); ++i) network.output(std::to_string(i), cases[i].first);

  const auto plan = plan_for(network);
  const compiler::Precisions& chosen = plan->outline->precisions;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const ir::Term& output = *plan->lowered().outputs[i];
    EXPECT_EQ(chosen[output], cases[i].second) << i;
    EXPECT_EQ(plan->placement.locations[output].layout.storage,
              cases[i].second == Precision::fp32 ? Storage::single : Storage::half);
  }
  EXPECT_EQ(chosen[*plan->lowered().outputs.back()->operands[0]], Precision::fp32) << "what is truncated must be exact";
  EXPECT_EQ(chosen[*plan->lowered().inputs[0]], Precision::fp16);
}

TEST(Variants, MayBeSeveralPassesAndAreChosenByTheDevicesPrices) {
  const Network network = network_of(MaxPool(13).pad(6), {ramp({1, 32, 20, 20})});
  EXPECT_EQ(plan_for(network_of(MaxPool(3), {ramp({1, 32, 20, 20})}), "Mali-G57")->plan.passes.size(), 1U);

  // For a large window, two short loops save more than the further draw costs.
  const auto plan = plan_for(network, "Mali-G57");
  ASSERT_EQ(plan->plan.passes.size(), 2U);
  EXPECT_EQ(plan->schedule.tasks[1].variant.name(), "1x1, 2 passes");
  EXPECT_EQ(plan->schedule.tasks[1].fused.reads, std::vector{&plan->result(0)});
  EXPECT_NE(plan->plan.passes[0].target.texture, plan->plan.passes[1].target.texture);

  const compiler::Compilation other(plan->outline, {{plan->outline->shortlists[0].signature, 1}});
  EXPECT_EQ(other.plan.passes.size(), 1U) << "tuning can pick the other from the same outline";
}

TEST(Variants, OfSeveralPassesFuseAtBothEnds) {
  const Network network = chain({2, 5, 9, 10}, [](const Value& x) {
    return x.then(Relu()).then(AveragePool({9, 7}).pad({4, 3, 4, 3})) * x;
  });
  const auto plan = plan_for(network, "Some GPU");
  ASSERT_EQ(plan->plan.passes.size(), 2U);
  EXPECT_EQ(plan->lowered().node_of(plan->result(1)).op, "Mul");
  expect_matches_reference_in(modes_of("Some GPU"), network, {random_tensor({2, 5, 9, 10})});
}

// A layer that copies its input through the parts of an accessor. It counts how often it lists its variants.
class AddressedCopy : public layers::GpuOperator {
 public:
  std::vector<graph::Operand> infer(const graph::Call& call) const override { return {{call.shape()}}; }

  std::vector<Tensor> reference(const graph::Call& call,
                                const std::vector<graph::Operand>& /*outputs*/) const override {
    return {call.value()};
  }

  std::vector<const ir::Term*> lower(const layers::Lowering& lowering) const override {
    return {lowering.terms.kernel(Copy(*this), lowering.output_shape(), {lowering.input(0)})};
  }

  mutable std::string address_type;
  mutable int listings = 0;

 private:
  struct Copy : ir::Kernel {
    explicit Copy(const AddressedCopy& of_layer) : layer(&of_layer) {}

    ir::KernelTraits traits() const override { return {.has_variants = true}; }

    ir::KernelCode write(ir::Accessors& accessors, const ir::Variant& /*variant*/) const override {
      const ir::Addressing input = accessors.addressing(0, ir::Form::slice, 1);
      layer->address_type = input.type;
      return {ir::KernelCode::Computes::slice,
              "vec4 tn_compute_slice(int n, int s, int y, int x) {\n"
              "  return $input_at($input_channels(n, s) + $input_row(y) + $input_column(x - 2, 2));\n"
              "}\n",
              ir::bindings_of("input", {input})};
    }

    std::vector<ir::Variant> variants(const ir::Situation& /*situation*/) const override {
      ++layer->listings;
      return {{.cost = 1}, {.block = {1, 2}, .cost = 2}};
    }

    const AddressedCopy* layer;
  };
};

struct AddressedCopyLayer : Layer {
  explicit AddressedCopyLayer(const std::shared_ptr<AddressedCopy>& definition)
      : Layer(graph::LayerData{"AddressedCopy", definition}) {}
};

TEST(Accessors, FindAnAddressApartFromFetching) {
  const auto copy = std::make_shared<AddressedCopy>();
  const auto after = [&](const Layer& layer) {
    return chain({2, 9, 5, 21},
                 [&](const Value& x) { return x.then(same_conv(9, 9, 1)).then(layer).then(AddressedCopyLayer(copy)); });
  };
  for (const Layer& layer : std::vector<Layer>{Identity(), LeakyRelu(0.5F), Pad({0, 0, 1, 2, 0, 0, 2, 1})}) {
    expect_matches_reference(after(layer));
    expect_matches_reference(after(layer), Options().hint("device.max_texture_size", "16"));
  }
  plan_for(after(Relu()));
  EXPECT_NE(copy->address_type, "ivec4") << "an activation keeps the addresses of the texture";
  plan_for(after(Pad({0, 0, 1, 2, 0, 0, 2, 1})));
  EXPECT_EQ(copy->address_type, "ivec4");
}

TEST(Compiling, ListsAKernelsVariantsOnceEvenWithACacheAndTuning) {
  const auto copy = std::make_shared<AddressedCopy>();
  const std::string folder = testing::TempDir() + "texelnet listing cache";
  const Options options = Options().cache(folder).tune().hint("device.renderer", "Mali");
  const Engine engine(network_of(AddressedCopyLayer(copy), {ramp({1, 4, 3, 4})}), context(), options);
  EXPECT_EQ(copy->listings, 1);
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace texelnet::test
