// Builds networks that use every shader of the engine between them, and draws a frame of each. It looks at no result.
// Its arguments are models for the shaders that only an importer can reach.

#include <GLES3/gl3.h>
// These need the types above.
#include <GLES2/gl2ext.h>

#include <iostream>
#include <nlohmann/json.hpp>
#include <numeric>
#include <string>
#include <texelnet/texelnet.hpp>
#include <vector>

#include "host_context.hpp"

namespace {

namespace tn = texelnet;

constexpr int side = 16;

// Values that differ, so that nothing can be folded away.
tn::Tensor varied(const tn::Shape& shape) {
  std::vector<float> values(std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies()));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i * i % 1009 + 1) / 4093;
  return {shape, std::move(values)};
}

tn::Conv conv(int outputs, int inputs, int size) {
  return tn::Conv(varied({outputs, inputs, size, size}), varied({outputs})).pad(size / 2);
}

tn::Network dense_convolutions() {
  tn::Network network;
  const tn::Value first = network.input("picture", {1, 3, side, side}).then(conv(16, 3, 3)).then(tn::Relu());
  network.output("residual", first.then(conv(16, 16, 1)) + first);
  // Its weights fill several uniform blocks, so its sum spans draws where the device can blend.
  network.output("deep", network.input("features", {1, 128, side, side}).then(conv(8, 128, 3)));
  return network;
}

tn::Network one_convolution(int inputs = 8) {
  tn::Network network;
  network.output("result", network.input("features", {1, inputs, side, side}).then(conv(16, inputs, 3)));
  return network;
}

tn::Network other_convolutions() {
  tn::Network network;
  const tn::Value features = network.input("features", {2, 8, side, side});
  network.output("depthwise", features.then(conv(8, 1, 3).groups(8).stride(2)).then(tn::SiLU()));
  network.output("grouped", features.then(tn::Relu()).then(conv(12, 4, 3).groups(2).dilation(2)));
  network.output("transposed", features.then(tn::ConvTranspose(varied({8, 4, 2, 2})).stride(2)));
  return network;
}

// Two siblings, and a squeeze-and-excite block whose small passes run inside one another.
tn::Network merged_passes() {
  tn::Network network;
  const tn::Value features = network.input("features", {1, 8, 4, 4});
  const tn::Value left = features.then(conv(8, 8, 1)).then(tn::Relu());
  const tn::Value right = features.then(conv(8, 8, 1)).then(tn::Relu());
  const tn::Value gate = left.then(tn::GlobalAveragePool()).then(conv(4, 8, 1)).then(tn::Relu()).then(conv(8, 4, 1));
  network.output("gated", right.then(conv(8, 8, 3)) * gate.then(tn::Sigmoid()));
  return network;
}

tn::Network other_kernels() {
  const tn::CustomLayer custom("Shift",
                               "vec4 compute(int x, int y, int s, int n) { return fetch_input0(x + 1, y, s, n); }");
  tn::Network network;
  const tn::Value features = network.input("features", {1, 6, 7, 5});
  const tn::Value padded = features.then(tn::Pad({0, 0, 1, 1, 0, 0, 1, 1}).set("mode", "reflect"));
  const tn::Value joined = features.then(tn::Concat(), {features.then(tn::Tanh())});
  const tn::Value rows = features.then(tn::Reshape({15, 14}));
  network.output("pool", padded.then(tn::MaxPool(3).stride(2)));
  network.output("resize", joined.then(tn::Resize(9, 11)));
  network.output("softmax", features.then(tn::Softmax(1)));
  network.output("indices", features.then(tn::ArgMax(1)));
  network.output("sums", features.then(tn::Layer("CumSum").operand(1, tn::Tensor::from_integers({}, {3}))));
  network.output("product", rows.then(tn::MatMul(), {rows.then(tn::Transpose({1, 0}))}));
  network.output("sampled", features.then(tn::GridSample(), {network.input("grid", {1, 4, 4, 2})}));
  const tn::Layer top_three = tn::Layer("TopK").operand(1, tn::Tensor::from_integers({1}, {3})).outputs(2);
  const std::vector<tn::Value> best = rows.then_all(top_three, {});
  for (const std::string reduction : {"none", "mean"}) {
    const tn::Layer scatter = tn::Layer("ScatterElements").set("axis", 1).set("reduction", reduction);
    network.output("scattered_" + reduction, rows.then(scatter, {best[1], best[0]}));
  }
  network.output("crop", features.then(tn::RotatedCrop(4, 4).set("antialias", 1), {network.input("box", {1, 5})}));
  network.output("custom", features.then(custom));
  const tn::Value whole = features.then(tn::Cast(tn::DataType::int32));
  const tn::Value third = whole.then(tn::Pow(), {whole}) / network.constant(tn::Tensor::from_integers({}, {3}));
  network.output("integers", third.then(tn::Cast(tn::DataType::float32)));  // As integers, garbage would be refused.
  return network;
}

tn::Network computed_operands() {
  tn::Network network;
  const tn::Value features = network.input("features", {1, 6, side, side});
  const tn::Value filters = network.input("filters", {6, 6, 3, 3});
  network.output("conv", features.then(tn::Layer("Conv").pad(1), {filters}));
  network.output("transposed", features.then(tn::Layer("ConvTranspose").stride(2), {filters}));
  network.output("depthwise", features.then(tn::Layer("Conv").groups(6), {network.input("template", {6, 1, 4, 4})}));
  const std::vector<tn::Value> pooled = features.then_all(tn::MaxPool(2).stride(2).outputs(2));
  const tn::Layer unpool = tn::Layer("MaxUnpool").set("kernel_shape", tn::Integers{2, 2}).stride(2);
  network.output("unpooled", pooled[0].then(unpool, {pooled[1]}));
  const tn::Layer align =
      tn::Layer("RoiAlign").set("output_width", 3).operand(2, tn::Tensor::from_integers({2}, {0, 0}));
  network.output("regions", features.then(align, {network.input("boxes", {2, 4})}));
  return network;
}

