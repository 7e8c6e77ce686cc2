#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "texelnet/texelnet.hpp"

namespace texelnet::test {

// The context that tests share, and so their compiled programs. TEXELNET_TEST_CONTEXT picks its kind: gles, desktop or
// hidden_window. By default it is Context::headless().
const Context& context();

inline Options fp16_options() { return Options().precision(Precision::fp16); }

// The same values on every run and system, spread evenly from `low` to `high`. Each is exact in fp16, so that storing
// an input is no source of error.
Tensor random_tensor(const Shape& shape, float low = -1, float high = 1, unsigned seed = 1);

// 0, 1, 2 and so on.
Tensor ramp(const Shape& shape);

Tensor filled(const Shape& shape, float value);

// A tensor's elements as floats, whatever its type.
std::vector<float> values_of(const Tensor& tensor);

// A network that applies `layer` to inputs like these, and gives all its outputs.
Network network_of(const Layer& layer, const std::vector<Tensor>& inputs);

// The same with several layers side by side.
Network network_of_each(const std::vector<Layer>& layers, const std::vector<Tensor>& inputs);

// The outputs from the CPU references.
std::vector<Tensor> reference(const Network& network, const std::vector<Tensor>& inputs);
Tensor reference(const Layer& layer, const std::vector<Tensor>& inputs);

// One way to build an engine. Its pooled textures start out full of NaN, to expose any read of what was not written.
struct Mode {
  std::string name;
  Options options;
  Precision precision;
};

// The plan for one renderer in fp32 and in fp16, each in three ways: with the device's limits, the same without
// blending of floats, and with es30-min. An empty `renderer` is the one at hand. `options` gives every other setting.
std::vector<Mode> modes_of(const std::string& renderer, const Options& options = Options());

// The modes of the renderer at hand, of a Mali and of an Adreno.
std::vector<Mode> modes(const Options& options = Options());

// The plans of those three renderers, and the weakest device's, with no precision named.
std::vector<Mode> default_modes();

// The network's outputs in each mode. Modes share the programs that they have in common, so most cost little.
std::vector<std::pair<Mode, std::vector<Tensor>>> run_in_each(const std::vector<Mode>& modes, const Network& network,
                                                              const std::vector<Tensor>& inputs);

// How far an element may be from the reference, as a fraction of its own size plus the tensor's root mean square.
struct Tolerance {
  double fp32 = 2e-5;
  double fp16 = 4e-3;

  double of(Precision precision) const { return precision == Precision::fp32 ? fp32 : fp16; }
};

// For layers that only move or pick values.
inline constexpr Tolerance exact{0, 0};

// Whether shapes and types are equal and elements are close. Integers, infinities and NaN must match exactly.
testing::AssertionResult is_close(const Tensor& actual, const Tensor& expected, double tolerance);

// Runs the network in every mode, and compares each output with the CPU reference.
void expect_matches_reference(const Network& network, const std::vector<Tensor>& inputs,
                              const Options& options = Options(), Tolerance tolerance = {});

// The same in these modes.
void expect_matches_reference_in(const std::vector<Mode>& modes, const Network& network,
                                 const std::vector<Tensor>& inputs, Tolerance tolerance = {});

// The same in every mode, with random inputs.
void expect_matches_reference(const Network& network, const Options& options = Options(), Tolerance tolerance = {});

// The same for one layer with one random input: expect_matches_reference(Relu(), {1, 13, 7, 5}).
void expect_matches_reference(const Layer& layer, const Shape& shape, const Options& options = Options(),
                              Tolerance tolerance = {});

// The same for one layer with two random inputs.
void expect_matches_reference(const Layer& layer, const Shape& first, const Shape& second,
                              const Options& options = Options(), Tolerance tolerance = {});

// The same for one layer with these inputs.
void expect_matches_reference_on(const Layer& layer, const std::vector<Tensor>& inputs,
                                 const Options& options = Options(), Tolerance tolerance = {});

nlohmann::json report_of(const Engine& engine);

// How many plans it has made.
int builds_of(const Engine& engine);

// How many seeds each test of random graphs tries. Set TEXELNET_RANDOM_GRAPHS for a longer search.
unsigned random_graph_count();

// Whether `action` throws an Error of this code whose message has each of `words`.
testing::AssertionResult fails_with(ErrorCode code, const std::vector<std::string>& words,
                                    const std::function<void()>& action);

}  // namespace texelnet::test
