#include "compiler/template.hpp"

#include <limits>

#include "support/support.hpp"

namespace texelnet::compiler {
namespace {

using ir::Bindings;
using ir::literal;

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

TEST(Template, RefusesToCalculateWithText) {
  const Bindings bindings{{"width", "tn_size3"}, {"scale", "1.5"}, {"nothing", ""}, {"list", std::vector<Index>{5}}};
  for (const char* source : {"@if width\n@end", "$(width - 1)", "@for i in width\n@end", "$list[width]"}) {
    EXPECT_TRUE(
        test::fails_with(ErrorCode::invalid_argument, {"width", "tn_size3"}, [&] { expand(source, bindings); }));
  }
  for (const char* source : {"$(scale)", "@if !nothing\n@end", "$(2x)"}) {
    EXPECT_TRUE(test::fails_with(ErrorCode::invalid_argument, {"not an integer"}, [&] { expand(source, bindings); }));
  }
  EXPECT_TRUE(
      test::fails_with(ErrorCode::invalid_argument, {"list", "no item 1"}, [&] { expand("$list[1]", bindings); }));
  EXPECT_EQ(expand("$width $scale $(list[0] - 7)", bindings), "tn_size3 1.5 -2");
}

TEST(Template, LiteralsAreExactFloats) {
  EXPECT_EQ(literal(1), "1.00000000e+00");
  EXPECT_EQ(literal(-0.1F), "(-1.00000001e-01)");
  EXPECT_EQ(literal(std::numeric_limits<float>::infinity()), "tn_not_finite(2139095040u)");
}

}  // namespace
}  // namespace texelnet::compiler
