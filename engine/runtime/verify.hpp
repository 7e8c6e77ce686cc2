#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/executor.hpp"

namespace texelnet::runtime {

// Runs a frame pass by pass, and names the first that overflows fp16 or departs from `expected`,
// which holds each of the graph's values.
std::optional<std::string> verify(const Plan& plan, Executor& executor, const std::vector<Tensor>& inputs,
                                  const std::vector<Tensor>& expected);

// How far `actual` is from `expected`, in words, if that is more than rounding explains.
std::optional<std::string> departure(const Tensor& actual, const Tensor& expected, Precision precision);

}  // namespace texelnet::runtime
