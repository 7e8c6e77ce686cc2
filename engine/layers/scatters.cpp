// ScatterElements and ScatterND.

#include <algorithm>
#include <array>
#include <numeric>

#include "layers/addresses.hpp"
#include "layers/element_edits.hpp"
#include "layers/registry.hpp"
#include "layers/sorting.hpp"
#include "shaders.hpp"

namespace texelnet::layers {
namespace {

enum class Updating { replace, add, multiply, max, min, mean };

Updating updating_of(const graph::Attributes& attributes) {
  return static_cast<Updating>(attributes.choice("reduction", {"none", "add", "mul", "max", "min", "mean"}));
}

// `Wrapping` is the type that sums and products are made in.
template <class Wrapping, class Number>
Number updated(Updating how, Number old, Number update) {
  if (how == Updating::add || how == Updating::mean) {
    return static_cast<Number>(static_cast<Wrapping>(old) + static_cast<Wrapping>(update));
  }
  if (how == Updating::multiply) return static_cast<Number>(static_cast<Wrapping>(old) * static_cast<Wrapping>(update));
  return how == Updating::max ? std::max(old, update) : how == Updating::min ? std::min(old, update) : update;
}

// Turns sums into means. Each element counts itself, and integers round down.
template <class Number>
void divide_by_terms(std::vector<Number>& sums, const Integers& offsets) {
  Integers terms(sums.size(), 1);
  for (const Index offset : offsets) ++terms[offset];
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if constexpr (std::is_integral_v<Number>) {
      sums[i] = floor_div(sums[i], terms[i]);
    } else {
      sums[i] /= static_cast<Number>(terms[i]);
    }
  }
}

// With constant indices it is known where each element comes from, so this only moves data.
const Term* scatter_by_table(const Lowering& lowering, const Addresses& addresses) {
  ir::Terms& terms = lowering.terms;
  const Integers offsets = addresses.offsets();
  const Index size = folded_count(lowering.output_shape().fixed());
  require_exact_positions(size + std::ssize(offsets));
  Integers sources(size);
  std::iota(sources.begin(), sources.end(), 0);
  for (Index i = 0; i < std::ssize(offsets); ++i) sources[offsets[i]] = size + i;

  const Term* both = terms.concat(
      {terms.reshape(lowering.input(0), {size}), terms.reshape(lowering.input(2), {std::ssize(offsets)})}, 0);
  const Term* table = terms.constant(Tensor::from_integers(lowering.output_shape().fixed(), std::move(sources)));
  const Term* moved =
      terms.remap(both, lowering.output_shape(), {.digits = {}, .offsets = {0}, .lookup_axis = 0}, table);
  return terms.with_rule(PrecisionRule::as_first_operand, moved);
}

class ScatterKernel final : public ir::Kernel {
 public:
  ScatterKernel(const Size& count, Updating how, bool is_whole) : count_(count), how_(how), is_whole_(is_whole) {}

  ir::KernelTraits traits() const override { return {.has_variants = true}; }

  KernelCode write(ir::Accessors& accessors, const ir::Variant& /*variant*/) const override {
    constexpr std::array combined{"b", "a + b", "a * b", "max(a, b)", "min(a, b)", "a + b"};
    const bool reduces = how_ != Updating::replace;
    accessors.share_across_sizes();
    std::vector<ir::Turns> turns{halvings_of(count_.usual())};
    if (reduces) turns.emplace_back(1);
    return {KernelCode::Computes::slice,
            shaders::scatter,
            {{"data", accessors.fetch(0, ir::Form::slice)},
             {"address", accessors.fetch(1, ir::Form::slice)},
             {"update", accessors.fetch(2, ir::Form::slice)},
             {"count", accessors.size(count_)},
             {"reduces", reduces},
             {"averages", how_ == Updating::mean},
             {"is_whole", is_whole_},
             {"combined", combined.at(static_cast<int>(how_))}},
            turns};
  }

