// Einsum, as transposes, sums and matrix products. Each axis has a label, which is a character.

#include <algorithm>
#include <array>

#include "layers/composite.hpp"
#include "layers/registry.hpp"

namespace texelnet::layers {
namespace {

constexpr int most_einsum_inputs = 32;

// The axes under an ellipsis are labelled with the last few of these.
constexpr std::string_view ellipsis_labels = "012345";

bool has_label(const std::string& labels, char label) { return labels.find(label) != std::string::npos; }

// Those of `labels` that are among `others`, or that are not, each once.
std::string labels_among(const std::string& labels, const std::string& others, bool wanted = true) {
  std::string found;
  for (const char label : labels) {
    if (has_label(others, label) == wanted && !has_label(found, label)) found += label;
  }
  return found;
}

struct Equation {
  explicit Equation(const Call& call) {
    const auto found = call.attributes.values.find("equation");
    const auto* given = found == call.attributes.values.end() ? nullptr : std::get_if<std::string>(&found->second);
    require(given != nullptr, "it has no equation");
    std::string written = *given;
    std::erase(written, ' ');
    const std::size_t arrow = written.find("->");
    const std::string left = written.substr(0, arrow) + ",";
    const auto count = std::count(left.begin(), left.end(), ',');
    require(count == call.count(), "its equation names ", count, " inputs, but it has ", call.count());

    sizes.fill(1);
    for (std::size_t start = 0; start < left.size(); start = left.find(',', start) + 1) {
      add_input(left.substr(start, left.find(',', start) - start), call.sizes(static_cast<int>(inputs.size())));
    }
    const std::string all = join(inputs, "");
    const std::string broadcast = labels_among(std::string(ellipsis_labels), all);
    if (arrow != std::string::npos) {
      output = spelled_out(written.substr(arrow + 2), std::ssize(broadcast));
      require(labels_among(output, all) == output, "its equation's output repeats a label, or has one of its own");
      return;
    }
    output = broadcast;
    for (char label = 'A'; label <= 'z'; ++label) {
      if (std::count(all.begin(), all.end(), label) == 1) output += label;
    }
  }

  Sizes shape_of(const std::string& labels) const {
    Sizes shape;
    for (const char label : labels) shape.push_back(sizes.at(label));
    return shape;
  }

  Size count_of(const std::string& labels) const { return element_count(shape_of(labels)); }

  std::vector<std::string> inputs;
  std::string output;
  std::array<Size, 128> sizes{};  // By label.

 private:
  static std::string spelled_out(std::string labels, Index under_ellipsis) {
    const std::size_t ellipsis = labels.find("...");
    const std::string written = labels;
    if (ellipsis != std::string::npos) labels.erase(ellipsis, 3);
    const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
    require(std::all_of(labels.begin(), labels.end(), is_letter), "its equation's term \"", written,
            "\" may have only letters and one ellipsis");
    if (ellipsis == std::string::npos) return labels;
    const Index count = std::clamp<Index>(under_ellipsis, 0, std::ssize(ellipsis_labels));
    return labels.insert(ellipsis, ellipsis_labels.substr(ellipsis_labels.size() - count));
  }

  void add_input(const std::string& written, const Sizes& shape) {
    const std::string& labels = inputs.emplace_back(spelled_out(written, std::ssize(shape) - std::ssize(written) + 3));
    require(labels.size() == shape.size(), "its equation's term \"", written, "\" does not suit the shape ", shape);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      Size& size = sizes.at(labels[axis]);
      const bool broadcasts = size.usual() == 1 || shape[axis].usual() == 1 || size.usual() == shape[axis].usual();
      require(broadcasts && shape[axis] == shape[labels.find(labels[axis])], "its equation's term \"", written,
              "\" gives the size ", shape[axis], " to an axis of ", size);
      size = broadcast_shapes({size}, {shape[axis]})[0];
    }
  }
};

struct Factor {
  Part part;
  std::string labels;
};

class Contraction {
 public:
  explicit Contraction(Composer& composer) : composer_(composer), equation_(composer.call) {}

  Part result() {
    for (int i = 0; i < composer_.call.count(); ++i) factors_.push_back(factor_of(i));
    for (std::size_t i = 0; i < factors_.size(); ++i) factors_[i] = summed(factors_[i], needed_without(i, i));
    while (factors_.size() > 1) multiply_best_pair();
    const Part ordered = arranged(factors_[0], labels_among(equation_.output, factors_[0].labels));
    return composer_.reshape(ordered, equation_.shape_of(equation_.output));
  }

