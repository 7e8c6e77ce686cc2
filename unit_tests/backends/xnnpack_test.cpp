// What the conformance suite leaves to chance: the layers that xnnpack merges, and views of views.

#include "support/support.hpp"

#ifdef TEXELNET_XNNPACK

namespace texelnet::test {
namespace {

void expect_xnnpack_matches(const Network& network) {
  load_plugin(TEXELNET_XNNPACK);
  for (int threads : {1, 3}) expect_matches_reference(network, Options().backends("xnnpack").threads(threads));
}

BatchNormalization some_batch_norm(std::int64_t channels) {
  return {random_tensor({channels}, -1, 1, 2), random_tensor({channels}, -1, 1, 3), random_tensor({channels}, -1, 1, 4),
          random_tensor({channels}, 0.5F, 2, 5)};
}

TEST(Xnnpack, FoldsBatchNormsAndClampsOnlyIntoResultsThatNothingElseReads) {
  Network network;
  const Value input = network.input("input", {2, 5, 6, 7});
  const Conv conv = Conv(random_tensor({5, 5, 3, 3})).pad(1);
  const Value block = input.then(conv).then(some_batch_norm(5)).then(Clip(-0.5F, 1));
  network.output("residual", (block + input).then(Relu()));
  const Value shared = input.then(conv);
  network.output("before", shared);
  network.output("after", shared.then(some_batch_norm(5)).then(Relu()));
  network.output("clamped first", input.then(conv).then(Relu()).then(some_batch_norm(5)));
  network.output(
      "transposed",
      input.then(ConvTranspose(random_tensor({5, 3, 2, 2})).stride(2)).then(some_batch_norm(3)).then(Relu()));
  network.output("dense", block.then(Flatten()).then(Gemm(random_tensor({210, 4}))).then(some_batch_norm(4)));
  expect_xnnpack_matches(network);
}

TEST(Xnnpack, ReadsViewsOfViews) {
  Network network;
  const Value pixels = network.input("nhwc", {2, 6, 7, 5}).then(Transpose({0, 3, 1, 2}));
  const Value features = pixels.then(Conv(random_tensor({8, 5, 1, 1})));
  const std::vector<Value> halves = features.then_all(Split(1, {4, 4}));
  const Value second_image = halves[1].then(Slice(0, 1, 2));
  network.output("product", halves[0] * second_image);
  network.output("joined", halves[1].then(Concat(1), {pixels, halves[0]}).then(Slice(3, 1, 7, 2)).then(Softmax(2)));
  network.output("reshaped", second_image.then(Upsample(2)).then(Reshape({4, -1})).then(Transpose({1, 0})));
  network.output("lower rank", features + features.then(ReduceMean({0, 1}, false)));
  expect_xnnpack_matches(network);
}

}  // namespace
}  // namespace texelnet::test

#endif
