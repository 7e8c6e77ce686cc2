// Random graphs of what is not continuous, or not near one: integers, comparisons, masks, and loud and quiet values.

#include <random>

#include "core/data_type.hpp"
#include "support/planning.hpp"

namespace texelnet::test {
namespace {

// All its tensors have one shape, so that any two of a kind can meet.
class NumberGrower {
 public:
  NumberGrower(unsigned seed, bool varies_sizes) : random_(seed) {
    shape_ = {between(1, 2), between(1, 9), side_, side_};
    const DataType type = integer_type();
    inputs = {draw(shape_, -120, 120).cast(type), draw(shape_, -120, 120).cast(DataType::float32)};
    integers_ = {{network.input("whole", shape_, type), type, 65536}};
    reals_ = {network.input("real", shape_).then(Mul().operand(1, Tensor({}, {0.03F})))};
    compare();

    using G = NumberGrower;
    std::vector<void (G::*)()> steps{&G::calculate, &G::calculate,  &G::calculate, &G::convert, &G::multiply_matrices,
                                     &G::compare,   &G::find_peaks, &G::select,    &G::mask};
    if (varies_sizes) steps.insert(steps.end(), 2, &G::change_size);
    for (int i = 0; i < 10; ++i) (this->*pick(steps))();
    if (varies_sizes) change_size();
    give(integers_.back().value);
    give(masks_.back());
  }

  Network network;
  std::vector<Tensor> inputs;
  std::string description;

 private:
  struct Whole {
    Value value;
    DataType type;
    Index bound;  // Of its magnitude.
  };

  Index between(Index low, Index high) { return low + static_cast<Index>(random_() % (high - low + 1)); }

  // The later ones are likelier, which makes chains.
  template <class T>
  T pick_late(const std::vector<T>& all) {
    return all[between(0, 1) == 0 ? std::ssize(all) - 1 : between(0, std::ssize(all) - 1)];
  }

  template <class T>
  T pick(const std::vector<T>& all) {
    return all[between(0, std::ssize(all) - 1)];
  }

  DataType integer_type() {
    return pick<DataType>(
        {DataType::uint8, DataType::int8, DataType::uint16, DataType::int16, DataType::int32, DataType::int64});
  }

  Tensor draw(const Shape& shape, Index low, Index high) {
    Integers numbers(element_count(shape));
    for (Index& number : numbers) number = between(low, high);
    return Tensor::from_integers(shape, numbers);
  }

  Value apply(const Layer& layer, const Value& x, const std::vector<Value>& others = {}) {
    description += graph::Access::data(layer).op + " ";
    return x.then(layer, others);
  }

  void give(const Value& value) { network.output(text(outputs_++), value); }

  // One that is small enough to be multiplied by another.
  Whole small_integer() {
    Whole x = pick_late(integers_);
    if (size_of(x.type) <= 2 || x.bound <= 4000) return x;
    return {apply(Layer("Mod").operand(1, Tensor::from_integers({}, {3989}).cast(x.type)), x.value), x.type, 3989};
  }

  Value like(const Whole& x) {
    const Whole other = small_integer();
    const Value bytes = apply(Cast(DataType::int8), other.value);
    return other.type == x.type ? other.value : apply(Cast(x.type), bytes);
  }

  void calculate() {
    const Whole x = small_integer();
    const auto op = pick<std::string>({"Add", "Sub", "Mul", "Max", "Div"});
    const Value other = op == "Div" ? network.constant(draw({side_}, 1, 9).cast(x.type)) : like(x);
    integers_.push_back({apply(Layer(op), x.value, {other}), x.type, op == "Mul" ? 16'000'000 : 8000});
  }

  void convert() {
    const Whole x = pick_late(integers_);
    const DataType type = integer_type();
    integers_.push_back({apply(Cast(type), x.value), type, std::max<Index>(x.bound, 65536)});
  }

