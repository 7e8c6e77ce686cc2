#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "texelnet/context.hpp"
#include "texelnet/engine.hpp"
#include "texelnet/network.hpp"
#include "texelnet/options.hpp"

namespace texelnet::program {

// How every command builds its engine.
struct EngineFlags {
  std::map<std::string, std::string> named = {};  // As Options::set() takes them.
  std::string precision_file = {};
  std::string saved_precision = {};

  Api api = Api::any;
  std::map<std::string, Shape> shapes = {};
  std::map<std::string, std::string> states = {};  // The output that feeds each of these inputs.
  std::map<std::string, std::string> hints = {};
  std::string backends = "gl";
  int threads = 0;
  bool tune = false;
  std::string cache = {};
  int in_flight = 1;
  std::string signature = {};

  // Whether such an option has this value, be that its default.
  bool has(const std::string& name, const std::string& value) const {
    return (named.count(name) != 0 ? named.at(name) : Options().get(name)) == value;
  }

  // What results can be expected to be as exact as.
  Precision coarser_precision() const {
    const bool stores_fp32 = has("precision", "fp32") && (named.count("precision") != 0 || precision_file.empty());
    return stores_fp32 && has("arithmetic", "fp32") ? Precision::fp32 : Precision::fp16;
  }
};

// None if the backends do without gl, or if there is no driver and others can stand in.
std::optional<Context> open_context(const EngineFlags& flags);

// A name from a model, in quotes, as a terminal may be given it.
std::string in_quotes(const std::string& name);

// Reads the model. Where the flags call a port as its signature does, they get the port's own name.
Network load_network(const std::string& model, EngineFlags& flags);

// Everything but the shapes and the samples.
Options options_for(const EngineFlags& flags);

// The network's inputs, with the sizes that --shape gives.
std::vector<TensorInfo> shaped_inputs(const Network& network, const EngineFlags& flags);

// Open sizes come from `inputs` where there are any, else from --shape. An open batch is 1, and a state
// starts as the library has it. The inputs are also the
// sample for --precision auto. It shows its progress.
Engine build_engine(const Network& network, const std::optional<Context>& context, const EngineFlags& flags,
                    const std::vector<Tensor>& inputs = {});

// Says what the engine keeps in fp32 by choice.
void print_precision_choice(const Engine& engine);

}  // namespace texelnet::program
