#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "survey/timing.hpp"
#include "texelnet/context.hpp"
#include "texelnet/options.hpp"

namespace texelnet::survey {

using Json = nlohmann::ordered_json;

// What a step works with.
struct Turn {
  const Context& context;
  Clock::time_point deadline;
  Json& report;
};

struct Step {
  std::string name;
  std::function<void(const Turn&)> run;
};

using Steps = std::vector<Step>;

// A step throws this if the device gave a wrong result.
struct WrongResult : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A step throws this if it cannot end by its deadline, or lacks what an earlier step should have found.
struct Skipped : std::exception {};

// `hints` is an object of strings. The backend is named, so that TEXELNET_BACKENDS cannot change what is surveyed.
// Every report's times are of fp16, so that they can be compared.
inline Options gl_options(const Json& hints = Json::object()) {
  Options options;
  options.backends("gl").precision(Precision::fp16);
  for (const auto& hint : hints.items()) options.hint(hint.key(), hint.value());
  return options;
}

}  // namespace texelnet::survey
