// The faults of real drivers, imitated on the one at hand. Each imitation is also shown to bite.

#include <filesystem>
#include <nlohmann/json.hpp>

#include "embedding/host.hpp"
#include "gl/resources.hpp"
#include "imitation/imitation.hpp"
#include "platform/contexts.hpp"

namespace texelnet::test {
namespace {

class DriverFaults : public testing::Test {
 protected:
  static Context context_with(const Imitation& imitation) {
    imitate(imitation, [](const char* name) { return reinterpret_cast<void*>(eglGetProcAddress(name)); });
    return Context::current(imitated_function);
  }

  // The same faults, under a name that the engine trusts.
  static Imitation disguised(Imitation imitation) {
    imitation.renderer = "Mali-G57";
    return imitation;
  }

  static bool is_right(const Network& network, const Context& context, const Options& options = Options()) {
    const std::vector inputs{random_tensor(network.inputs()[0].shape)};
    Engine engine(network, context, options);
    return is_close(run_source(engine, Source().tensor(inputs[0])), reference(network, inputs)[0], Tolerance().fp16);
  }

  // The calls of GL functions that start with `prefix`, as an engine is built for a renderer and used.
  template <class Use>
  static int calls_of(const std::string& prefix, const std::string& renderer, const Network& network, Options options,
                      const Use& use) {
    reset_gl_calls();
    Engine engine(network, spied_context(), options.hint("device.renderer", renderer));
    use(engine, std::vector{random_tensor(network.inputs()[0].shape)});
    return gl_calls_of(prefix);
  }

  static void run(Engine& engine, const std::vector<Tensor>& inputs) { engine.run(inputs); }

