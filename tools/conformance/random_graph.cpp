#include "conformance/random_graph.hpp"

#include <cmath>
#include <random>

#include "texelnet/layers.hpp"

namespace texelnet::conformance {
namespace {

// Each random draw is a statement of its own, or sits in braces, because C++ leaves the order of arguments open.
class GraphGrower {
 public:
  GraphGrower(unsigned seed, bool is_open) : random_(seed), is_open_(is_open) {}

  RandomGraph grow(int steps) {
    const Shape shape{one_in(4) ? 2 : 1, between(1, 13), between(3, 14), between(3, 14)};
    graph_.inputs = {tensor(shape, -1, 1)};
    add("input", graph_.network.input("input", is_open_ ? Shape{any_size, shape[1], any_size, any_size} : shape),
        shape);

    // A step that is listed twice is twice as likely.
    using G = GraphGrower;
    const std::vector<Step> choices{&G::convolve, &G::convolve,  &G::convolve, &G::activate, &G::activate,
                                    &G::combine,  &G::residual,  &G::scale,    &G::pool,     &G::upsample,
                                    &G::join,     &G::rearrange, &G::cut,      &G::gate,     &G::normalise};
    for (int i = 0; i < steps; ++i) {
      source_ = one_in(4) ? between(0, last()) : last();
      values_[source_].is_read = true;
      const Step step = pick(choices);
      (this->*step)(Grown(values_[source_]));
    }
    for (std::size_t i = 1; i < values_.size(); ++i) {
      if (!values_[i].is_read || one_in(8)) graph_.network.output("v" + std::to_string(i), values_[i].value);
    }
    return std::move(graph_);
  }

 private:
  using Size = std::int64_t;

  struct Grown {
    Value value;
    Size n, c, h, w;
    std::size_t family = 0;  // Its values have the same height and width at any size.
    bool is_read = false;

    Shape shape() const { return {n, c, h, w}; }
  };
  using Step = void (GraphGrower::*)(const Grown&);

  Size between(Size low, Size high) { return low + static_cast<Size>(random_() % (high - low + 1)); }
  bool one_in(Size count) { return between(1, count) == 1; }
  Size last() const { return static_cast<Size>(values_.size()) - 1; }

  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[between(0, static_cast<Size>(choices.size()) - 1)];
  }

  Tensor tensor(const Shape& shape, float low, float high) {
    Size count = 1;
    for (const Size size : shape) count *= size;
    std::vector<float> values(count);
    for (float& value : values) value = low + (high - low) * static_cast<float>(between(0, 1024)) / 1024;
    return {shape, std::move(values)};
  }

  void add(const std::string& what, const Value& value, const Shape& shape, bool is_resized = false) {
    const std::string source = values_.empty() ? "" : " of v" + std::to_string(source_);
    graph_.description += "v" + std::to_string(values_.size()) + " = " + what + source + ": " + to_string(shape) + "\n";
    values_.push_back({value, shape[0], shape[1], shape[2], shape[3],
                       is_resized || values_.empty() ? values_.size() : values_[source_].family});
  }

  Conv conv(Size inputs, Size outputs, Size kernel) {
    const float range = std::sqrt(3.0F / static_cast<float>(inputs * kernel * kernel));
    const Tensor weight = tensor({outputs, inputs, kernel, kernel}, -range, range);
    return Conv(weight, one_in(4) ? Tensor() : tensor({outputs}, -0.5F, 0.5F)).pad(kernel / 2);
  }

  void convolve(const Grown& x) {
    const Size groups = one_in(4) ? x.c : 1;
    const Size outputs = groups == 1 ? between(1, 21) : x.c;
    const Size kernel = pick<Size>({1, 3, 3, 5});
    const Size stride = one_in(4) ? 2 : 1;
    add("Conv with kernel " + std::to_string(kernel) + ", groups " + std::to_string(groups),
        x.value.then(conv(x.c / groups, outputs, kernel).stride(stride).groups(groups)),
        {x.n, outputs, (x.h - 1) / stride + 1, (x.w - 1) / stride + 1}, stride > 1);
  }

  void activate(const Grown& x) {
    const auto op = pick<std::string>(
        {"Relu", "Relu", "Relu", "Sigmoid", "Tanh", "LeakyRelu", "HardSwish", "SiLU", "Gelu", "Abs", "Neg", "Cos"});
    add(op, x.value.then(Layer(op)), x.shape());
  }

  // The oldest value like x, which may be x itself.
  std::size_t partner_of(const Grown& x, bool same_channels) {
    std::size_t i = 0;
    while (values_[i].h != x.h || values_[i].w != x.w || (is_open_ && values_[i].family != x.family) ||
           (same_channels && values_[i].c != x.c))
      ++i;
    values_[i].is_read = true;
    return i;
  }

  void combine(const Grown& x) {
    const auto op = pick<std::string>({"Add", "Add", "Mul", "Max", "Min"});
    const std::size_t other = partner_of(x, true);
    add(op + " with v" + std::to_string(other), x.value.then(Layer(op), {values_[other].value}), x.shape());
  }

