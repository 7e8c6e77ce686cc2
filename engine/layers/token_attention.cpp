#include "layers/token_attention.hpp"

#include <algorithm>

#include "shaders.hpp"

namespace texelnet::layers {
namespace {

// The keys are split into shares, which gives more threads, and each of them a shorter loop.
constexpr Index most_shares_of_keys = 16;
constexpr Index fewest_keys_in_share = 16;

// A kernel whose loop fetches once for all its pixels, and once for each.
struct TokenKernel : ir::Kernel {
  Sizes shape;      // Of its result.
  Size length = 0;  // Of its sums.

  std::vector<ir::Variant> variants(const ir::Situation& situation) const override {
    const Prices& prices = situation.device.prices;
    const ir::Grid grid = ir::Grid::of(shape.most());
    const auto turns = static_cast<double>(length.most());
    std::vector<ir::Variant> found;
    for (const int pixels : {1, 2, 4, 8}) {
      ir::Variant variant{.block = {1, pixels}};
      if (!situation.has_room_for(variant) || (pixels > 2 && 16 * pixels + 24 > prices.registers)) break;
      Work work = situation.work_of(variant, grid.images * grid.slices() * grid.height * ceil_div(grid.width, pixels));
      work.fetch(turns * (1 + pixels), situation.input.storage, prices);
      work.instructions += turns * (prices.step + 2 * pixels);
      variant.cost = work.time(prices);
      found.push_back(variant);
    }
    return found;
  }
};

struct TokenScores final : TokenKernel {
  ir::KernelTraits traits() const override {
    return {.flops = 2 * element_count(shape) * length, .has_variants = true};
  }

  KernelCode write(ir::Accessors& accessors, const ir::Variant& variant) const override {
    accessors.share_across_sizes();
    ir::Bindings bindings{{"pixels", variant.block.pixels}, {"size", accessors.size(length)}};
    bindings.merge(ir::bindings_of("queries", {accessors.addressing(0, ir::Form::slice, 2)}));
    bindings.merge(ir::bindings_of("keys", {accessors.addressing(1, ir::Form::slice, 2)}));
    return {KernelCode::Computes::block, shaders::token_scores, bindings, {length / 2}};
  }
};

struct TokenValues final : TokenKernel {
  Size keys = 0;
  Index shares = 1;

  ir::KernelTraits traits() const override {
    return {.flops = 2 * element_count(shape) * length, .has_variants = true, .exponentiates = true};
  }

  KernelCode write(ir::Accessors& accessors, const ir::Variant& variant) const override {
    accessors.share_across_sizes();
    // A device that picks two pixels has no registers for more, nor for four keys' values of both.
    const int keys_in_turn = variant.block.pixels == 2 ? 2 : 4;
    ir::Bindings bindings{{"pixels", variant.block.pixels},          {"keys_in_turn", keys_in_turn},
                          {"shares", accessors.size(shares)},        {"keys", accessors.size(keys)},
                          {"keys_in_share", accessors.size(length)}, {"size", accessors.size(shape[3] - 2)}};
    bindings.merge(ir::bindings_of("scores", {accessors.addressing(0, ir::Form::slice, keys_in_turn)}));
    bindings.merge(ir::bindings_of("values", {accessors.addressing(1, ir::Form::slice, variant.block.pixels)}));
    return {KernelCode::Computes::block, shaders::token_values, bindings, {length / keys_in_turn}};
  }
};

struct TokenShares final : ir::Kernel {
  explicit TokenShares(const TokenValues& of) : shares(of.shares), group(of.shape[2]), size(of.shape[3] - 2) {}

  Index shares;
  Size group;
  Size size;

  KernelCode write(ir::Accessors& accessors, const ir::Variant& /*variant*/) const override {
    accessors.share_across_sizes();
    return {KernelCode::Computes::slice,
            shaders::token_shares,
            {{"fetch", accessors.fetch(0, ir::Form::element)},
             {"shares", accessors.size(shares)},
             {"group", accessors.size(group)},
             {"size", accessors.size(size)}},
            {Size(shares)}};
  }
};

}  // namespace

const Term* token_scores(ir::Terms& terms, const Term* queries, const Term* keys) {
  TokenScores kernel;
  kernel.shape = queries->shape;
  kernel.length = std::exchange(kernel.shape[3], keys->shape[2]);
  return terms.kernel(kernel, kernel.shape, {queries, keys});
}

const Term* token_values(ir::Terms& terms, const Term* scores, const Term* values) {
  const Sizes& shape = scores->shape;
  TokenValues kernel;
  kernel.keys = shape[3];
  kernel.shares = std::clamp<Index>(kernel.keys.most() / fewest_keys_in_share, 1, most_shares_of_keys);
  kernel.length = round_up(ceil_div(kernel.keys, kernel.shares), 4);
  kernel.shape = {shape[0] * kernel.shares, shape[1], shape[2], values->shape[3] + 2};
  require_support(kernel.length.most() <= max_loop_steps, "it has too many keys");
  const Term* shares = terms.kernel(kernel, kernel.shape, {scores, values});
  return terms.kernel(TokenShares(kernel), {1, shape[1] * shape[2] * values->shape[3], shape[0]}, {shares});
}

}  // namespace texelnet::layers
