#include "layers/sorting.hpp"

#include <algorithm>
#include <bit>

#include "shaders.hpp"

namespace texelnet::layers {
namespace {

// Merges each two neighbouring runs of `run` sorted entries into one of `merged`. Only a line's last run may be short.
class MergeKernel final : public ir::Kernel {
 public:
  MergeKernel(const Size& length, Index run, Index merged, Order order)
      : length_(length), run_(run), merged_(merged), order_(order) {}

  ir::KernelTraits traits() const override { return {.has_variants = true, .keeps_nans = true}; }

  KernelCode write(ir::Accessors& accessors, const ir::Variant& /*variant*/) const override {
    accessors.share_across_sizes();
    return {KernelCode::Computes::slice,
            shaders::merge,
            {{"fetch", accessors.fetch(0, ir::Form::slice)},
             {"has_positions", has_positions},
             {"descends", order_ == Order::descending},
             {"run", accessors.size(run_)},
             {"merged", accessors.size(merged_)},
             {"length", accessors.size(length_)}},
            {halvings_of(run_)}};
  }

  Size length_after(const Size& length) const {
    return merged_ == 2 * run_ ? length : length / (2 * run_) * merged_ + min(length % (2 * run_), merged_);
  }

  bool has_positions = false;  // Its input has them already.

 private:
  Size length_;
  Index run_;
  Index merged_;
  Order order_;
};

}  // namespace

ir::Turns halvings_of(Index count) { return {static_cast<Index>(std::bit_width(static_cast<std::uint64_t>(count)))}; }

// There are as many stages as the longest line and the largest count need.
const Term* sort_lines(ir::Terms& terms, const Term* values, const Size& count, Order order) {
  require_exact_positions(values->shape[2]);
  Index longest = values->shape[2].most();
  const Index kept = std::min(count.most(), longest);
  const Term* runs = values;
  for (Index run = 1; runs == values || longest > run; run = std::min(2 * run, kept)) {
    const Size length = runs->shape[2];
    MergeKernel merge(length, run, std::min(2 * run, kept), order);
    merge.has_positions = runs != values;
    const ir::Bounds bounds = runs->bounds.joined(ir::Bounds::positions(longest));
    longest = merge.length_after(longest).fixed();
    runs = terms.kernel(merge, {values->shape[0], 2, merge.length_after(length)}, {runs});
    terms.with_bounds(bounds, terms.with_rule(PrecisionRule::fp32, runs));
  }
  return terms.crop(runs, Sizes(3), {values->shape[0], 2, count});
}

}  // namespace texelnet::layers
