#include "layers/reduce_kernel.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "shaders.hpp"

namespace texelnet::layers {
namespace {

// Longer loops would leave too few fragments to fill a GPU, and lose more to rounding.
constexpr Index most_steps_in_stage = 256;

// Neighbours along the last axis share most of their address, and are waited for together.
constexpr Index steps_in_turn = 4;

// If there must be two stages, they share the steps. The first takes more, since it has more fragments.
Index steps_in_stage(Index all) {
  if (all <= most_steps_in_stage) return most_steps_in_stage;
  return std::clamp<Index>(2 * static_cast<Index>(std::sqrt(all)), 64, most_steps_in_stage);
}

}  // namespace

const Combiner& combiner_of(Combine combine) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  static constexpr std::array<Combiner, 4> combiners{{
      {"a + b", 0, [](double a, double b) { return a + b; }},
      {"a * b", 1, [](double a, double b) { return a * b; }},
      {"max(a, b)", -infinity, [](double a, double b) { return std::max(a, b); }},
      {"min(a, b)", infinity, [](double a, double b) { return std::min(a, b); }},
  }};
  return combiners.at(static_cast<int>(combine));
}

ReductionStage::ReductionStage(const Sizes& input, const std::vector<int>& axes, Combine combine, Pair pair)
    : input_(input),
      sizes_(input),
      window_(input.size(), 1),
      combine_(combine),
      pair_(pair),
      last_axis_(axes.back()),
      channels_(ir::channel_axis(input)),
      across_channels_(std::count(axes.begin(), axes.end(), channels_) != 0 && !surely_equal(input[channels_], 1)) {
  if (across_channels_) sizes_[channels_] = ceil_div(input[channels_], 4);
  shape = sizes_;
  const Index most_steps = steps_in_stage(element_count(sizes_.most()) /
                                          std::max<Index>(element_count(reduced_shape(sizes_.most(), axes)), 1));
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    const Index most = sizes_[*axis].most();
    const Index others = element_count(window_.most());
    const Index windows = pair == Pair::none ? ceil_div(most, std::max<Index>(most_steps / others, 1)) : 1;
    // One window follows an open size. Of several, the number does.
    window_[*axis] = windows == 1 ? sizes_[*axis] : round_up(ceil_div(most, windows), others == 1 ? steps_in_turn : 1);
    shape[*axis] = windows == 1 ? 1 : ceil_div(sizes_[*axis], window_[*axis]);
  }
  is_last_ = surely_equal(shape, reduced_shape(shape, axes));
  if (across_channels_ && !is_last_) shape[channels_] *= 4;
  if (pair != Pair::none) shape[last_axis_] = 2;
}

ir::KernelTraits ReductionStage::traits() const {
  const bool is_plain = pair_ == Pair::none;
  return {.rereads = false,
          .only_picks = is_plain && (combine_ == Combine::max || combine_ == Combine::min),
          .exponentiates = pair_ == Pair::softmax,
          .fetches = element_count(window_.most()),
          .may_be_pending = is_plain};
}

Index ReductionStage::most_combined() const {
  return element_count(window_.most()) *
         (across_channels_ && is_last_ ? std::min<Index>(4, input_[channels_].most()) : 1);
}

KernelCode ReductionStage::write(ir::Accessors& accessors, const ir::Variant& /*variant*/) const {
  accessors.share_across_sizes();
  int fast_axis = last_axis_;
  while (fast_axis > 0 && window_[fast_axis].most() == 1) --fast_axis;
  const Index in_turn = std::min(steps_in_turn, window_[fast_axis].most());
  Sizes turns = window_;
  turns[fast_axis] = ceil_div(window_[fast_axis], in_turn);
  const Sizes strides = strides_of(turns);

  const std::vector<std::string> positions = accessors.axis_positions(shape);
  std::vector<std::string> starts;
  std::vector<std::string> offsets;
  std::vector<std::string> ends;
  Integers overshoots;
  for (int axis = 0; axis < rank_of(shape); ++axis) {
    const Size window = window_[axis];
    const bool is_one_window = surely_equal(sizes_[axis], window);
    const std::string& position = positions[axis];
    starts.push_back(is_one_window             ? "0"
                     : surely_equal(window, 1) ? position
                                               : text(position, " * ", accessors.size(window)));

    std::string offset =
        surely_equal(strides[axis], 1) ? "i" : text("tn_size_quotient(i, ", accessors.size(strides[axis]), ")");
    if (!surely_equal(element_count(turns, 0, axis), 1))
      offset = text("tn_size_remainder(", offset, ", ", accessors.size(turns[axis]), ")");
    offsets.push_back(surely_equal(window, 1) ? "0" : offset);

    const bool fills_turns = axis != fast_axis || surely_equal(window % in_turn, 0);
    overshoots.push_back(fills_turns && (is_one_window || surely_equal(sizes_[axis] % window, 0)) ? 0 : 1);
    ends.push_back(overshoots.back() == 1 ? accessors.size(sizes_[axis]) : "");
  }
  const Size all_turns = element_count(turns);
  const float identity = pair_ == Pair::softmax ? std::numeric_limits<float>::lowest() : combiner_of(combine_).identity;
  return {KernelCode::Computes::slice,
          shaders::reduce,
          {{"fetch", accessors.fetch(0, ir::Form::slice)},
           {"combined", combiner_of(combine_).glsl},
           {"identity", ir::literal(identity)},
           {"is_plain", pair_ == Pair::none},
           {"is_moments", pair_ == Pair::moments},
           {"State", pair_ == Pair::none ? "vec4" : "mat3x4"},
           {"rank", shape.size()},
           {"arguments", accessors.grid_arguments(input_)},
           {"start", starts},
           {"offset", offsets},
           {"end", ends},
           {"overshoots", overshoots},
           {"turns", accessors.size(all_turns)},
           {"fast_axis", fast_axis},
           {"in_turn", in_turn},
           {"across_channels", across_channels_},
           {"channel_axis", channels_},
           {"channels", accessors.size(input_[channels_])},
           {"pairs_channels", last_axis_ == channels_},
           {"which", positions[last_axis_]},
           {"is_last", is_last_}},
          {all_turns}};
}

}  // namespace texelnet::layers
