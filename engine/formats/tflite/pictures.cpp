// Operators on pictures that have no weights.

#include "formats/tflite/quantised.hpp"
#include "formats/tflite/rules.hpp"
#include "formats/tflite/windows.hpp"

namespace texelnet::tflite {
namespace {

void import_pool(Node& node, const char* layer) {
  enum { width = 3, height, activation };
  const Table& options = node.op.options;
  const Layer pool =
      Sliding::of(options).layer(layer).set("kernel_shape", Integers{options.integer(height), options.integer(width)});
  give_inputs_the_steps_of_the_result(node);
  const Symbol x = node.picture(0);
  const Symbol y =
      node.is("L2_POOL_2D") ? node.apply("Sqrt", node.apply(pool, node.apply("Mul", x, x))) : node.apply(pool, x);
  node.give_picture(node.activate(y, activation));
}

void import_local_normalization(Node& node, const char* layer) {
  enum { radius, bias, alpha, beta };
  const Table& options = node.op.options;
  const Index size = 2 * options.integer(radius) + 1;
  // The layer takes the mean of the squares, and this operator their sum.
  Layer normalization = layer_with(layer, "size", size);
  normalization.set("alpha", options.real(alpha) * static_cast<float>(size));
  normalization.set("bias", options.real(bias)).set("beta", options.real(beta));
  node.give_picture(node.apply(normalization, node.picture(0)));
}

void import_resize(Node& node, const char* layer) {
  const bool is_nearest = node.is("RESIZE_NEAREST_NEIGHBOR");
  const int first_field = is_nearest ? 0 : 2;
  const bool aligns_corners = node.op.options.byte(first_field) != 0;
  const bool has_half_pixels = node.op.options.byte(first_field + 1) != 0;
  require_support(!aligns_corners || !has_half_pixels, "it cannot both align corners and centre pixels");
  const char* centred = is_nearest ? "tf_half_pixel_for_nn" : "half_pixel";
  Layer resize = layer_with(layer, "coordinate_transformation_mode",
                            aligns_corners ? "align_corners" : (has_half_pixels ? centred : "asymmetric"));
  resize.set("mode", is_nearest ? "nearest" : "linear").set("axes", Integers{2, 3});
  resize.set("nearest_mode", aligns_corners ? "round_prefer_ceil" : "floor");
  if (is_nearest) resize.set("multiplies_by_step", 1);
  give_inputs_the_steps_of_the_result(node);
  node.give_picture(node.apply(resize, node.picture(0), left_out, left_out, node.plain(1)));
}

void import_depth_move(Node& node, const char* layer) {
  enum { block_size };
  node.give_picture(node.apply(layer_with(layer, "blocksize", node.op.options.integer(block_size)), node.picture(0)));
}

// A size of a new shape: that of one of a picture's axes, or else 1, times a fraction.
struct SizeFrom {
  static constexpr Index one = 4;
  Index axis;
  Index times = 1;
  Index over = 1;
};

Symbol reshape_by_sizes(Node& node, const Symbol& x, const Symbol& picture, std::initializer_list<SizeFrom> sizes) {
  Integers axes;
  Integers numerators;
  Integers denominators;
  for (const SizeFrom& size : sizes) {
    axes.push_back(size.axis);
    numerators.push_back(size.times);
    denominators.push_back(size.over);
  }
  const Symbol known = node.apply(layer_with("Concat", "axis", Index{0}), node.apply("Shape", picture), list_of({1}));
  const Symbol products = node.apply("Mul", node.apply("Gather", known, list_of(axes)), list_of(numerators));
  return node.apply("Reshape", x, node.apply("Div", products, list_of(denominators)));
}

// Input 1 has the block's height and width. Input 2 has what is added or cropped at the top, bottom, left and right.
// A sequence has only the first of each, and counts as a picture that is one pixel wide.
void import_batch_move(Node& node, const char* /*layer*/) {
  Integers block = node.integers(1);
  const bool is_sequence = block.size() == 1 && node.input(0).rank() == 3;
  require_support(block.size() == 2 || is_sequence, "its block needs a length, or a height and a width");
  block.resize(2, 1);
  require(block[0] > 0 && block[1] > 0, "its block cannot be ", block);
  const Index rows = block[0];
  const Index columns = block[1];
  constexpr Index one = SizeFrom::one;
  const Symbol edges = node.apply("Reshape", node.transpose(node.plain(2), {1, 0}), list_of({-1}));
  const Symbol given =
      is_sequence ? node.apply("Unsqueeze", node.arrange(node.input(0), {0, 2, 1}), list_of({3})) : node.picture(0);
  const auto give = [&](const Symbol& y) {
    is_sequence ? node.give(node.apply("Squeeze", y, list_of({3})), {0, 2, 1}) : node.give_picture(y);
  };
  const auto pad = [&](const Symbol& x, const Symbol& by) {
    return node.apply(Layer("Pad"), x, by, left_out, list_of(is_sequence ? Integers{2} : Integers{2, 3}));
  };

  if (node.is("SPACE_TO_BATCH_ND")) {
    const Symbol x = pad(given, edges);
    Symbol y = reshape_by_sizes(node, x, x, {{0}, {1}, {2, 1, rows}, {one, rows}, {3, 1, columns}, {one, columns}});
    y = node.transpose(y, {3, 5, 0, 1, 2, 4});
    give(reshape_by_sizes(node, y, x, {{0, rows * columns}, {1}, {2, 1, rows}, {3, 1, columns}}));
  } else {
    const Symbol& x = given;
    Symbol y = reshape_by_sizes(node, x, x, {{one, rows}, {one, columns}, {0, 1, rows * columns}, {1}, {2}, {3}});
    y = node.transpose(y, {2, 3, 4, 0, 5, 1});
    y = reshape_by_sizes(node, y, x, {{0, 1, rows * columns}, {1}, {2, rows}, {3, columns}});
    give(pad(y, node.apply("Neg", edges)));
  }
}

}  // namespace

Rules picture_rules() {
  static constexpr Rule rules[]{
      {"AVERAGE_POOL_2D", import_pool, "AveragePool"},
      {"L2_POOL_2D", import_pool, "AveragePool"},
      {"MAX_POOL_2D", import_pool, "MaxPool", Rule::picks},
      {"LOCAL_RESPONSE_NORMALIZATION", import_local_normalization, "LRN"},
      {"RESIZE_BILINEAR", import_resize, "Resize"},
      {"RESIZE_NEAREST_NEIGHBOR", import_resize, "Resize", Rule::picks},
      {"DEPTH_TO_SPACE", import_depth_move, "DepthToSpace", Rule::picks},
      {"SPACE_TO_DEPTH", import_depth_move, "SpaceToDepth", Rule::picks},
      {"BATCH_TO_SPACE_ND", import_batch_move, nullptr, Rule::picks},
      {"SPACE_TO_BATCH_ND", import_batch_move, nullptr, Rule::picks},
  };
  return rules;
}

}  // namespace texelnet::tflite
