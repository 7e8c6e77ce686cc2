#include "glsl/template.hpp"

#include <limits>

#include "support/support.hpp"

namespace texelnet::glsl {
namespace {

TEST(Template, ReplacesNamesItemsAndExpressions) {
  const Bindings bindings{{"name", "f"}, {"n", 7}, {"list", std::vector<Index>{5, 6}}};
  EXPECT_EQ(expand("$name[$n] $list[n % 2] $(2 + n * (list[0] - 1)) $(!n || n < 8)", bindings), "f[7] 6 30 1");
}

TEST(Template, RepeatsAndPicksLines) {
  const char* source = "@for i in n\n@if i % 2 == 0\neven$i\n@else\n@for j in i\nodd\n@end\n@end\n@end\nlast";
  EXPECT_EQ(expand(source, {{"n", 3}}), "even0\nodd\neven2\nlast");
  EXPECT_EQ(expand(source, {{"n", 0}}), "last");
}

TEST(Template, NamesWhatIsUnbound) {
  EXPECT_TRUE(test::fails_with(ErrorCode::invalid_argument, {"widht"}, [] { expand("$widht", {{"width", 1}}); }));
}

TEST(Template, LiteralsAreExactFloats) {
  EXPECT_EQ(literal(1), "1.00000000e+00");
  EXPECT_EQ(literal(-0.1F), "(-1.00000001e-01)");
  EXPECT_EQ(literal(std::numeric_limits<float>::infinity()), "uintBitsToFloat(2139095040u)");
}

}  // namespace
}  // namespace texelnet::glsl
