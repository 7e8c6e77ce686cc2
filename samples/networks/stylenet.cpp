#include "networks/stylenet.hpp"

#include <string>

#include "texelnet/layers.hpp"

namespace networks {
namespace {

namespace tn = texelnet;

int kernel_size(const tn::Tensor& weight) {
  return weight.shape().empty() ? 0 : static_cast<int>(weight.shape().back());
}

int residual_block_count(const tn::Weights& weights) { return stylenet_kernel(weights) == 9 ? 5 : 2; }

tn::Conv padded_conv(const tn::Weights& w) {
  return tn::Conv(w["weight"], w["bias"]).pad(kernel_size(w["weight"]) / 2);
}

tn::Value residual_block(const tn::Value& x, const tn::Weights& w) {
  return x + x.then(padded_conv(w.scope("conv1"))).then(tn::Relu()).then(padded_conv(w.scope("conv2")));
}

}  // namespace

tn::Network stylenet(const tn::Weights& weights, std::int64_t height, std::int64_t width) {
  const auto conv = [&](const char* name, int stride = 1) {
    return padded_conv(weights.scope(name)).stride(stride).named(name);
  };

  tn::Network network;
  tn::Value x = network.input("image", {1, 3, height, width});
  x = x.then(conv("conv1")).then(tn::Relu());
  x = x.then(conv("conv2", 2)).then(tn::Relu());
  x = x.then(conv("conv3", 2)).then(tn::Relu());
  for (int block = 1; block <= residual_block_count(weights); ++block) {
    x = residual_block(x, weights.scope("res" + std::to_string(block)));
  }
  x = x.then(conv("conv4")).then(tn::Relu());
  x = x.then(tn::Upsample(2)).then(conv("conv5")).then(tn::Relu());
  x = x.then(tn::Upsample(2)).then(conv("conv6")).then(tn::Sigmoid());
  network.output("styled", x);
  return network;
}

int stylenet_kernel(const tn::Weights& weights) { return kernel_size(weights["conv1.weight"]); }

int stylenet_reach(const tn::Weights& weights) {
  // A 3x3 convolution reaches one of its input's pixels, which is 1, 2 or 4 of the picture's.
  const int outer = 2 * (stylenet_kernel(weights) / 2);
  const int down = 1 + 2;
  const int middle = 4 * (2 * residual_block_count(weights) + 1);
  const int up = 2 + (stylenet_size_multiple - 1);
  return outer + down + middle + up;
}

}  // namespace networks