  void join(const Grown& x) {
    const std::size_t other = partner_of(x, false);
    add("Concat with v" + std::to_string(other), x.value.then(Concat(1), {values_[other].value}),
        {x.n, x.c + values_[other].c, x.h, x.w});
  }

  void residual(const Grown& x) { add("residual Conv", x.value + x.value.then(conv(x.c, x.c, 3)), x.shape()); }

  void scale(const Grown& x) {
    if (one_in(2)) {
      add("Mul by channel", x.value * graph_.network.constant(tensor({x.c, 1, 1}, -1.5F, 1.5F)), x.shape());
      return;
    }
    const BatchNormalization norm{tensor({x.c}, -1, 1), tensor({x.c}, -1, 1), tensor({x.c}, -1, 1),
                                  tensor({x.c}, 0.5F, 2)};
    add("BatchNormalization", x.value.then(norm), x.shape());
  }

  void pool(const Grown& x) {
    const auto op = pick<std::string>({"MaxPool", "AveragePool"});
    const Size stride = between(1, 2);
    const Layer layer = Layer(op).set("kernel_shape", Integers{3, 3}).set("pads", Integers{1, 1, 1, 1});
    add(op, x.value.then(Layer(layer).set("strides", Integers{stride, stride})),
        {x.n, x.c, (x.h - 1) / stride + 1, (x.w - 1) / stride + 1}, stride > 1);
  }

  void upsample(const Grown& x) {
    if (x.h * x.w > 200) return pool(x);
    const bool linear = one_in(3);
    add(linear ? "linear Upsample" : "nearest Upsample",
        x.value.then(Upsample(2, linear ? Interpolation::linear : Interpolation::nearest)),
        {x.n, x.c, 2 * x.h, 2 * x.w}, true);
  }

  void rearrange(const Grown& x) {
    if (x.c % 4 == 0 && x.h * x.w <= 200) {
      add("DepthToSpace", x.value.then(DepthToSpace(2)), {x.n, x.c / 4, 2 * x.h, 2 * x.w}, true);
    } else if (x.c % 2 == 0 && is_open_) {
      shuffle_at_any_size(x);
    } else if (x.c % 2 == 0) {
      const Value pairs = x.value.then(Reshape({x.n, 2, x.c / 2, x.h, x.w})).then(Transpose({0, 2, 1, 3, 4}));
      add("channel shuffle", pairs.then(Reshape(x.shape())), x.shape());
    } else if (one_in(2)) {
      if (is_open_) return add("Transpose", x.value.then(Transpose({0, 1, 3, 2})), {x.n, x.c, x.w, x.h}, true);
      add("Transpose", x.value.then(Transpose({0, 3, 1, 2})), {x.n, x.w, x.c, x.h});
    } else {
      add("Pad", x.value.then(Pad({0, 1, 0, 2, 0, 0, 1, 0})), {x.n, x.c + 1, x.h + 1, x.w + 2}, true);
    }
  }

  // As exporters write it.
  void shuffle_at_any_size(const Grown& x) {
    const Value shape = x.value.then(Layer("Shape"));
    const Value halves = graph_.network.constant(Tensor::from_integers({3}, {-1, 2, x.c / 2}))
                             .then(Concat(0), {shape.then(Slice(0, 2, 4))});
    const Value pairs = x.value.then(Layer("Reshape"), {halves}).then(Transpose({0, 2, 1, 3, 4}));
    add("channel shuffle", pairs.then(Layer("Reshape"), {shape}), x.shape());
  }

  void cut(const Grown& x) {
    Shape shape = x.shape();
    const Size axis = between(1, 3);
    if (is_open_ && axis > 1) {
      shape[axis] = (shape[axis] + 1) / 2;
      return add("Slice backwards", x.value.then(Slice(axis, -1, -(1 << 30), -2)), shape, true);
    }
    const Size start = between(0, (shape[axis] - 1) / 2);
    const Value part = x.value.then(Slice(axis, start, shape[axis]));
    shape[axis] -= start;
    add("Slice", part, shape);
  }

  void gate(const Grown& x) {
    const bool over_pixels = one_in(2);
    const Value summary = over_pixels ? x.value.then(GlobalAveragePool()) : x.value.then(ReduceMax({1}));
    add(over_pixels ? "gate by GlobalAveragePool" : "gate by ReduceMax", x.value * summary.then(Sigmoid()), x.shape());
  }

  void normalise(const Grown& x) {
    if (one_in(2)) return add("Softmax", x.value.then(Softmax(between(1, 3))), x.shape());
    // A large epsilon, or a nearly flat channel would blow its rounding errors up.
    const InstanceNormalization norm{tensor({x.c}, 0.5F, 1), tensor({x.c}, -1, 1), 0.25F};
    add("InstanceNormalization", x.value.then(norm), x.shape());
  }

  std::mt19937 random_;
  bool is_open_;
  RandomGraph graph_;
  std::vector<Grown> values_;
  Size source_ = 0;
};

}  // namespace

RandomGraph random_graph(unsigned seed, int steps) { return GraphGrower(seed, false).grow(steps); }
RandomGraph random_open_graph(unsigned seed, int steps) { return GraphGrower(seed, true).grow(steps); }

}  // namespace texelnet::conformance
