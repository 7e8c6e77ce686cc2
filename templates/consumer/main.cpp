// The smallest app: a network that finds where a row of pixels gets brighter.

#include <cstdio>
#include <texelnet/texelnet.hpp>

namespace tn = texelnet;

int main() try {
  const tn::Tensor kernel({1, 1, 1, 2}, {-1, 1});
  tn::Network network;
  network.output("rises", network.input("row", {1, 1, 1, 5}).then(tn::Conv(kernel)).then(tn::Relu()));

  tn::Engine engine(network, tn::Context::headless());
  const tn::Tensor row({1, 1, 1, 5}, {0, 2, 7, 3, 4});
  const tn::Tensor rises = engine.run({row})[0];

  std::printf("rises:");
  for (const float rise : rises.floats()) std::printf(" %g", rise);
  std::printf("\n");
} catch (const tn::Error& error) {
  std::fprintf(stderr, "consumer: %s\n", error.what());
  return 1;
}
