#include <regex>
#include <set>

#include "support/planning.hpp"

namespace texelnet::test {
namespace {

// Runs a layer that has no reference of its own in every mode.
void expect_custom_gives(const Layer& layer, const std::vector<Tensor>& inputs, const Tensor& expected) {
  for (const auto& [mode, actual] : run_in_each(modes(), network_of(layer, inputs), inputs)) {
    EXPECT_TRUE(is_close(actual[0], expected, 0)) << mode.name;
  }
}

// The functions and variables that a shader declares outside any function.
std::set<std::string> global_names(const std::string& glsl) {
  std::string outside;
  int nesting = 0;
  for (const char letter : glsl) {
    if (nesting == 0) outside += letter;
    nesting += letter == '{' || letter == '(' ? 1 : letter == '}' || letter == ')' ? -1 : 0;
  }
  const std::regex declaration(R"(\w+ (\w+) ?[(;=\[{])");
  outside = std::regex_replace(outside, std::regex("precision .*"), "");
  std::set<std::string> names;
  for (std::sregex_iterator match(outside.begin(), outside.end(), declaration), end; match != end; ++match)
    names.insert((*match)[1]);
  return names;
}

constexpr const char* shift_left = R"(
    vec4 compute(int x, int y, int slice, int image) { return gain * fetch_input0(x + 1, y, slice, image); })";

TEST(CustomLayer, ReadsConstantsAndZeroOutside) {
  expect_custom_gives(CustomLayer("Shift", shift_left).constant("gain", 2), {ramp({2, 1, 1, 3})},
                      Tensor({2, 1, 1, 3}, {2, 4, 0, 8, 10, 0}));
}

TEST(CustomLayer, TakesAShapeFunctionAndAnOperand) {
  const Layer layer = CustomLayer("LastColumnPlus", R"(
      vec4 compute(int x, int y, int slice, int image) {
        return fetch_input0(input0_size.x - output_size.x, y, slice, image) + fetch_input1(0, 0, slice, 0);
      })")
                          .shape([](const std::vector<Shape>& shapes) {
                            return Shape{1, shapes[0][1], 1, 1};
                          })
                          .operand(1, ramp({1, 5, 1, 1}));
  expect_custom_gives(layer, {ramp({1, 5, 1, 2})}, Tensor({1, 5, 1, 1}, {1, 4, 7, 10, 13}));
}

TEST(CustomLayer, RunsItsVertexShader) {
  const Layer layer = CustomLayer("LessCorner", R"(
      flat in float corner;
      vec4 compute(int x, int y, int slice, int image) { return fetch_input0(x, y, slice, image) - corner; })")
                          .vertex_shader(R"(
      flat out float corner;
      void prepare() { corner = fetch_input0(input0_size.x - 1, 0, 0, 0).x; })");
  expect_custom_gives(layer, {ramp({1, 1, 1, 3})}, Tensor({1, 1, 1, 3}, {-2, -1, 0}));
}

TEST(CustomLayer, FusesWithItsNeighboursAndCannotPoisonThem) {
  const auto invert = [](const std::vector<Tensor>& inputs) { return reference(Reciprocal(), inputs); };
  const Layer layer = CustomLayer("Invert", R"(
      vec4 compute(int x, int y, int slice, int image) { return 1.0 / fetch_input0(x, y, slice, image); })")
                          .reference(invert);
  Network network;
  network.output("y", network.input("x", {1, 5, 4, 3}).then(Exp()).then(layer).then(Conv(random_tensor({2, 5, 1, 1}))));
  expect_matches_reference(network);
}

TEST(CustomLayer, MayUseAnyNameAndMacro) {
  const Layer layer = CustomLayer("Names", R"(
      #define tile 2.0
      #define at 3.0
      precision mediump int;
      flat in float sizes;
      float digit(int value, int divisor, int modulus) { return tile; }
      float remainder(int value, int divisor) { return at; }
      vec4 finish(vec4 value, int n, int c, int y, int x) { return value * draw + sizes; }
      const float target0 = 1.0, texture0 = 1.0, tensor0 = 1.0, safe_select = 1.0, compute_slice = 1.0;
      vec4 compute(const int x, int y, int slice, int image) {
        return finish(fetch_input0(x, y, slice, image), 0, 0, 0, 0) + digit(0, 1, 1) + remainder(0, 1);
      })")
                          .constant("draw", 4)
                          .vertex_shader("flat out float sizes; int quotient; void prepare() { sizes = draw; }");
  Network network;
  network.output("y", network.input("x", {1, 1, 1, 2}).then(LeakyRelu()).then(layer).then(Neg()));
  for (const auto& [mode, actual] : run_in_each(modes(), network, {ramp({1, 1, 1, 2})})) {
    EXPECT_TRUE(is_close(actual[0], Tensor({1, 1, 1, 2}, {-9, -13}), 0)) << mode.name;
  }
}

// So that no name that we add later can collide either.
TEST(CustomLayer, SharesItsShaderOnlyWithReservedNames) {
  const Layer layer = CustomLayer("Shift", shift_left).constant("gain", 2);
  const Network network = chain({2, 6, 4, 4}, [&](const Value& x) {
    const Value moved = x.then(same_conv(8, 6)).then(Reshape({2, 8, 2, 8})).then(Pad({0, 0, 1, 1, 0, 0, 1, 1}));
    return moved.then(Relu()).then(layer).then(Tanh());
  });
  const std::set<std::string> documented{"main", "compute", "gain", "fetch_input0", "input0_size", "output_size"};
  for (const char* renderer : {"llvmpipe", "Mali-G57"}) {
    const std::set<std::string> names = global_names(plan_for(network, renderer)->plan.programs.back().fragment);
    EXPECT_GT(names.size(), 30U);
    for (const std::string& name : names) EXPECT_TRUE(name.starts_with("tn_") || documented.count(name) == 1) << name;
  }
}

TEST(CustomLayer, AShaderErrorNamesTheLayerAndTheCause) {
  const std::string lacks_gain = std::string(shift_left) + "  // invalid on purpose";
  const Network network = network_of(CustomLayer("Shift", lacks_gain).named("mine"), {ramp({1, 1, 1, 3})});
  EXPECT_TRUE(fails_with(ErrorCode::driver, {"mine", "gain"}, [&] { Engine(network, context()); }));
}

}  // namespace
}  // namespace texelnet::test
