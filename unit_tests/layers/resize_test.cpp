#include "support/support.hpp"

namespace texelnet::test {
namespace {

TEST(Resize, MatchesReference) {
  for (const Interpolation mode : {Interpolation::nearest, Interpolation::linear, Interpolation::cubic}) {
    expect_matches_reference(Resize(11, 3, mode), {2, 5, 7, 5});
    expect_matches_reference(Upsample(2, mode), {1, 13, 3, 5});
  }
  expect_matches_reference(Upsample(0.6F, Interpolation::linear), {1, 3, 7, 9});
  expect_matches_reference(Resize(9, 8, Interpolation::cubic).set("exclude_outside", 1).set("cubic_coeff_a", -0.5F),
                           {1, 3, 4, 5});
}

TEST(Resize, RoundsAsAsked) {
  const std::vector<Tensor> inputs{ramp({1, 1, 4, 5})};
  std::vector<Layer> layers;
  for (const char* rounding : {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}) {
    layers.push_back(Resize(8, 15, Interpolation::nearest)
                         .set("coordinate_transformation_mode", "asymmetric")
                         .set("nearest_mode", rounding));
  }
  expect_matches_reference(network_of_each(layers, inputs), inputs, Options(), exact);
}

TEST(Resize, CropsAndExtrapolates) {
  const Layer crop = Resize(5, 6)
                         .set("coordinate_transformation_mode", "tf_crop_and_resize")
                         .set("extrapolation_value", 3.0F)
                         .operand(1, Tensor({4}, {0.1F, -0.3F, 0.8F, 1.4F}));
  expect_matches_reference(crop, {1, 3, 7, 5});
}

TEST(GridSample, MatchesReference) {
  const std::vector<Tensor> inputs{random_tensor({2, 5, 7, 5}), random_tensor({2, 3, 6, 2}, -1.6F, 1.6F, 2)};
  std::vector<Layer> layers;
  for (const Interpolation mode : {Interpolation::nearest, Interpolation::linear, Interpolation::cubic}) {
    for (const char* padding : {"zeros", "border", "reflection"}) {
      const int align = static_cast<int>(layers.size() % 2);
      layers.push_back(GridSample(mode).set("padding_mode", padding).set("align_corners", align));
    }
  }
  expect_matches_reference(network_of_each(layers, inputs), inputs);
}

}  // namespace
}  // namespace texelnet::test
