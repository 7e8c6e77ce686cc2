#include "support/support.hpp"

namespace texelnet::test {
namespace {

TEST(Weights, ScopesNestAndStopAtDots) {
  const Weights weights({{"a.b.w", filled({1}, 1)}, {"a.w", filled({1}, 2)}, {"ab.w", filled({1}, 3)}});
  EXPECT_EQ(weights.scope("a").names(), (std::vector<std::string>{"b.w", "w"}));
  EXPECT_EQ(weights.scope("a").scope("b")["w"].floats()[0], 1);
  EXPECT_TRUE(weights.contains("ab.w"));
  EXPECT_FALSE(weights.scope("a").contains("ab.w"));
}

TEST(Weights, AMissingNameIsGivenInFull) {
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"mine", "block.bias"},
                         [] { Weights({}, "mine").scope("block")["bias"]; }));
}

}  // namespace
}  // namespace texelnet::test