// One token's attention to a cache of open length, and two small layers that share a program but not an activation.
tn::Network token_and_shared_programs() {
  tn::Network network;
  const tn::Value cache = network.input("cache", {1, 2, tn::any_size, 8});
  const tn::Layer attention = tn::Layer("Attention").set("is_causal", 1);
  network.output("attended", network.input("query", {1, 4, 1, 8}).then(attention, {cache, cache}));
  tn::Value features = network.input("features", {1, 16, 4, 4}).then(tn::Slice(1, 8, 16)).then(tn::MaxPool(3).pad(1));
  for (int i = 0; i < 3; ++i)
    features = features.then(conv(8, 8, 3)).then(tn::Tanh()).then(conv(8, 8, 3)).then(tn::SiLU());
  network.output("activated", features);
  return network;
}

// Returns the engine's report.
nlohmann::json draw_frame(const tn::Network& network, const tn::Context& context, const tn::Options& options) {
  tn::Engine engine(network, context, options);
  std::vector<tn::Tensor> inputs;
  for (const tn::TensorInfo& input : engine.inputs()) inputs.push_back(varied(input.shape));
  engine.run(inputs);
  return nlohmann::json::parse(engine.report());
}

// A hint that does not fit is ignored, and the variant would then go untried.
void require_variant(const nlohmann::json& report, const std::string& words) {
  for (const nlohmann::json& pass : report.at("passes")) {
    if (pass.at("variant").get<std::string>().find(words) != std::string::npos) return;
  }
  throw std::runtime_error("no pass has the variant \"" + words + "\": " + report.at("passes").dump());
}

void draw_convolutions(const tn::Context& context, const tn::Options& options) {
  for (const std::string weights : {"uniform", "texture"}) {
    const tn::Options hinted = tn::Options(options).hint("conv.weights", weights);
    require_variant(
        draw_frame(dense_convolutions(), context, tn::Options(hinted).hint("device.small_uniform_blocks", "1")),
        weights);
    require_variant(draw_frame(one_convolution(), context, tn::Options(hinted).hint("conv.taps", "3")), "3 taps");
    // A GPU that has no room for such a block, or for three taps with it, takes what it can.
    for (const char* block : {"1x2", "2x2", "2x4"}) {
      const tn::Options wide = tn::Options(hinted).hint("conv.block", block).hint("conv.taps", "3");
      require_variant(draw_frame(one_convolution(), context, wide), weights);
    }
  }
  // The Pi has the registers for Winograd only with few channels.
  const tn::Options winograd = tn::Options(options).hint("conv.winograd", "1");
  draw_frame(one_convolution(), context, winograd);
  require_variant(draw_frame(one_convolution(1), context, winograd), "Winograd");
  const tn::Options in_halves = tn::Options(options).arithmetic(tn::Precision::fp16).hint("conv.arithmetic", "fp16");
  require_variant(draw_frame(one_convolution(), context, in_halves), "fp16 arithmetic");
  for (const std::string passes : {"2", "3"}) {
    require_variant(draw_frame(one_convolution(), context, tn::Options(options).hint("conv.passes", passes)),
                    passes + " passes");
  }
  draw_frame(merged_passes(), context, options);
  draw_frame(other_convolutions(), context, options);
}

GLuint make_texture(GLenum target) {
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(target, texture);
  if (target == GL_TEXTURE_2D) glTexImage2D(target, 0, GL_RGBA8, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  return texture;
}

void draw_pictures(const tn::Context& context, const tn::Options& options) {
  tn::Network network;
  network.output("result", network.input("picture", {1, 3, side, side}).then(tn::Sqrt()));
  tn::Engine engine(network, context, options);
  const auto draw = [&](const tn::Source& source, const tn::Target& target) {
    if (!engine.submit(source, target)) throw std::runtime_error("the engine refused a frame");
  };

  const std::vector<std::uint8_t> bytes(4 * side * side);
  const tn::Target texture = tn::Target().texture(make_texture(GL_TEXTURE_2D), side, side);
  draw(tn::Source().rgb(bytes.data(), side, side), texture);
  draw(tn::Source().rgb(bytes.data(), side, side).antialias(), tn::Target(texture).blend());
  draw(tn::Source().output(engine, "result"), texture);
  draw(tn::Source().yuv420(bytes.data(), bytes.data(), bytes.data(), side, side), texture);
  draw(tn::Source().texture(make_texture(GL_TEXTURE_2D), side, side), tn::Target(texture).channel(1));

  // An external texture with no image reads as black, which is enough to compile and draw.
  const std::array<float, 16> identity{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
  draw(tn::Source().external_texture(make_texture(GL_TEXTURE_EXTERNAL_OES), side, side, identity), texture);
  glFinish();
}

}  // namespace

int main(int argc, char** argv) try {
  enter_host_context();
  const tn::Context context = tn::Context::current();
  for (const tn::Precision precision : {tn::Precision::fp16, tn::Precision::fp32}) {
    const tn::Options options = tn::Options().precision(precision);
    draw_convolutions(context, options);
    draw_frame(other_kernels(), context, options);
    draw_frame(computed_operands(), context, options);
    draw_frame(token_and_shared_programs(), context, tn::Options(options).shape("cache", {1, 2, 20, 8}));
    draw_pictures(context, options);
    for (int i = 1; i < argc; ++i) draw_frame(tn::load_onnx(argv[i]), context, options);
  }
} catch (const std::exception& error) {
  std::cerr << "every_kernel: " << error.what() << '\n';
  return 1;
}
