#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "texelnet/context.hpp"
#include "texelnet/network.hpp"
#include "texelnet/options.hpp"

namespace texelnet::conformance {

/// A network, and the frames to run through it.
struct Trial {
  Network network;
  std::vector<std::vector<Tensor>> frames;
  std::string description = {};
  std::map<std::string, std::string> hints = {};
};

struct Case {
  std::string name;
  std::function<Trial()> make;
  bool is_graph = false;  ///< The reference runs those of its layers that the backend does not claim.
};

/// The cases of every layer.
std::vector<Case> single_layers();

/// The case called "graph/SEED".
Case graph_case(unsigned seed);

/// The cases of every layer, and then the graphs of the first 20 seeds.
std::vector<Case> whole_suite();

/// What is being tested.
struct Subject {
  std::string backends;
  std::optional<Context> context;
  Options options;
  Precision precision;
};

enum class Outcome { passed, declined, wrong };

struct Result {
  Outcome outcome;
  std::string reason = {};
};

/// Runs a case on the subject and on the reference backend, and compares every element.
Result check(const Case& test, const Subject& subject);

}  // namespace texelnet::conformance
