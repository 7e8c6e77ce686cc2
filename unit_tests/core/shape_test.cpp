#include "core/shape.hpp"

#include "core/size.hpp"
#include "support/support.hpp"

namespace texelnet::test {
namespace {

TEST(Shapes, ReadAsText) {
  EXPECT_EQ(to_string(Shape{1, 3, any_size}), "1x3x?");
  EXPECT_EQ(to_string(Shape{}), "scalar");
}

TEST(Shapes, BroadcastAsInNumPy) {
  EXPECT_EQ(broadcast_shapes({5, 1, 3}, {4, 1}).fixed(), (Shape{5, 4, 3}));
  EXPECT_EQ(broadcast_shapes({}, {0, 2}).fixed(), (Shape{0, 2}));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"2x3", "2"}, [] { broadcast_shapes({2, 3}, {2}); }));
}

TEST(Shapes, AxesCountFromEitherEnd) {
  EXPECT_EQ(resolve_axes({-1, 0}, 3), (std::vector<int>{2, 0}));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"out of range"}, [] { resolve_axis(-4, 3); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"twice"}, [] { resolve_axes({2, -1}, 3); }));
}

TEST(Shapes, CountsNeverOverflow) {
  EXPECT_EQ(element_count(Shape{2, 0, 3}), 0);
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"limit"}, [] {
    element_count(Shape{0, Index{1} << 40, Index{1} << 40});
  }));
}

}  // namespace
}  // namespace texelnet::test
