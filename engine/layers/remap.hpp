#pragma once

#include <vector>

#include "ir/index_map.hpp"
#include "layers/lowering.hpp"

namespace texelnet::layers {

// One output of a layer that only moves data.
struct Remapping {
  Sizes shape;
  ir::IndexMap map;

  // If these are set, the map sees only this part of the input.
  Sizes crop_start = {};
  Sizes crop_shape = {};
};

// The operator of such a layer: its shape, its shader and its reference all follow from its remappings.
class Remap : public GpuOperator {
 public:
  using Describe = std::vector<Remapping> (*)(const Call&);

  Remap(Signature signature, Describe describe) : signature_(signature), describe_(describe) {}

  Signature signature() const override { return signature_; }
  bool only_picks(const Call& /*call*/) const override { return true; }
  std::vector<Operand> infer(const Call& call) const override;
  std::vector<const Term*> lower(const Lowering& lowering) const override;
  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override;

  std::optional<std::vector<Sizes>> follow_sizes(const Call& call, const std::vector<Operand>& outputs) const override {
    return moved_sizes(*this, call, outputs);
  }

 private:
  Signature signature_;
  Describe describe_;
};

}  // namespace texelnet::layers
