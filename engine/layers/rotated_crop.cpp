#include <algorithm>
#include <cmath>

#include "core/data_type.hpp"
#include "layers/lowering.hpp"
#include "layers/registry.hpp"
#include "shaders.hpp"

namespace texelnet::layers {
namespace {

// Along each axis of an antialiased pixel.
constexpr int most_crop_samples = 32;

double sample_plane(const double* plane, Index height, Index width, double x, double y) {
  const double left = std::floor(x - 0.5);
  const double top = std::floor(y - 0.5);
  double sum = 0;
  for (const double row : {top, top + 1}) {
    for (const double column : {left, left + 1}) {
      if (!(row >= 0 && row < static_cast<double>(height) && column >= 0 && column < static_cast<double>(width)))
        continue;
      const double weight = (1 - std::abs(row + 0.5 - y)) * (1 - std::abs(column + 0.5 - x));
      sum += weight * plane[static_cast<Index>(row) * width + static_cast<Index>(column)];
    }
  }
  return sum;
}

class RotatedCropKernel final : public ir::Kernel {
 public:
  RotatedCropKernel(Sizes input, Sizes output, int most_samples)
      : input_(std::move(input)), output_(std::move(output)), most_samples_(most_samples) {}

  ir::KernelTraits traits() const override { return {.has_variants = true}; }

  KernelCode write(ir::Accessors& accessors, const ir::Variant& /*variant*/) const override {
    return {KernelCode::Computes::slice,
            shaders::rotated_crop,
            {{"fetch", accessors.fetch(0, ir::Form::slice)},
             {"box", accessors.fetch(1, ir::Form::slice)},
             {"image", surely_equal(input_[0], 1) ? "0" : "n"},
             {"height", accessors.number(input_[2])},
             {"width", accessors.number(input_[3])},
             {"rows", output_[2].fixed()},
             {"columns", output_[3].fixed()},
             {"most_samples", most_samples_}},
            std::vector<ir::Turns>(most_samples_ > 1 ? 1 : 0, {1})};
  }

 private:
  Sizes input_;
  Sizes output_;
  int most_samples_;
};

class RotatedCropOperator : public GpuOperator {
 public:
  Signature signature() const override { return {.min_inputs = 2, .max_inputs = 2}; }

  void check(const graph::Attributes& attributes) const override {
    const Integers size = attributes.integers("size");
    require(size.size() == 2 && size[0] > 0 && size[1] > 0, "its size must be a height and a width");
  }

  std::vector<Operand> infer(const Call& call) const override {
    const Sizes& boxes = call.sizes(1);
    require(call.rank() == 4 && element_count(call.sizes()) > 0 && is_floating(call.type()),
            "its input must be a picture of real numbers with its channels first, not ", call.sizes(), " ",
            call.type());
    require(boxes.size() == 2 && boxes[1] == 5 &&
                (surely_equal(call.sizes()[0], 1) || call.sizes()[0] == boxes[0] || call.sizes()[0] == 1),
            "boxes of shape ", boxes, " do not suit an input of shape ", call.sizes(), ": each is a row of 5");
    const Integers size = call.attributes.integers("size");
    return {{{boxes[0], call.sizes()[1], size[0], size[1]}, call.type()}};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    const RotatedCropKernel kernel(lowering.call.sizes(), lowering.output_shape(), most_samples(lowering.call));
    const Term* result = lowering.terms.kernel(kernel, lowering.output_shape(), {lowering.input(0), lowering.input(1)});
    return {lowering.terms.with_exact_operand(1, result)};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    const Shape& input = call.shape();
    const Shape& output = outputs[0].shape();
    const std::vector<double> picture = doubles_of(call.value(0));
    const std::vector<double> boxes = doubles_of(call.value(1));
    const auto samples_for = [most = static_cast<double>(most_samples(call))](double pixels) {
      return static_cast<int>(std::fmin(std::fmax(std::ceil(std::abs(pixels) - 1e-3), 1), most));
    };
    std::vector<double> result(element_count(output));
    Shape at(4);
    for (double& value : result) {
      const double* box = &boxes[5 * at[0]];
      const double* plane = &picture[(at[0] % input[0] * input[1] + at[1]) * input[2] * input[3]];
      const double pixel_width = box[2] / static_cast<double>(output[3]);
      const double pixel_height = box[3] / static_cast<double>(output[2]);
      const int across = samples_for(pixel_width);
      const int down = samples_for(pixel_height);
      for (int row = 0; row < down; ++row) {
        for (int column = 0; column < across; ++column) {
          const double u = (static_cast<double>(at[3]) + (column + 0.5) / across) * pixel_width - box[2] / 2;
          const double v = (static_cast<double>(at[2]) + (row + 0.5) / down) * pixel_height - box[3] / 2;
          value += sample_plane(plane, input[2], input[3], box[0] + u * std::cos(box[4]) - v * std::sin(box[4]),
                                box[1] + u * std::sin(box[4]) + v * std::cos(box[4]));
        }
      }
      value /= across * down;
      advance(at, output);
    }
    return {tensor_like(outputs[0], result)};
  }

 private:
  static int most_samples(const Call& call) { return call.attributes.flag("antialias") ? most_crop_samples : 1; }
};

}  // namespace

void add_rotated_crop(Registry& registry) { registry["RotatedCrop"] = std::make_shared<RotatedCropOperator>(); }

}  // namespace texelnet::layers
