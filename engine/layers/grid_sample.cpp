#include <algorithm>
#include <array>
#include <cmath>

#include "layers/registry.hpp"
#include "layers/resize_taps.hpp"
#include "shaders.hpp"

namespace texelnet::layers {
namespace {

struct Sampling {
  enum class Padding { zeros, border, reflection };

  explicit Sampling(const graph::Attributes& attributes)
      : taps(std::array{2, 1, 4}.at(attributes.choice("mode", {"linear", "nearest", "cubic"}))),
        padding(static_cast<Padding>(attributes.choice("padding_mode", {"zeros", "border", "reflection"}))),
        aligns_corners(attributes.flag("align_corners")) {}

  // The pixels along one axis that a coordinate from -1 to 1 reads, and their weights.
  std::vector<std::pair<Index, double>> pixels(double coordinate, Index size) const {
    const auto span = static_cast<double>(aligns_corners ? size - 1 : size);
    const double wanted = (coordinate + 1) / 2 * span - (aligns_corners ? 0 : 0.5);
    const double position = std::isnan(wanted) ? 0 : std::clamp(wanted, -1e6, 1e6);
    const Index first = taps == 1 ? std::llrint(position) : static_cast<Index>(std::floor(position)) - taps / 2 + 1;
    std::vector<std::pair<Index, double>> result;
    for (Index pixel = first; pixel < first + taps; ++pixel) {
      const double distance = std::abs(static_cast<double>(pixel) - position);
      const double weight = taps == 1 ? 1 : taps == 2 ? 1 - distance : cubic_weight(distance, -0.75);
      Index at = pixel;
      if (padding == Padding::reflection) {
        at = floor_mod(at, period(size).fixed());
        at = std::min(at, period(size).fixed() - (aligns_corners ? 0 : 1) - at);
      }
      if (padding != Padding::zeros || (at >= 0 && at < size))
        result.emplace_back(std::clamp<Index>(at, 0, size - 1), weight);
    }
    return result;
  }

  Size period(const Size& size) const { return aligns_corners ? max(2 * size - 2, 1) : 2 * size; }

  int taps;  // Along each axis.
  Padding padding;
  bool aligns_corners;
};

class GridSampleKernel final : public ir::Kernel {
 public:
  GridSampleKernel(const Sampling& sampling, const Size& height, const Size& width)
      : sampling_(sampling), height_(height), width_(width) {}

  KernelCode write(ir::Accessors& accessors, const ir::Variant& /*variant*/) const override {
    return {KernelCode::Computes::slice,
            shaders::grid_sample,
            {{"fetch", accessors.fetch(0, ir::Form::slice)},
             {"grid", accessors.fetch(1, ir::Form::element)},
             {"height", accessors.number(height_)},
             {"width", accessors.number(width_)},
             {"period_y", accessors.number(sampling_.period(height_))},
             {"period_x", accessors.number(sampling_.period(width_))},
             {"taps", sampling_.taps},
             {"zeros", sampling_.padding == Sampling::Padding::zeros},
             {"reflects", sampling_.padding == Sampling::Padding::reflection},
             {"aligns", sampling_.aligns_corners}},
            {{Index{sampling_.taps} * sampling_.taps}}};
  }

 private:
  Sampling sampling_;
  Size height_;
  Size width_;
};

class GridSampleOperator : public GpuOperator {
 public:
  Signature signature() const override { return {.min_inputs = 2, .max_inputs = 2}; }
  void check(const graph::Attributes& attributes) const override { static_cast<void>(Sampling(attributes)); }

  std::vector<Operand> infer(const Call& call) const override {
    require_support(call.rank() == 4, "only pictures are supported, but its input has shape ", call.sizes());
    const Sizes& grid = call.sizes(1);
    require(grid.size() == 4 && grid[0] == call.sizes()[0] && grid[3] == 2 && element_count(call.sizes()) > 0,
            "a grid of shape ", grid, " does not suit an input of shape ", call.sizes());
    return {{{grid[0], call.sizes()[1], grid[1], grid[2]}, call.type()}};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    const Sizes& input = lowering.call.sizes();
    const GridSampleKernel kernel(Sampling(lowering.call.attributes), input[2], input[3]);
    const Term* result = lowering.terms.kernel(kernel, lowering.output_shape(), {lowering.input(0), lowering.input(1)});
    return {lowering.terms.with_exact_operand(1, result)};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    const Sampling sampling(call.attributes);
    const Shape& shape = call.shape();
    const std::vector<double> input = doubles_of(call.value(0));
    const std::vector<double> grid = doubles_of(call.value(1));
    const Index points = element_count(outputs[0].shape(), 2, 4);
    std::vector<double> result(element_count(outputs[0].shape()));
    for (Index i = 0; i < std::ssize(result); ++i) {
      const Index plane = i / points;
      const double* point = &grid[(plane / shape[1] * points + i % points) * 2];
      for (const auto& [y, weight_y] : sampling.pixels(point[1], shape[2])) {
        for (const auto& [x, weight_x] : sampling.pixels(point[0], shape[3])) {
          result[i] += weight_y * weight_x * input[(plane * shape[2] + y) * shape[3] + x];
        }
      }
    }
    return {tensor_like(outputs[0], result)};
  }
};

}  // namespace

void add_grid_sample(Registry& registry) { registry["GridSample"] = std::make_shared<GridSampleOperator>(); }

}  // namespace texelnet::layers
