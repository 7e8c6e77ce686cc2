#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/data_type.hpp"
#include "layers/lowering.hpp"
#include "layers/registry.hpp"
#include "shaders.hpp"

namespace texelnet::layers {
namespace {

// Along one axis of one bin. As in roi_align.glsl.
constexpr float most_bin_samples = 1e6F;

// The two pixels that a sample lies between along one axis, and their weights.
struct BinSample {
  std::array<Index, 2> pixels;
  std::array<double, 2> weights;
};

// One axis of one bin.
struct BinAxis {
  std::vector<BinSample> inside;
  double count;  // With those outside the picture, which give zero.
};

struct RoiSampling {
  explicit RoiSampling(const graph::Attributes& attributes)
      : averages(attributes.choice("mode", {"avg", "max"}) == 0),
        shifts(attributes.choice("coordinate_transformation_mode", {"half_pixel", "output_half_pixel"}) == 0),
        height(attributes.integer("output_height", 1)),
        width(attributes.integer("output_width", 1)),
        ratio(attributes.integer("sampling_ratio", 0)),
        scale(attributes.real("spatial_scale", 1)) {
    require(height > 0 && width > 0, "its output needs a positive height and width");
    require(ratio >= 0 && ratio <= 128, "its sampling ratio must be from 0 to 128, not ", ratio);
  }

  // In one bin of a region that is no larger than the picture.
  Size most_samples(const Sizes& input) const {
    return ratio > 0 ? ratio * ratio : ceil_div(input[2], height) * ceil_div(input[3], width);
  }

  BinAxis bin_axis(float from, float to, Index bin, Index bins, Index size) const {
    const float start = from * scale - (shifts ? 0.5F : 0);
    const float span = (to * scale - (shifts ? 0.5F : 0)) - start;
    const float bin_size = (shifts ? span : std::max(span, 1.0F)) / static_cast<float>(bins);
    if (!std::isfinite(bin_size)) return {{}, 0};
    BinAxis axis{{}, ratio > 0 ? static_cast<float>(ratio) : std::clamp(std::ceil(bin_size), 0.0F, most_bin_samples)};
    for (Index i = 0; i < static_cast<Index>(axis.count); ++i) {
      const double position =
          start + (static_cast<double>(bin) + (static_cast<double>(i) + 0.5) / axis.count) * bin_size;
      if (position < -1 || position > static_cast<double>(size)) continue;
      const double held = std::clamp(position, 0.0, static_cast<double>(size - 1));
      const auto low = static_cast<Index>(held);
      const double fraction = held - std::floor(held);
      axis.inside.push_back({{low, std::min(low + 1, size - 1)}, {1 - fraction, fraction}});
    }
    return axis;
  }

  // As ONNX's own cases have it, the maximum is over each sample's four weighted pixels.
  double pooled(const double* plane, Index plane_width, const BinAxis& rows, const BinAxis& columns) const {
    const double count = rows.count * columns.count;
    const bool is_all_inside = count > 0 && static_cast<double>(rows.inside.size() * columns.inside.size()) == count;
    double total = !averages && is_all_inside ? -std::numeric_limits<double>::infinity() : 0;
    for (const BinSample& y : rows.inside) {
      for (const BinSample& x : columns.inside) {
        for (int corner = 0; corner < 4; ++corner) {
          const double value = y.weights.at(corner / 2) * x.weights.at(corner % 2) *
                               plane[y.pixels.at(corner / 2) * plane_width + x.pixels.at(corner % 2)];
          total = averages ? total + value / count : std::max(total, value);
        }
      }
    }
    return total;
  }

  bool averages;
  bool shifts;  // By half a pixel.
  Index height;
  Index width;
  Index ratio;  // With 0, a bin has a sample for each pixel.
  float scale;
};

class RoiAlignKernel final : public ir::Kernel {
 public:
  RoiAlignKernel(const RoiSampling& sampling, Sizes input) : sampling_(sampling), input_(std::move(input)) {}

  ir::KernelTraits traits() const override { return {.has_variants = true}; }