  void multiply_matrices() {
    const Whole x = small_integer();
    const Value wide = apply(Cast(DataType::int32), x.value);
    const Layer product = MatMul().operand(1, draw({side_, side_}, -30, 30).cast(DataType::int32));
    integers_.push_back({apply(product, wide), DataType::int32, 16'000'000});
  }

  void compare() {
    const Layer test(pick<std::string>({"Equal", "Less", "GreaterOrEqual"}));
    const Value x = between(0, 1) == 0 ? pick_late(reals_) : pick_late(integers_).value;
    masks_.push_back(apply(test, x, {apply(Transpose({0, 1, 3, 2}), x)}));
  }

  void find_peaks() {
    const Value heat = pick_late(reals_);
    const Value highest =
        between(0, 1) == 0 ? apply(MaxPool(3).stride(1).pad(1), heat) : apply(ReduceMax({2, 3}), heat);
    masks_.push_back(apply(Layer("Equal"), heat, {highest}));
    give(highest);
  }

  void select() {
    const Value mask = pick_late(masks_);
    const Whole x = small_integer();
    integers_.push_back({apply(Layer("Where"), mask, {x.value, like(x)}), x.type, 4000});
    reals_.push_back(apply(Layer("Where"), mask, {pick_late(reals_), network.constant(Tensor({}, {0.7F}))}));
  }

  void mask() {
    const Value hidden = network.constant(Tensor({}, {pick<float>({-3.4e38F, -1e20F})}));
    const Value scores = pick_late(reals_);
    const Value mask = pick_late(masks_);
    const Value masked = between(0, 1) == 0 ? apply(Layer("Where"), mask, {hidden, scores})
                                            : scores + apply(Cast(DataType::float32), mask) * hidden;
    give(apply(Softmax(between(1, 3)), masked));
  }

  void change_size() {
    const float factor = std::pow(10.0F, static_cast<float>(between(-12, 12)));
    description += text("by ", factor, " ");
    const Value changed = apply(same_conv(5, shape_[1]), pick_late(reals_)) * network.constant(Tensor({}, {factor}));
    const Value pooled = apply(AveragePool(2).stride(1), apply(Relu(), changed));
    give(apply(same_conv(3, 5), pooled) / network.constant(Tensor({}, {factor})));
  }

  std::mt19937 random_;
  Index side_ = between(2, 7);
  Shape shape_;
  std::vector<Whole> integers_;
  std::vector<Value> reals_;  // Both the CPU and the GPU compute these to the last bit.
  std::vector<Value> masks_;
  int outputs_ = 0;
};

class RandomNumbers : public testing::TestWithParam<unsigned> {};

TEST_P(RandomNumbers, MatchReference) {
  const NumberGrower graph(GetParam(), false);
  SCOPED_TRACE(graph.description);
  expect_matches_reference(graph.network, graph.inputs);
}

TEST_P(RandomNumbers, OfAnySizeMatchReferenceInAutoPrecision) {
  const NumberGrower graph(GetParam(), true);
  SCOPED_TRACE(graph.description);
  std::vector<Mode> all = modes();
  std::erase_if(all, [](const Mode& mode) { return mode.precision == Precision::fp32; });
  Mode mode = all[GetParam() * 4 % all.size()];
  mode.options.precision(Precision::automatic).sample(graph.inputs);
  expect_matches_reference_in({mode}, graph.network, graph.inputs, {.fp16 = 2e-2});
}

TEST_P(RandomNumbers, OfAnySizeMatchReferenceWithNoOptions) {
  const NumberGrower graph(GetParam(), true);
  SCOPED_TRACE(graph.description);
  const std::vector<Mode> all = default_modes();
  expect_matches_reference_in({all[GetParam() % all.size()]}, graph.network, graph.inputs);
}

// Each seed makes two graphs.
INSTANTIATE_TEST_SUITE_P(, RandomNumbers, testing::Range(0U, random_graph_count() / 2));

}  // namespace
}  // namespace texelnet::test