  Host host;
  Network several_pages = network_of(MaxPool(3).pad(1), {ramp({1, 40, 12, 12})});
  Options small_textures = Options().hint("device.max_texture_size", "16");
};

TEST_F(DriverFaults, InvalidatingNeverClearsAnEarlierPage) {
  for (const char* driver : {"chrome-android", "chrome-mac", "chrome-windows", "safari", "adreno-4xx"}) {
    const Imitation imitation = imitation_of(driver);
    EXPECT_TRUE(is_right(several_pages, context_with(imitation), small_textures)) << driver;
    EXPECT_FALSE(is_right(several_pages, context_with(disguised(imitation)), small_textures)) << driver;
  }
}

TEST_F(DriverFaults, TheHintSelectsWorkaroundsAndKeepsThoseOfTheRealDriver) {
  const Imitation windows = imitation_of("chrome-windows");
  EXPECT_TRUE(is_right(several_pages, context_with(disguised(windows)),
                       Options(small_textures).hint("device.renderer", windows.renderer)));
  EXPECT_TRUE(
      is_right(several_pages, context_with(windows), Options(small_textures).hint("device.renderer", "Mali-G57")));
}

TEST_F(DriverFaults, NoShaderSelectsWithMix) {
  const Context safari = context_with(imitation_of("safari"));
  const Tensor input = random_tensor({1, 5, 3, 2});
  const auto masked = [&](const Layer& layer) {
    Network network;
    const Value x = network.input("x", input.shape());
    const Value spare_channels_are_nan = x / x * x;  // NOLINT(misc-redundant-expression): 0 / 0 is the point.
    network.output("y", spare_channels_are_nan.then(layer));
    return network;
  };
  for (const Layer& layer : std::vector<Layer>{Softmax(1), ReduceMin({1}), Conv(random_tensor({3, 5, 1, 1})),
                                               Pow().operand(1, filled({}, 3))}) {
    EXPECT_TRUE(is_right(masked(layer), safari));
  }

  CustomLayer selecting("Selecting", R"(vec4 compute(int x, int y, int s, int n) {
      return mix(vec4(uintBitsToFloat(0x7f800000u)), fetch_input0(x, y, s, n), lessThan(ivec4(-1), ivec4(x))); })");
  selecting.reference([](const std::vector<Tensor>& inputs) { return inputs[0]; });
  EXPECT_FALSE(is_right(network_of(selecting, {input}), safari));
}

TEST_F(DriverFaults, NoShaderTakesAbsOfAnInteger) {
  const Context mac = context_with(imitation_of("intel-mac"));
  EXPECT_TRUE(is_right(network_of(Pad({0, 0, 2, 7, 0, 0, 1, 3}).set("mode", "reflect"), {ramp({1, 2, 3, 4})}), mac));

  CustomLayer mirrored("Mirrored",
                       "vec4 compute(int x, int y, int s, int n) { return fetch_input0(abs(-x), y, s, n); }");
  mirrored.reference([](const std::vector<Tensor>& inputs) { return inputs[0]; });
  EXPECT_FALSE(is_right(network_of(mirrored, {ramp({1, 2, 3, 4})}), mac));
}

TEST_F(DriverFaults, TheLastRowIsUploadedApartOnPowerVr) {
  const Image camera = random_image(6, 4);
  const auto takes_pixels = [&](const Context& context) -> bool {
    Engine engine(passing({1, 3, 4, 6}), context, exact_options());
    return is_within(run_source(engine, Source().rgba(camera.rgba.data(), 6, 4)), camera.planes(), 1e-5);
  };
  const Imitation powervr = imitation_of("powervr");
  EXPECT_TRUE(takes_pixels(context_with(powervr)));
  EXPECT_TRUE(is_right(several_pages, context_with(powervr), small_textures));
  EXPECT_FALSE(takes_pixels(context_with(disguised(powervr))));
  EXPECT_FALSE(is_right(several_pages, context_with(disguised(powervr)), small_textures));
}

TEST_F(DriverFaults, ExternalTexturesWorkWhereOnlyTheOlderExtensionIsListed) {
  const Context phone = context_with({.lacks_extension = "GL_OES_EGL_image_external_essl3"});
  const Image camera = random_image(6, 4);
  const GLuint pixels = texture_of(camera);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  EGLImage image = eglCreateImage(host.display, host.context, EGL_GL_TEXTURE_2D,
                                  reinterpret_cast<EGLClientBuffer>(std::uintptr_t{pixels}), nullptr);
  constexpr GLenum external_target = 0x8D65;
  GLuint external = 0;
  glGenTextures(1, &external);
  glBindTexture(external_target, external);
  reinterpret_cast<void (*)(GLenum, void*)>(eglGetProcAddress("glEGLImageTargetTexture2DOES"))(external_target, image);

  const std::array<float, 16> upright{1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1};
  Engine engine(passing({1, 3, 4, 6}), phone, exact_options());
  EXPECT_TRUE(
      is_within(run_source(engine, Source().external_texture(external, 6, 4, upright)), camera.planes(), 1.0 / 255));
  eglDestroyImage(host.display, image);
}

TEST_F(DriverFaults, AdrenoAndMaliGAreTimedByTheCpu) {
  const auto profile = [](Engine& engine, const std::vector<Tensor>& inputs) { engine.profile(inputs); };
  for (const char* renderer : {"Adreno (TM) 740", "Mali-G78"}) {
    EXPECT_EQ(calls_of("glBeginQuery", renderer, several_pages, Options(), profile), 0) << renderer;
  }
  EXPECT_GT(calls_of("glBeginQuery", "Mali-T860", several_pages, Options(), profile), 0);
}

TEST_F(DriverFaults, AdrenoGetsALongFrameInParts) {
  Network deep;
  Value x = deep.input("x", {1, 4, 3, 3});
  for (int i = 0; i < 24; ++i) x = x.then(MaxPool(3).pad(1));
  deep.output("y", x);
  EXPECT_EQ(calls_of("glFlush", "Adreno (TM) 630", deep, Options(), run),
            calls_of("glFlush", "Mali-G57", deep, Options(), run) + 3);
}

TEST_F(DriverFaults, ALongDrawGoesInPartsWithFlushesBetween) {
  const Network network = network_of(Conv(random_tensor({8, 240, 3, 3}, -0.1F, 0.1F)).pad(1), {ramp({2, 240, 19, 21})});
  for (const char* renderer : {"Mali-G31", "Adreno (TM) 630"}) {
    for (const char* work : {"3000", "1e6"}) {
      const Options short_jobs = Options().hint("device.longest_job", work);
      EXPECT_GT(calls_of("glFlush", renderer, network, short_jobs, run),
                calls_of("glFlush", renderer, network, Options(), run) + 2);
      EXPECT_TRUE(is_right(network, Context::current(), Options(short_jobs).hint("device.renderer", renderer)));
    }
  }
}

TEST_F(DriverFaults, PowerVrKeepsNoProgramBinaries) {
  const std::filesystem::path folder = std::filesystem::path(testing::TempDir()) / "texelnet powervr cache";
  std::filesystem::remove_all(folder);
  const Options cached = Options().cache(folder.string());
  EXPECT_EQ(calls_of("glGetProgramBinary", "PowerVR Rogue GE8320", several_pages, cached, run), 0);
  EXPECT_GT(calls_of("glGetProgramBinary", "Mali-G57", several_pages, cached, run), 0);
  EXPECT_EQ(calls_of("glProgramBinary", "PowerVR Rogue GE8320", several_pages, cached, run), 0);
  std::filesystem::remove_all(folder);
}

TEST_F(DriverFaults, OurContextsAreLeftWithNoFramebufferBound) {
  const std::shared_ptr<gl::Device> device = platform::open_egl(Api::gles);
  std::optional<gl::Texture> texture;
  std::optional<gl::Framebuffer> framebuffer;
  const auto bound = [&] { return gl::get_integer(device->gl(), GL_FRAMEBUFFER_BINDING); };
  {
    const gl::Device::Scope scope(*device);
    framebuffer.emplace(texture.emplace(*device, Storage::single_bits, Extent{1, 1, 1}, nullptr), 0, 1);
    EXPECT_NE(bound(), 0);
  }
  const gl::Device::Scope scope(*device);
  EXPECT_EQ(bound(), 0);
}

}  // namespace
}  // namespace texelnet::test
