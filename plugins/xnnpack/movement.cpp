// Layers that move elements. Most only make a new view of their input's buffer.

#include <algorithm>

#include "builder.hpp"

namespace texelnet::xnnpack {
namespace {

void pass_on(Builder& builder, const Layer& layer) {
  need(layer.raw.output_count == 1, "it must have one output");
  builder.set_output(layer, builder.input(layer));
}

void reshape(Builder& builder, const Layer& layer) {
  const View in = builder.input(layer, 0, plain_order(layer.rank()));
  const Sizes shape = layer.output_shape();
  builder.set_output(layer, {{shape, Layout::dense(shape, plain_order(shape.size())).strides, in.offset}, in.buffer});
}

void transpose(Builder& builder, const Layer& layer) {
  Order order;
  for (std::size_t i = 0; i < layer.rank(); ++i) {
    order.push_back(layer.axis(layer.integer("perm", static_cast<std::int64_t>(layer.rank() - 1 - i), i)));
  }
  const View in = builder.input(layer);
  builder.set_output(layer, {{permuted(in.shape, order), permuted(in.strides, order), in.offset}, in.buffer});
}

void split(Builder& builder, const Layer& layer) {
  const std::size_t axis = layer.axis(layer.integer("axis", 0));
  View part = builder.input(layer);
  for (std::size_t i = 0; i < layer.raw.output_count; ++i) {
    part.shape = layer.output_shape(i);
    builder.set_output(layer, part, i);
    part.offset += part.shape[axis] * part.strides[axis];
  }
}

void slice(Builder& builder, const Layer& layer) {
  View part = builder.input(layer);
  const auto item = [&](std::size_t input, std::size_t i, std::int64_t fallback) {
    return layer.has_input(input) && i < layer.input(input).count ? layer.integers(input)[i] : fallback;
  };
  for (std::size_t i = 0; i < layer.input(1).count; ++i) {
    const std::size_t axis = layer.axis(item(3, i, static_cast<std::int64_t>(i)));
    const std::int64_t start = item(1, i, 0);
    const auto size = static_cast<std::int64_t>(part.shape[axis]);
    need(item(4, i, 1) > 0, "its steps must be positive");
    part.offset += std::clamp<std::int64_t>(start < 0 ? start + size : start, 0, size) * part.strides[axis];
    part.strides[axis] *= std::min(item(4, i, 1), size);
  }
  part.shape = layer.output_shape();
  builder.set_output(layer, part);
}

void concatenate(Builder& builder, const Layer& layer) {
  const std::size_t axis = layer.axis(layer.integer("axis", 1));
  View part = builder.output(layer, builder.order_of(layer));
  for (std::size_t i = 0; i < layer.raw.input_count; ++i) {
    part.shape = layer.shape(i);
    builder.program.add_copy(builder.input(layer, i), part);
    part.offset += part.shape[axis] * part.strides[axis];
  }
}

// A copy for each index, so this suits the few that shuffle channels or pick a column.
void gather(Builder& builder, const Layer& layer) {
  const std::int64_t* indices = layer.integers(1);
  need(layer.input(1).rank <= 1 && layer.input(1).count <= 4096, "its indices must be one short list");
  const std::size_t axis = layer.axis(layer.integer("axis", 0));
  const View in = builder.input(layer);
  const auto size = static_cast<std::int64_t>(in.shape[axis]);
  Sizes shape = in.shape;
  shape[axis] = layer.input(1).count;
  View out = builder.program.temporary(shape, plain_order(shape.size()));
  for (std::size_t i = 0; i < shape[axis]; ++i) {
    need(indices[i] >= -size && indices[i] < size, "an index is out of range");
    View from = in;
    View to = out;
    from.shape[axis] = to.shape[axis] = 1;
    from.offset += (indices[i] + size) % size * in.strides[axis];
    to.offset += i * out.strides[axis];
    builder.program.add_copy(from, to);
  }
  const Sizes result = layer.output_shape();
  builder.set_output(layer, {Layout::dense(result, plain_order(result.size())), out.buffer});
}

// Both tensors are seen with six axes: batch, channels, rows, columns, and the rows and columns of a block.
void depth_to_space(Builder& builder, const Layer& layer) {
  const std::size_t block = layer.integer("blocksize", 1);
  View in = builder.input(layer);
  View out = builder.output(layer, with_last(1, 4));
  const bool by_channel = layer.text("mode", "DCR") == "CRD";
  const std::size_t column = in.strides[1] * (by_channel ? 1 : out.shape[1]);
  in.shape = {in.shape[0], out.shape[1], in.shape[2], in.shape[3], block, block};
  in.strides[1] *= by_channel ? block * block : 1;
  in.strides.insert(in.strides.end(), {column * block, column});
  out.shape = in.shape;
  out.strides = {out.strides[0],         out.strides[1], out.strides[2] * block,
                 out.strides[3] * block, out.strides[2], out.strides[3]};
  builder.program.add_copy(in, out);
}

void pad(Builder& builder, const Layer& layer) {
  need(layer.text("mode", "constant") == "constant", "only constant padding is supported");
  need(!layer.has_input(3) && layer.rank() > 0, "its pads must be for every axis");
  const std::int64_t* pads = layer.integers(1);
  const std::int64_t* middle = pads + layer.rank();
  need(std::none_of(pads, middle + layer.rank(), [](std::int64_t size) { return size < 0; }), "it cannot crop");
  const float value = layer.scalar(2, 0);
  const Order order = builder.order_of(layer);
  const Sizes shape = permuted(layer.shape(), order);
  const Sizes before = permuted({pads, middle}, order);
  const Sizes after = permuted({middle, middle + layer.rank()}, order);
  const View in = builder.input(layer, 0, order);
  const View out = builder.output(layer, order);
  add_pad(builder.program, in, out, shape, before, after, value);
}

// A copy that reads each pixel several times.
void repeat_pixels(Builder& builder, const Layer& layer, std::string_view coordinates) {
  const std::string_view rounding = layer.text("nearest_mode", "round_prefer_floor");
  need(coordinates == "asymmetric" ? rounding == "floor" : coordinates == "half_pixel" && rounding.starts_with("round"),
       "its nearest_mode does not just repeat pixels");
  View in = builder.input(layer);
  View out = builder.output(layer, builder.order_of(layer));
  for (std::size_t axis : {2, 3}) {
    need(out.shape[axis] % in.shape[axis] == 0, "it must enlarge by a whole factor");
    const std::size_t factor = out.shape[axis] / in.shape[axis];
    need(layer.integer("multiplies_by_step", 0) == 0 || (factor & (factor - 1)) == 0,
         "LiteRT's rounding may not just repeat pixels");
    in.shape.push_back(factor);
    in.strides.push_back(0);
    out.strides.push_back(out.strides[axis]);
    out.strides[axis] *= factor;
  }
  out.shape = in.shape;
  builder.program.add_copy(in, out);
}

// XNNPACK works the scales out from the sizes, so a size must not have been rounded.
void need_exact_scales(const Layer& layer) {
  need(layer.text("keep_aspect_ratio_policy", "stretch") == "stretch", "it cannot keep the aspect ratio");
  if (layer.has_input(3) && layer.input(3).count > 0) return;
  for (std::size_t i = 0; i < layer.input(2).count; ++i) {
    const std::size_t axis = layer.axis(layer.integer("axes", static_cast<std::int64_t>(i), i));
    need(layer.floats(2)[i] * static_cast<float>(layer.shape()[axis]) == static_cast<float>(layer.output_shape()[axis]),
         "its scales must give whole sizes");
  }
}

void resize(Builder& builder, const Layer& layer) {
  const Sizes from = layer.shape();
  const Sizes to = layer.output_shape();
  need(from.size() == 4 && from[0] == to[0] && from[1] == to[1], "it must resize the last two of four axes");
  need_exact_scales(layer);
  std::string_view coordinates = layer.text("coordinate_transformation_mode", "half_pixel");
  if (coordinates == "pytorch_half_pixel" && to[2] > 1 && to[3] > 1) coordinates = "half_pixel";
  if (layer.text("mode", "nearest") == "nearest") return repeat_pixels(builder, layer, coordinates);

  need(layer.text("mode", "") == "linear" && layer.integer("antialias", 0) == 0, "it has no such filter");
  const std::map<std::string_view, std::uint32_t> flags{
      {"half_pixel", 0}, {"align_corners", XNN_FLAG_ALIGN_CORNERS}, {"asymmetric", XNN_FLAG_TENSORFLOW_LEGACY_MODE}};
  need(flags.count(coordinates) != 0, "it has no such coordinate_transformation_mode");
  const View in = builder.input(layer, 0, with_last(1, 4));
  const View out = builder.output(layer, with_last(1, 4));
  add_bilinear_resize(builder.program, in, out, flags.at(coordinates));
}

}  // namespace

Rules movement_rules() {
  return {{"Identity", pass_on},
          {"Dropout", pass_on},
          {"Reshape", reshape},
          {"Flatten", reshape},
          {"Squeeze", reshape},
          {"Unsqueeze", reshape},
          {"Split", split},
          {"Slice", slice},
          {"Concat", concatenate},
          {"Transpose", transpose},
          {"Pad", pad},
          {"Resize", resize},
          {"Gather", gather},
          {"DepthToSpace", depth_to_space}};
}

}  // namespace texelnet::xnnpack
