#include "layers/volumes.hpp"

#include "layers/window.hpp"

namespace texelnet::layers {
namespace {

class WithVolumes final : public GpuOperator {
 public:
  WithVolumes(std::shared_ptr<const GpuOperator> flat, Composite::Compose compose)
      : flat_(std::move(flat)), deep_({}, compose) {}

  Signature signature() const override { return flat_->signature(); }
  void check(const graph::Attributes& attributes) const override { flat_->check(attributes); }
  bool only_picks(const Call& call) const override { return flat_->only_picks(call); }
  bool absorbs_affine(const Call& call) const override { return of(call).absorbs_affine(call); }
  std::optional<graph::OutputAxes> as_weighted_sum(const Call& call) const override {
    return of(call).as_weighted_sum(call);
  }
  double steps(const Call& call, const Sizes& output) const override { return of(call).steps(call, output); }
  std::vector<Operand> infer(const Call& call) const override { return of(call).infer(call); }
  std::vector<const Term*> lower(const Lowering& lowering) const override { return of(lowering.call).lower(lowering); }
  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    return of(call).reference(call, outputs);
  }

 private:
  const GpuOperator& of(const Call& call) const { return call.rank() == 5 ? deep_ : *flat_; }

  std::shared_ptr<const GpuOperator> flat_;
  Composite deep_;
};

enum class Axes { plane, depth };

// The call's layer for the height and the width. Or for the depth, with a width that it leaves as it is.
Layer layer_for(const Call& call, const char* op, Axes axes, Size width = 0) {
  Layer layer(op);
  for (const auto& [name, value] : call.attributes.values) {
    const auto* given = std::get_if<Integers>(&value);
    if (given == nullptr) {
      layer.set(name, value);
      continue;
    }
    const std::size_t count = name == "pads" ? 6 : 3;
    const Integers all = given->size() == 1 ? Integers(count, given->front()) : *given;
    require(all.size() >= count, name, " needs ", count, " numbers, not ", all.size());
    const Index neutral = name == "output_shape" ? width.fixed() : name == "pads" || name == "output_padding" ? 0 : 1;
    Integers own;
    for (std::size_t i = all.size() - count; i < all.size(); i += 3) {
      own.insert(own.end(), {all[axes == Axes::plane ? i + 1 : i], axes == Axes::plane ? all[i + 2] : neutral});
    }
    layer.set(name, own);
  }
  return layer;
}

// From {batch, channels, depth, ...} to pictures of {batch * depth, channels, height, width}, and back.
Part as_pictures(Composer& composer, Part x) {
  Integers order{0, 2, 1, 3, 4, 5};
  order.resize(x->rank());
  const Sizes& shape = x->shape();
  return composer.reshape(composer.transpose(x, order),
                          {shape[0] * shape[2], any_size, shape[shape.size() - 2], shape.back()});
}

Part as_volumes(Composer& composer, Part pictures, const Size& batch) {
  const Sizes shape{batch, pictures->size(0) / batch, pictures->size(1), pictures->size(2), pictures->size(3)};
  return composer.transpose(composer.reshape(pictures, shape), {0, 2, 1, 3, 4});
}

// Applies a layer for the depth to all of a volume's pixels as one row.
Part along_depth(Composer& composer, const Layer& layer, Part x, Parts inputs) {
  inputs.insert(inputs.begin(), composer.reshape(x, {x->size(0), x->size(1), x->size(2), x->size(3) * x->size(4)}));
  const Part y = composer.apply(layer, inputs);
  return composer.reshape(y, {y->size(0), y->size(1), y->size(2), x->size(3), x->size(4)});
}

Parts pool_volume(Composer& composer, const char* op) {
  const Call& call = composer.call;
  require_support(call.output_count == 1, "its indices are not supported for windows of 3 axes");
  const Part x = composer.input(0);
  const Part planes = composer.apply(layer_for(call, op, Axes::plane), {as_pictures(composer, x)});
  return {along_depth(composer, layer_for(call, op, Axes::depth), as_volumes(composer, planes, x->size(0)), {})};
}

Shape shape_of_filters(const Call& call) {
  require(call.rank(1) == 5, "weights of shape ", call.sizes(1), " do not suit an input of shape ", call.sizes());
  return call.shape(1);
}

}  // namespace

std::shared_ptr<const graph::Operator> with_volumes(std::shared_ptr<const GpuOperator> flat,
                                                    Composite::Compose compose) {
  return std::make_shared<WithVolumes>(std::move(flat), compose);
}

// The planes under a window become further channels.
Parts convolve_volume(Composer& composer) {
  const Call& call = composer.call;
  const Shape filters = shape_of_filters(call);
  const Part x = composer.input(0);
  const Layer for_depth = layer_for(call, "Conv", Axes::depth);
  const Slide depth =
      Window::sliding(graph::Access::data(for_depth).attributes, {1, 1, x->size(2), 1}, {filters[2], 1}).y;
  const Part padded =
      composer.apply("Pad", {x, composer.list({depth.pad_before, depth.pad_after}), nullptr, composer.list({2})});
  const Part pictures = as_pictures(composer, composer.windows(padded, 2, depth.kernel, depth.stride, depth.dilation));
  const Part flat = composer.reshape(composer.input(1), {filters[0], filters[1] * filters[2], filters[3], filters[4]});
  return {as_volumes(
      composer, composer.apply(layer_for(call, "Conv", Axes::plane), {pictures, flat, composer.input(2)}), x->size(0))};
}

// Each plane of the filters gives channels of its own. A second layer, whose weights are ones, adds those up in place.
Parts convolve_volume_transposed(Composer& composer) {
  const Call& call = composer.call;
  const Shape filters = shape_of_filters(call);
  const Part x = composer.input(0);
  const Index taps = filters[2];
  const Part flat = composer.reshape(composer.input(1), {filters[0], filters[1] * taps, filters[3], filters[4]});
  const Part planes = composer.apply(layer_for(call, "ConvTranspose", Axes::plane), {as_pictures(composer, x), flat});

  const Index channels = planes->size(1).fixed();
  std::vector<float> ones(folded_count({channels, taps}));
  for (Index channel = 0; channel < channels; ++channel) ones[channel * taps + channel % taps] = 1;
  const Layer for_depth =
      layer_for(call, "ConvTranspose", Axes::depth, planes->size(2) * planes->size(3)).groups(channels / taps);
  return {along_depth(composer, for_depth, as_volumes(composer, planes, x->size(0)),
                      {composer.constant(Tensor({channels, 1, taps, 1}, std::move(ones))), composer.input(2)})};
}

Parts max_pool_volume(Composer& composer) { return pool_volume(composer, "MaxPool"); }
Parts average_pool_volume(Composer& composer) { return pool_volume(composer, "AveragePool"); }

}  // namespace texelnet::layers
