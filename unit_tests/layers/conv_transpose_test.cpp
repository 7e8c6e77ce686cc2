#include "support/support.hpp"

namespace texelnet::test {
namespace {

TEST(ConvTranspose, MatchesReference) {
  expect_matches_reference(ConvTranspose(random_tensor({13, 5, 2, 2}), random_tensor({5})).stride(2), {1, 13, 7, 5});
  expect_matches_reference(
      ConvTranspose(random_tensor({5, 6, 3, 3})).stride(2).pad(1).set("output_padding", Integers{1, 0}), {2, 5, 4, 5});
  expect_matches_reference(ConvTranspose(random_tensor({3, 2, 2, 3})).stride({3, 1}).dilation({1, 2}), {1, 3, 4, 5});
  expect_matches_reference(ConvTranspose(random_tensor({3, 5, 4})).stride(2).pad(1), {1, 3, 7});
}

TEST(ConvTranspose, TakesGroups) {
  expect_matches_reference(ConvTranspose(random_tensor({6, 3, 3, 3})).groups(2).stride(2), {1, 6, 4, 3});
  expect_matches_reference(ConvTranspose(random_tensor({5, 1, 4, 4})).groups(5).stride(2).pad(1), {1, 5, 4, 3});
}

TEST(ConvTranspose, FindsItsOwnPadding) {
  const ConvTranspose layer = ConvTranspose(random_tensor({2, 3, 3, 3})).stride(2);
  expect_matches_reference(Layer(layer).set("auto_pad", "SAME_UPPER"), {1, 2, 4, 3});
  expect_matches_reference(Layer(layer).set("output_shape", Integers{8, 7}), {1, 2, 4, 3});
}

}  // namespace
}  // namespace texelnet::test
