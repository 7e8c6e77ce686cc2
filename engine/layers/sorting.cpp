#include "layers/sorting.hpp"

#include <algorithm>
#include <bit>

#include "shaders.hpp"

namespace texelnet::layers {
namespace {

// Merges each two neighbouring runs of `run` sorted entries into one of `merged`. Only a line's last run may be short.
const Term* merge_runs(ir::Terms& terms, const Term* source, Index run, Index merged, Order order) {
  const Index length = source->shape[2];
  const bool has_positions = source->shape[1] == 2;
  const auto write = [=](ir::Accessors& accessors, const ir::Variant& /*variant*/) {
    accessors.share_across_sizes();
    return KernelCode{KernelCode::Computes::slice,
                      shaders::merge,
                      {{"fetch", accessors.fetch(0, ir::Form::slice)},
                       {"has_positions", has_positions},
                       {"descends", order == Order::descending},
                       {"run", accessors.size(run)},
                       {"merged", accessors.size(merged)},
                       {"length", accessors.size(length)}},
                      {static_cast<double>(std::bit_width(static_cast<std::uint64_t>(run)))}};
  };
  const Shape shape{source->shape[0], 2, length / (2 * run) * merged + std::min(length % (2 * run), merged)};
  const Term* runs = terms.with_rule(
      PrecisionRule::fp32,
      terms.kernel({.write = write, .variants = one_texel_variants, .keeps_nans = true}, shape, {source}));
  return terms.with_bounds(source->bounds.joined(ir::Bounds::positions(length)), runs);
}

}  // namespace

const Term* sort_lines(ir::Terms& terms, const Term* values, Index count, Order order) {
  require_exact_positions(values->shape[2]);
  const Term* runs = values;
  for (Index run = 1; runs == values || runs->shape[2] > run; run = std::min(2 * run, count)) {
    runs = merge_runs(terms, runs, run, std::min(2 * run, count), order);
  }
  return runs;
}

}  // namespace texelnet::layers
