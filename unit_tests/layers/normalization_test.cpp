#include "support/support.hpp"

namespace texelnet::test {
namespace {

Tensor some_scale(const Shape& shape) { return random_tensor(shape, 0.5F, 2, 7); }
Tensor some_bias(const Shape& shape) { return random_tensor(shape, -1, 1, 8); }

TEST(BatchNormalization, MatchesReference) {
  const BatchNormalization norm(some_scale({13}), some_bias({13}), random_tensor({13}), random_tensor({13}, 0.1F, 2));
  for (const Shape& shape : {Shape{2, 13, 7, 5}, Shape{3, 13}, Shape{1, 13, 6}}) expect_matches_reference(norm, shape);
}

TEST(InstanceNormalization, MatchesReference) {
  const InstanceNormalization norm(some_scale({5}), some_bias({5}));
  for (const Shape& shape : {Shape{2, 5, 7, 5}, Shape{2, 5, 9}}) expect_matches_reference(norm, shape);
}

TEST(GroupNormalization, MatchesReference) {
  expect_matches_reference(GroupNormalization(3, some_scale({15}), some_bias({15})), {2, 15, 7, 5});
  expect_matches_reference(GroupNormalization(2, some_scale({2}), some_bias({2})), {1, 6, 9});
}

TEST(LayerNormalization, MatchesReference) {
  expect_matches_reference(LayerNormalization(some_scale({13}), some_bias({13})), {2, 7, 13});
  expect_matches_reference(LayerNormalization(some_scale({13})), {3, 13});
  expect_matches_reference(LayerNormalization(some_scale({5, 3, 7}), some_bias({5, 3, 7})).outputs(3), {2, 5, 3, 7});
}

TEST(LRN, MatchesReference) {
  expect_matches_reference(LRN(5, 0.9F), {2, 13, 7, 5});
  expect_matches_reference(LRN(4, 2, 0.5F, 2), {1, 3, 2, 5});
}

}  // namespace
}  // namespace texelnet::test