 private:
  Size count_;
  Updating how_;
  bool is_whole_;
};

const Term* scatter_by_search(const Lowering& lowering, const Addresses& addresses, Updating how) {
  ir::Terms& terms = lowering.terms;
  const Size count = addresses.count;
  require_support(how == Updating::replace || addresses.most_to_one_row <= max_loop_steps,
                  "its reduction is past the limit of ", max_loop_steps, " updates that can meet");
  const bool is_whole = !is_floating(lowering.call.type());

  // Rows become pixels, so that one search serves four elements.
  const auto as_pixels = [&](int input, const Size& rows) {
    const Term* matrix = terms.reshape(lowering.input(input), {rows, addresses.row_length});
    return terms.reshape(terms.transpose(matrix, {1, 0}), {1, addresses.row_length, rows});
  };
  const Term* numbers = terms.reshape(addresses.row_numbers(lowering), {1, 1, count});
  const Term* data = as_pixels(0, addresses.rows);
  const Term* updates = as_pixels(2, count);
  const Term* result = terms.kernel(ScatterKernel(count, how, is_whole), data->shape,
                                    {data, sort_lines(terms, numbers, count, Order::ascending), updates});
  const ir::Bounds either = data->bounds.joined(updates->bounds);
  if (how == Updating::add || how == Updating::mean) {
    terms.adding_up(addresses.most_to_one_row + 1, {either, either.is_whole() && is_whole ? 1.0F : 0.0F}, result);
  } else if (how != Updating::multiply) {
    terms.with_bounds(either, result);
  }
  // Either the data or the updates may have 32 bits, and sums count past what fp16 can.
  terms.with_rule(PrecisionRule::fp32, result);
  const Term* columns = terms.reshape(result, {addresses.row_length, addresses.rows});
  return terms.reshape(terms.transpose(columns, {1, 0}), lowering.output_shape());
}

class ScatterOperator : public GpuOperator {
 public:
  explicit ScatterOperator(bool by_tuples) : by_tuples_(by_tuples) {}

  Signature signature() const override { return {.min_inputs = 3, .max_inputs = 3, .index_inputs = {1}}; }
  void check(const graph::Attributes& attributes) const override { updating_of(attributes); }

  bool only_picks(const Call& call) const override {
    const Updating how = updating_of(call.attributes);
    return how == Updating::replace || how == Updating::max || how == Updating::min;
  }

  std::vector<Operand> infer(const Call& call) const override {
    const Addresses addresses = addresses_of(call);
    require(addresses.shape == call.sizes(2), "its updates must have shape ", addresses.shape, ", not ", call.sizes(2));
    addresses.check_constant_indices();
    return {{call.sizes(), call.type()}};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    const Addresses addresses = addresses_of(lowering.call);
    const Updating how = updating_of(lowering.call.attributes);
    if (addresses.count == 0) return {lowering.input(0)};
    if (lowering.call.value(1) && how == Updating::replace && !lowering.output_shape().is_open())
      return {scatter_by_table(lowering, addresses)};
    return {scatter_by_search(lowering, addresses, how)};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& /*outputs*/) const override {
    const Updating how = updating_of(call.attributes);
    const Integers offsets = addresses_of(call).offsets();
    return {edit_elements(call.value(), call.shape(), [&]<class Number>(std::vector<Number>& values) {
      constexpr bool is_whole = std::is_integral_v<Number>;
      std::vector<Number> updates;
      if constexpr (is_whole) {
        updates = call.integers(2);
      } else {
        updates = call.floats(2);
      }
      for (std::size_t i = 0; i < offsets.size(); ++i) {
        Number& value = values[offsets[i]];
        value = updated<std::conditional_t<is_whole, std::uint64_t, float>>(how, value, updates[i]);
      }
      if (how == Updating::mean) divide_by_terms(values, offsets);
    })};
  }

 private:
  Addresses addresses_of(const Call& call) const {
    return by_tuples_ ? Addresses::of_tuples(call) : Addresses::of_elements(call);
  }

  bool by_tuples_;
};

}  // namespace

void add_scatters(Registry& registry) {
  registry["ScatterElements"] = std::make_shared<ScatterOperator>(false);
  registry["ScatterND"] = std::make_shared<ScatterOperator>(true);
}

}  // namespace texelnet::layers
