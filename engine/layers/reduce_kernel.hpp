#pragma once

#include <vector>

#include "layers/reduce.hpp"

namespace texelnet::layers {

struct Combiner {
  const char* glsl;
  float identity;
  double (*apply)(double, double);
};

const Combiner& combiner_of(Combine combine);

// A stage that gives two statistics in place of one number.
enum class Pair { none, moments, softmax };

// Combines windows of its operand. Along the channels it counts slices, whose four lanes only the last stage combines.
// For a pair there is one window, and the two results lie along the last of the axes.
class ReductionStage final : public ir::Kernel {
 public:
  ReductionStage(const Sizes& input, const std::vector<int>& axes, Combine combine, Pair pair = Pair::none);

  ir::KernelTraits traits() const override;
  KernelCode write(ir::Accessors& accessors, const ir::Variant& variant) const override;

  // How many elements each of its results comes from, at most.
  Index most_combined() const;

  Sizes shape;  // Of its result.

 private:
  Sizes input_;
  Sizes sizes_;
  Sizes window_;
  Combine combine_;
  Pair pair_;
  int last_axis_;
  int channels_;
  bool across_channels_;
  bool is_last_;
};

}  // namespace texelnet::layers
