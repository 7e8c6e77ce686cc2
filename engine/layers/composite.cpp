#include "layers/composite.hpp"

#include <algorithm>
#include <numeric>

#include "core/data_type.hpp"
#include "graph/graph.hpp"
#include "layers/remap.hpp"

namespace texelnet::layers {
namespace {

Operand with_plain_reals(Operand operand) {
  if (is_floating(operand.type)) operand.type = DataType::float32;
  return operand;
}

// A constant that would grow, such as a causal mask, is better left to the shader that reads it.
bool is_worth_folding(const Call& call, const Sizes& output) {
  Index elements = 0;
  for (const Operand* input : call.inputs) {
    if (input == nullptr) continue;
    if (!input->value) return false;
    elements += element_count(input->shape());
  }
  return element_count(output) <= elements;
}

std::vector<Remapping> describe_windows(const Call& call) {
  const auto axis = static_cast<int>(call.attributes.integer("axis"));
  const Index length = call.attributes.integer("length");
  const Index stride = call.attributes.integer("stride");
  const Index dilation = call.attributes.integer("dilation");
  require(length > 0 && stride > 0 && std::max(length, stride) <= max_elements, "it cannot take windows of ", length,
          " in steps of ", stride);
  const Size room = call.sizes()[axis] - (length - 1) * dilation - 1;
  require(room >= 0, "its window of ", length, " does not fit an axis of ", call.sizes()[axis]);

  Remapping result{call.sizes(), ir::IndexMap::identity(call.rank())};
  result.shape[axis] = length;
  result.shape.insert(result.shape.begin() + axis, room / stride + 1);
  for (ir::Digit& digit : result.map.digits) digit.from += digit.from >= axis ? 1 : 0;
  result.map.digits[axis].step = dilation;
  result.map.digits.push_back({axis, axis, stride});
  return {result};
}

}  // namespace

Composer::Composer(const Call& of, Wants wants, const Lowering* lowering)
    : call(of),
      wants_(wants),
      lowering_(lowering),
      first_term_(lowering != nullptr ? lowering->terms.all().size() : 0) {
  for (int i = 0; i < call.count(); ++i) {
    parts_.push_back({call.has(i) ? with_plain_reals(*call.inputs[i]) : Operand{}, i});
  }
}

Part Composer::needed(int i) const {
  require(call.has(i), "input ", i, " is missing");
  return input(i);
}

Part Composer::part_of(const Term* term) { return &parts_.emplace_back(PartData{{term->shape}, -1, term}); }

Part Composer::constant(const Tensor& value) { return &parts_.emplace_back(PartData{graph::operand_of(value)}); }

Part Composer::scalar(float value) { return constant(Tensor({}, {value})); }

Part Composer::list(const Sizes& values) {
  if (values.is_open()) return &parts_.emplace_back(PartData{{{std::ssize(values)}, DataType::int64, {}, values}});
  return constant(Tensor::from_integers({std::ssize(values)}, values.fixed()));
}

Part Composer::integer(const Size& value) {
  if (value.is_open()) return &parts_.emplace_back(PartData{{{}, DataType::int64, {}, {value}}});
  return constant(Tensor::from_integers({}, {value.fixed()}));
}

Part Composer::real(const Size& value) {
  return value.is_open() ? apply("CastLike", {integer(value), scalar(0)}) : scalar(static_cast<float>(value.fixed()));
}

Part Composer::counting(const Size& count, int axis, int rank) {
  Sizes shape(rank, 1);
  shape[axis] = count;
  if (count.is_open()) {
    if (wants_ == Wants::terms) require_exact_positions(count);
    return &parts_.emplace_back(
        PartData{{shape}, -1, wants_ == Wants::terms ? lowering_->terms.positions(shape, axis) : nullptr});
  }
  require_exact_positions(count);
  std::vector<float> numbers(count.fixed());
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  return constant(Tensor(shape.fixed(), std::move(numbers)));
}

void Composer::need_only_if(const Size& truth) {
  if (wants_ == Wants::terms) lowering_->terms.need_only_if(truth);
}

Part Composer::apply(const Layer& layer, const Parts& inputs) {
  const graph::LayerData& data = graph::Access::data(layer);
  const auto& definition = static_cast<const GpuOperator&>(*data.definition);
  Call inner{data.attributes, {}};
  for (Part input : inputs) inner.inputs.push_back(input == nullptr ? nullptr : &input->operand);
  const std::vector<Operand> outputs = definition.infer(inner);
  const Sizes& shape = outputs[0].sizes;
  require_support(rank_of(shape) <= max_rank, "it needs a tensor of shape ", shape, ", which has more than ", max_rank,
                  " axes");
  work_ += std::max(definition.steps(inner, shape), steps_for_each(shape, 1));

  PartData& result = parts_.emplace_back(PartData{outputs[0]});
  if (wants_ == Wants::shapes) return &result;
  if (element_count(shape) == 0) {
    result.operand.value = graph::empty_tensor(outputs[0]);
  } else if (wants_ == Wants::values || is_worth_folding(inner, shape)) {
    result.operand.value = definition.reference(inner, outputs)[0].cast(outputs[0].type);
  } else {
    const auto input = [&](int i) { return term_of(inputs[i]); };
    result.term = definition.lower({inner, outputs, std::nullopt, lowering_->terms, input})[0];
  }
  return &result;
}

Part Composer::list(std::initializer_list<Size> values) { return list(Sizes(values)); }
Part Composer::reshape(Part x, std::initializer_list<Size> shape) { return reshape(x, Sizes(shape)); }
Part Composer::transpose(Part x, std::initializer_list<Index> order) { return transpose(x, Integers(order)); }
Part Composer::apply(const Layer& layer, std::initializer_list<Part> inputs) { return apply(layer, Parts(inputs)); }
Part Composer::apply(const char* op, std::initializer_list<Part> inputs) { return apply(Layer(op), inputs); }

Part Composer::reshape(Part x, const Sizes& shape) {
  return surely_equal(x->shape(), shape) ? x : apply(Layer("Reshape").set("allowzero", 1), {x, list(shape)});
}

Part Composer::expand(Part x, const Sizes& shape) {
  return surely_equal(x->shape(), shape) ? x : apply("Expand", {x, list(shape)});
}

Part Composer::transpose(Part x, const Integers& order) {
  return std::is_sorted(order.begin(), order.end()) ? x : apply(Layer("Transpose").set("perm", order), {x});
}

Part Composer::slice(Part x, Index axis, const Size& start, const Size& end, Index step) {
  if (surely_equal(start, 0) && step == 1 && surely_equal(end, x->size(static_cast<int>(axis)))) return x;
  return apply("Slice", {x, list({start}), list({end}), list({axis}), list({step})});
}

Part Composer::concat(const Parts& parts, Index axis) {
  return parts.size() == 1 ? parts[0] : apply(Layer("Concat").set("axis", axis), parts);
}

Part Composer::windows(Part x, int axis, Index length, Index stride, Index dilation) {
  static const auto definition = std::make_shared<Remap>(Signature{}, describe_windows);
  Layer layer("Identity");
  graph::Access::edit(layer).definition = definition;
  return apply(layer.set("axis", axis).set("length", length).set("stride", stride).set("dilation", dilation), {x});
}

Part Composer::precise(Part x) {
  if (x->term != nullptr) lowering_->terms.with_rule(PrecisionRule::fp32, x->term);
  return x;
}

void Composer::keep_all_precise() {
  for (std::size_t i = first_term_; wants_ == Wants::terms && i < terms().all().size(); ++i)
    terms().with_rule(PrecisionRule::fp32, &terms().all()[i]);
}

void Composer::require_zero(Part x, const char* offence) {
  if (wants_ == Wants::terms) terms().check(term_of(x), {0, 0}, offence);
  if (wants_ != Wants::values) return;
  for (const float value : x->operand.value.floats()) require(value == 0, "it meets ", offence);
}

Part Composer::to_columns(Part rows) {
  if (wants_ == Wants::terms) return part_of(terms().to_columns(term_of(rows)));
  const Size count = element_count(rows->shape(), 0, rows->rank() - 1);
  return transpose(reshape(rows, {1, count, rows->shape().back()}), {0, 2, 1});
}

Part Composer::from_columns(Part columns, const Sizes& shape) {
  if (wants_ == Wants::terms) return part_of(terms().from_columns(term_of(columns), shape));
  return reshape(transpose(columns, {0, 2, 1}), shape);
}

const Term* Composer::term_of(Part x) const {
  if (x->term == nullptr) {
    require_support(!surely_equal(element_count(x->shape()), 0), "it reads an empty tensor");
    x->term = x->input >= 0 ? lowering_->input(x->input) : known_term(lowering_->terms, x->operand);
  }
  return x->term;
}

std::vector<Operand> Composite::infer(const Call& call) const {
  Composer composer(call, Composer::Wants::shapes);
  std::vector<Operand> outputs;
  for (Part part : compose_(composer)) {
    outputs.push_back({part->shape(), is_floating(part->operand.type) ? call.type(typed_like_) : part->operand.type});
  }
  return outputs;
}

std::vector<const Term*> Composite::lower(const Lowering& lowering) const {
  Composer composer(lowering.call, Composer::Wants::terms, &lowering);
  std::vector<const Term*> terms;
  for (Part part : compose_(composer)) {
    terms.push_back(element_count(part->shape()) == 0 ? nullptr : composer.term_of(part));
  }
  return terms;
}

std::vector<Tensor> Composite::reference(const Call& call, const std::vector<Operand>& /*outputs*/) const {
  Composer composer(call, Composer::Wants::values);
  std::vector<Tensor> values;
  for (Part part : compose_(composer)) values.push_back(part->operand.value);
  return values;
}

double Composite::steps(const Call& call, const Sizes& /*output*/) const {
  Composer composer(call, Composer::Wants::shapes);
  compose_(composer);
  return composer.work();
}

}  // namespace texelnet::layers