  KernelCode write(ir::Accessors& accessors, const ir::Variant& /*variant*/) const override {
    accessors.share_across_sizes();
    return {KernelCode::Computes::slice,
            shaders::roi_align,
            {{"fetch", accessors.fetch(0, ir::Form::slice)},
             {"region", accessors.fetch(1, ir::Form::slice)},
             {"image", accessors.fetch(2, ir::Form::element)},
             {"height", accessors.size(input_[2])},
             {"width", accessors.size(input_[3])},
             {"scale", accessors.real(sampling_.scale)},
             {"rows", sampling_.height},
             {"columns", sampling_.width},
             {"ratio", sampling_.ratio},
             {"shifts", sampling_.shifts},
             {"averages", sampling_.averages}},
            {sampling_.most_samples(input_)}};
  }

 private:
  RoiSampling sampling_;
  Sizes input_;
};

class RoiAlignOperator : public GpuOperator {
 public:
  Signature signature() const override { return {.min_inputs = 3, .max_inputs = 3, .index_inputs = {2}}; }
  void check(const graph::Attributes& attributes) const override { static_cast<void>(RoiSampling(attributes)); }

  std::vector<Operand> infer(const Call& call) const override {
    const RoiSampling sampling(call.attributes);
    require(call.rank() == 4 && element_count(call.sizes()) > 0, "its input must be pictures, but has shape ",
            call.sizes());
    require(call.rank(2) == 1 && !is_floating(call.type(2)) && call.sizes(1) == Sizes{call.sizes(2)[0], 4},
            "it needs four coordinates and an integer for each region, not shapes ", call.sizes(1), " and ",
            call.sizes(2));
    return {{{call.sizes(1)[0], call.sizes()[1], sampling.height, sampling.width}, call.type()}};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    const RoiSampling sampling(lowering.call.attributes);
    const Sizes& input = lowering.call.sizes();
    require_support(sampling.most_samples(input) <= max_loop_steps, "a bin could be past the limit of ", max_loop_steps,
                    " samples: set its sampling_ratio");
    ir::Terms& terms = lowering.terms;
    if (input[0].is_open()) {
      const Term* is_outside = terms.pointwise("tn_is_outside($a, vec4(0.0), $b)",
                                               {lowering.input(2), terms.number(input[0] - 1)}, 5, ir::Role::test);
      terms.check(is_outside, {0, 0}, "an index outside its batch");
    } else {
      terms.check(lowering.input(2), ir::Bounds::positions(input[0].fixed()),
                  text("an index outside a batch of ", input[0]));
    }
    const Term* result = lowering.terms.kernel(RoiAlignKernel(sampling, input), lowering.output_shape(),
                                               {lowering.input(0), lowering.input(1), lowering.input(2)});
    return {lowering.terms.with_exact_operand(1, result)};
  }

  double steps(const Call& call, const Sizes& output) const override {
    return steps_for_each(output, RoiSampling(call.attributes).most_samples(call.sizes()));
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    const RoiSampling sampling(call.attributes);
    const Shape& shape = call.shape();
    const std::vector<double> input = doubles_of(call.value());
    const std::vector<float> regions = call.floats(1);
    const Integers images = call.integers(2);
    const Index bins = sampling.height * sampling.width;
    std::vector<double> result(element_count(outputs[0].shape()));
    for (Index i = 0; i < std::ssize(images) * bins; ++i) {
      const Index region = i / bins;
      const Index bin = i % bins;
      const Index image = images[region];
      require(image >= 0 && image < shape[0], "the index ", image, " is outside a batch of ", shape[0]);
      const float* corners = &regions[4 * region];
      const BinAxis rows = sampling.bin_axis(corners[1], corners[3], bin / sampling.width, sampling.height, shape[2]);
      const BinAxis columns = sampling.bin_axis(corners[0], corners[2], bin % sampling.width, sampling.width, shape[3]);
      for (Index c = 0; c < shape[1]; ++c) {
        const double* plane = &input[(image * shape[1] + c) * shape[2] * shape[3]];
        result[(region * shape[1] + c) * bins + bin] = sampling.pooled(plane, shape[3], rows, columns);
      }
    }
    return {tensor_like(outputs[0], result)};
  }
};

}  // namespace

void add_roi_align(Registry& registry) { registry["RoiAlign"] = std::make_shared<RoiAlignOperator>(); }

}  // namespace texelnet::layers