 private:
  // An input without its axes of one, which broadcast, and with the diagonal of any label that it repeats.
  Factor factor_of(int input) {
    std::string labels;
    for (int axis = 0; axis < composer_.call.rank(input); ++axis) {
      if (!surely_equal(composer_.call.sizes(input)[axis], 1)) labels += equation_.inputs[input][axis];
    }
    Factor factor{composer_.reshape(composer_.input(input), equation_.shape_of(labels)), labels};
    for (const char label : labels) {
      const std::string repeats(std::count(factor.labels.begin(), factor.labels.end(), label), label);
      if (repeats.size() == 1) continue;
      std::string others = factor.labels;
      std::erase(others, label);
      const Size length = equation_.count_of(repeats);
      const Shape strides = strides_of(equation_.shape_of(repeats).fixed());
      const Part rows = composer_.reshape(arranged(factor, others + repeats), {equation_.count_of(others), length});
      const Part diagonal = composer_.slice(rows, 1, 0, length, offset_of(Shape(repeats.size(), 1), strides));
      factor = {composer_.reshape(diagonal, equation_.shape_of(others + label)), others + label};
    }
    return factor;
  }

  Part arranged(Factor factor, const std::string& labels) {
    Integers order;
    for (const char label : labels) {
      order.push_back(static_cast<Index>(factor.labels.find(label)));
      factor.labels[order.back()] = ' ';  // So that a repeated label finds its next axis.
    }
    return composer_.transpose(factor.part, order);
  }

  // The labels of the output, and of all factors but these two.
  std::string needed_without(std::size_t first, std::size_t second) const {
    std::string labels = equation_.output;
    for (std::size_t i = 0; i < factors_.size(); ++i) {
      if (i != first && i != second) labels += factors_[i].labels;
    }
    return labels;
  }

  Factor summed(const Factor& factor, const std::string& needed) {
    Integers axes;
    for (const char label : labels_among(factor.labels, needed, false)) {
      axes.push_back(static_cast<Index>(factor.labels.find(label)));
    }
    if (axes.empty()) return factor;
    return {composer_.apply(Layer("ReduceSum").set("keepdims", 0), {factor.part, composer_.list(axes)}),
            labels_among(factor.labels, needed)};
  }

  // The pair with the smallest product goes first.
  void multiply_best_pair() {
    std::size_t first = 0;
    std::size_t second = 0;
    double least = 0;
    for (std::size_t j = 1; j < factors_.size(); ++j) {
      for (std::size_t i = 0; i < j; ++i) {
        double elements = 1;
        for (const char label : labels_among(factors_[i].labels + factors_[j].labels, needed_without(i, j))) {
          elements *= static_cast<double>(equation_.sizes.at(label).usual());
        }
        if (second != 0 && elements >= least) continue;
        first = i;
        second = j;
        least = elements;
      }
    }
    // A product is fastest with its constant on the right.
    if (factors_[first].part->operand.value) std::swap(factors_[first], factors_[second]);
    factors_[first] = product(factors_[first], factors_[second], needed_without(first, second));
    factors_.erase(factors_.begin() + static_cast<Index>(second));
  }

  Factor product(const Factor& left, const Factor& right, const std::string& needed) {
    const std::string shared = labels_among(left.labels, right.labels);
    const std::string batch = labels_among(shared, needed);
    const std::string inner = labels_among(shared, needed, false);
    if (inner.empty()) return pointwise_product(left, right, labels_among(needed, left.labels + right.labels));
    const auto as_matrices = [&](const Factor& factor, const std::string& rows, const std::string& columns) {
      return composer_.reshape(arranged(factor, batch + rows + columns),
                               {equation_.count_of(batch), equation_.count_of(rows), equation_.count_of(columns)});
    };
    const std::string rows = labels_among(left.labels, shared, false);
    const std::string columns = labels_among(right.labels, shared, false);
    const Part matrices =
        composer_.apply("MatMul", {as_matrices(left, rows, inner), as_matrices(right, inner, columns)});
    const std::string labels = batch + rows + columns;
    return {composer_.reshape(matrices, equation_.shape_of(labels)), labels};
  }

  Factor pointwise_product(const Factor& left, const Factor& right, const std::string& labels) {
    const auto lined_up = [&](const Factor& factor) {
      Sizes shape;
      for (const char label : labels) shape.push_back(has_label(factor.labels, label) ? equation_.sizes.at(label) : 1);
      return composer_.reshape(arranged(factor, labels_among(labels, factor.labels)), shape);
    };
    return {composer_.apply("Mul", {lined_up(left), lined_up(right)}), labels};
  }

  Composer& composer_;
  Equation equation_;
  std::vector<Factor> factors_;
};

Parts compose_einsum(Composer& composer) {
  require_support(composer.call.count() <= most_einsum_inputs, "it is past the limit of ", most_einsum_inputs,
                  " inputs");
  return {Contraction(composer).result()};
}

}  // namespace

void add_einsum(Registry& registry) {
  registry["Einsum"] = std::make_shared<Composite>(Signature{.max_inputs = Signature::many}, compose_einsum);
}

}  // namespace texelnet::layers
