// Runs a layer of our own in a hand-coded network or, given a model from make_model.py, as a custom ONNX operator.

#include <cstdio>

#include "edge_strength.hpp"

namespace tn = texelnet;

namespace {

tn::Network hand_coded() {
  tn::Network network;
  network.output("edges", network.input("picture", {1, 1, 2, 3}).then(tn::Relu()).then(edge_strength(2)));
  return network;
}

tn::Network imported(const std::string& path) {
  tn::OnnxOptions options;
  options.custom_operator("com.example", "EdgeStrength", [](const std::map<std::string, tn::Attribute>& attributes) {
    const auto gain = attributes.find("gain");
    return edge_strength(gain == attributes.end() ? 1 : std::get<float>(gain->second));
  });
  return tn::load_onnx(path, options);
}

}  // namespace

int main(int argc, char** argv) try {
  tn::Engine engine(argc > 1 ? imported(argv[1]) : hand_coded(), tn::Context::headless());
  const tn::Tensor picture({1, 1, 2, 3}, {-9, 3, 8, 4, 15, 0});
  if (const auto problem = engine.verify({picture})) {
    std::fprintf(stderr, "custom_layer: %s\n", problem->c_str());
    return 1;
  }

  const tn::Tensor edges = engine.run({picture})[0];
  std::printf("edges:");
  for (const float edge : edges.floats()) std::printf(" %g", edge);
  std::printf("\n");
} catch (const std::exception& error) {
  std::fprintf(stderr, "custom_layer: %s\n", error.what());
  return 1;
}
