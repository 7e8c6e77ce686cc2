#include "embedding/host.hpp"

namespace texelnet::test {
namespace {

class Sources : public testing::Test {
 protected:
  Engine engine_of(const Shape& shape, DataType type = DataType::float32) const {
    return {passing(shape, type), adopted, exact_options()};
  }

  Host host;
  Context adopted = Context::current();
};

// A picture whose pixel (x, y) is `pixel(x, y)`.
template <class Pixel>
Image image_from(int width, int height, const Pixel& pixel) {
  Image image{width, height, {}};
  for (int i = 0; i < width * height; ++i) {
    const std::uint8_t* bytes = pixel(i % width, i / width);
    image.rgba.insert(image.rgba.end(), bytes, bytes + 4);
  }
  return image;
}

Image turned_clockwise(const Image& from) {
  return image_from(from.height, from.width, [&](int x, int y) { return from.at(y, from.height - 1 - x); });
}

Image mirrored(const Image& from) {
  return image_from(from.width, from.height, [&](int x, int y) { return from.at(from.width - 1 - x, y); });
}

// Red lies outside `from`.
Image part_of(const Image& from, int left, int top, int width, int height) {
  static constexpr std::array<std::uint8_t, 4> red{255, 0, 0, 255};
  return image_from(width, height, [&](int x, int y) {
    const bool inside = x + left >= 0 && x + left < from.width && y + top >= 0 && y + top < from.height;
    return inside ? from.at(x + left, y + top) : red.data();
  });
}

Tensor channels_last(const Tensor& planes) { return reference(Transpose({0, 2, 3, 1}), {planes}); }

// Gives a texture other contents, as a host may.
GLuint specify(GLuint texture, GLenum internal, GLenum format, GLenum type, const void* pixels) {
  if (texture == 0) glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(internal), 4, 4, 0, format, type, pixels);
  return texture;
}

TEST_F(Sources, OfOneChannelAreGrey) {
  const std::vector<std::uint8_t> bytes(16, 204);
  const std::vector<float> floats(16, 0.8F);
  for (const GLuint texture : {specify(0, GL_R8, GL_RED, GL_UNSIGNED_BYTE, bytes.data()),
                               specify(0, GL_LUMINANCE, GL_LUMINANCE, GL_UNSIGNED_BYTE, bytes.data()),
                               specify(0, GL_R32F, GL_RED, GL_FLOAT, floats.data())}) {
    for (const Shape& shape : {Shape{1, 1, 4, 4}, Shape{1, 3, 4, 4}}) {
      Engine engine = engine_of(shape);
      EXPECT_TRUE(is_within(run_source(engine, Source().texture(texture, 4, 4)), filled(shape, 0.8F), 1e-5));
    }
  }
}

TEST_F(Sources, TakeBackTheMaskThatATargetDrew) {
  const Tensor mask = random_tensor({1, 1, 4, 4}, 0, 1);
  const GLuint texture = specify(0, GL_R8, GL_RED, GL_UNSIGNED_BYTE, nullptr);
  Engine engine = engine_of(mask.shape());
  engine.submit(Source().tensor(mask), Target().texture(texture, 4, 4));
  EXPECT_TRUE(is_within(run_source(engine, Source().texture(texture, 4, 4)), mask, 1.0 / 255));
}

TEST_F(Sources, BecomeGreyWhenTheirTextureDoes) {
  const std::vector<std::uint8_t> bytes(64, 204);
  const GLuint texture = specify(0, GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, bytes.data());
  Engine engine = engine_of({1, 3, 4, 4});
  run_source(engine, Source().texture(texture, 4, 4));
  specify(texture, GL_R8, GL_RED, GL_UNSIGNED_BYTE, bytes.data());
  EXPECT_TRUE(is_within(run_source(engine, Source().texture(texture, 4, 4)), filled({1, 3, 4, 4}, 0.8F), 1e-5));
}

TEST_F(Sources, StopBeingGreyWhenTheirTextureDoes) {
  const Image camera = random_image(4, 4);
  const GLuint texture = specify(0, GL_R8, GL_RED, GL_UNSIGNED_BYTE, camera.rgba.data());
  Engine engine = engine_of({1, 3, 4, 4});
  run_source(engine, Source().texture(texture, 4, 4));
  specify(texture, GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, camera.rgba.data());
  EXPECT_TRUE(is_within(run_source(engine, Source().texture(texture, 4, 4)), camera.planes(), 1e-5));
}

TEST_F(Sources, AreRefusedIfTheirTextureHasNoColours) {
  std::array<GLuint, 2> bare{};
  glGenTextures(2, bare.data());
  glBindTexture(GL_TEXTURE_2D, bare[0]);
  glBindTexture(GL_TEXTURE_3D, bare[1]);
  const std::vector<std::pair<GLuint, std::string>> faults{
      {bare[0], "no storage"},
      {bare[1], "GL_TEXTURE_2D"},
      {specify(0, GL_RGBA8UI, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE, nullptr), "integer format"},
      {specify(0, GL_R32I, GL_RED_INTEGER, GL_INT, nullptr), "integer format"}};
  Engine engine = engine_of({1, 3, 4, 4});
  for (const auto& [texture, words] : faults) {
    const Source source = Source().texture(texture, 4, 4);
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"\"in\"", words}, [&] { engine.submit(source); }));
    EXPECT_EQ(glGetError(), GL_NO_ERROR);
  }

  const Image camera = random_image(4, 4);
  specify(bare[0], GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, camera.rgba.data());
  EXPECT_TRUE(is_within(run_source(engine, Source().texture(bare[0], 4, 4)), camera.planes(), 1e-5));
}

TEST_F(Sources, MayBeCompressedOrHaveOnlyAlpha) {
  GLuint compressed = 0;
  glGenTextures(1, &compressed);
  glBindTexture(GL_TEXTURE_2D, compressed);
  const std::array<std::uint8_t, 8> red_block{0xf0, 0, 0, 0, 0, 0, 0, 0};
  glCompressedTexImage2D(GL_TEXTURE_2D, 0, GL_COMPRESSED_RGB8_ETC2, 4, 4, 0, 8, red_block.data());
  Engine engine = engine_of({1, 4, 4, 4});
  const Tensor red = run_source(engine, Source().texture(compressed, 4, 4));
  EXPECT_GT(red.floats()[0], 0.9);
  EXPECT_LT(red.floats()[16], 0.1);

  const std::vector<std::uint8_t> bytes(16, 204);
  const GLuint alpha = specify(0, GL_ALPHA, GL_ALPHA, GL_UNSIGNED_BYTE, bytes.data());
  EXPECT_NEAR(run_source(engine, Source().texture(alpha, 4, 4)).floats()[48], 0.8, 1e-5);
}

TEST_F(Sources, AreNeverTurnedOrStretchedWrongly) {
  const Image camera = random_image(10, 6);
  Source source;
  source.texture(texture_of(camera), 10, 6).background({1, 0, 0});
  Engine wide = engine_of({1, 3, 6, 10});
  Engine tall = engine_of({1, 3, 10, 6});
  Engine small = engine_of({1, 3, 6, 6});
  Engine large = engine_of({1, 3, 10, 10});
  Image turned = camera;
  for (int degrees = 0; degrees < 360; degrees += 90, turned = turned_clockwise(turned)) {
    for (const bool mirror : {false, true}) {
      const Image whole = mirror ? mirrored(turned) : turned;
      for (const auto& [fit, engine] : {std::pair{Fit::stretch, degrees % 180 == 0 ? &wide : &tall},
                                        {Fit::crop, &small},
                                        {Fit::letterbox, &large}}) {
        SCOPED_TRACE(testing::Message() << degrees << " degrees, mirror " << mirror << ", fit " << int(fit));
        const int height = engine->inputs()[0].shape[2];
        const int width = engine->inputs()[0].shape[3];
        const Image expected = part_of(whole, (whole.width - width) / 2, (whole.height - height) / 2, width, height);
        source.rotate(degrees).mirror(mirror).fit(fit);
        EXPECT_TRUE(is_within(run_source(*engine, source), expected.planes(), 1e-5));

        const std::array<float, 6> t = source.transform(width, height);
        const int x = static_cast<int>(t[0] * 2.5F + t[1] * 4.5F + t[2]);
        const int y = static_cast<int>(t[3] * 2.5F + t[4] * 4.5F + t[5]);
        EXPECT_TRUE(std::equal(camera.at(x, y), camera.at(x, y) + 3, expected.at(2, 4)));
      }
    }
  }
}

TEST_F(Sources, TakeARegionOfAFlippedPicture) {
  const Image camera = random_image(12, 9);
  Engine engine = engine_of({1, 3, 7, 5});
  Source source;
  source.texture(texture_of(camera.upside_down()), 12, 9).flip().region(7, 1, 7, 5).rotate(-270).background({1, 0, 0});
  EXPECT_TRUE(is_within(run_source(engine, source), turned_clockwise(part_of(camera, 7, 1, 7, 5)).planes(), 1e-5));
}

TEST_F(Sources, AreResizedAsTheResizeLayerDoes) {
  const Image camera = random_image(13, 7);
  for (const Shape& shape : {Shape{1, 3, 5, 8}, Shape{1, 3, 19, 30}}) {
    Engine engine = engine_of(shape);
    EXPECT_TRUE(is_within(run_source(engine, Source().rgba(camera.rgba.data(), 13, 7)),
                          reference(Resize(shape[2], shape[3]), {camera.planes()}), 1e-5));
  }
}

TEST_F(Sources, FillAnyLayoutInEveryMode) {
  Image camera = random_image(9, 6);
  camera.rgba[7] = 100;
  const Source source = Source().texture(texture_of(camera), 9, 6);
  for (const Mode& mode : modes()) {
    for (const Tensor& expected :
         {camera.planes(3), camera.planes(4), channels_last(camera.planes(3)), camera.planes(3).reshaped({3, 6, 9})}) {
      Engine engine(passing(expected.shape()), adopted, mode.options);
      EXPECT_TRUE(is_within(run_source(engine, source), expected, mode.precision == Precision::fp32 ? 1e-5 : 3e-4))
          << mode.name << ", " << to_string(expected.shape());
    }
  }
}

TEST_F(Sources, FillAnInputWiderThanATexture) {
  const Image camera = random_image(4128, 4);
  Engine engine(passing({1, 3, 4, 4128}), adopted, exact_options().limits(Limits::es30_min));
  EXPECT_TRUE(is_within(run_source(engine, Source().rgba(camera.rgba.data(), 4128, 4)), camera.planes(), 1e-5));
}

TEST_F(Sources, AreNormalisedInTheNetworksOrder) {
  const std::array<std::uint8_t, 3> pixel{51, 102, 255};
  Source source = Source().rgb(pixel.data(), 1, 1);
  const auto first_pixel = [&](int channels, DataType type) {
    Engine engine = engine_of({1, 4, 4, channels}, type);
    return Tensor::from_floats({channels},
                               std::span<const float>(values_of(run_source(engine, source))).first(channels));
  };
  EXPECT_TRUE(is_within(first_pixel(3, DataType::uint8), Tensor({3}, {51, 102, 255}), 0));
  EXPECT_TRUE(is_within(first_pixel(1, DataType::float32), Tensor({1}, {0.4086F}), 1e-5));
  source.bgr().normalize({0.5F, 0.1F, 0}, {0.5F, 0.1F, 2});
  EXPECT_TRUE(is_within(first_pixel(3, DataType::float32), Tensor({3}, {1, 3, 0.1F}), 1e-5));
}

TEST_F(Sources, RefuseANormalisationOnTheWrongScale) {
  const auto three = [](float number) { return std::array{number, number, number}; };
  const ErrorCode wrong = ErrorCode::invalid_argument;
  EXPECT_TRUE(fails_with(wrong, {"127.5", "255"}, [&] { Source().normalize(three(127.5F), three(127.5F)); }));
  EXPECT_TRUE(fails_with(wrong, {"bytes"}, [&] { Source().normalize({104, 117, 123}, three(1)); }));
  EXPECT_TRUE(fails_with(wrong, {"bytes"}, [&] { Source().normalize(three(0), three(255)); }));

  const std::array<std::uint8_t, 3> pixel{0, 102, 255};
  const auto levels = [&](DataType type, const Source& source) {
    Engine engine = engine_of({1, 4, 4, 3}, type);
    const std::vector<float> all = values_of(run_source(engine, source));
    return std::vector(all.begin(), all.begin() + 3);
  };
  Source source = Source().rgb(pixel.data(), 1, 1);
  EXPECT_EQ(levels(DataType::int32, source), (std::vector<float>{0, 102, 255}));
  EXPECT_TRUE(fails_with(wrong, {"int8", "128/255"}, [&] { levels(DataType::int8, source); }));
  source.normalize(three(128 / 255.0F), three(1 / 255.0F));
  EXPECT_EQ(levels(DataType::int8, source), (std::vector<float>{-128, -26, 127}));
  EXPECT_TRUE(fails_with(wrong, {"uint8", "black -128"}, [&] { levels(DataType::uint8, source); }));
  source.normalize(three(0), three(1));
  EXPECT_TRUE(fails_with(wrong, {"uint8", "white 1"}, [&] { levels(DataType::uint8, source); }));
}

TEST_F(Sources, KeepTheRangeOfFloatTextures) {
  const Tensor values = random_tensor({1, 5, 7, 4}, -100, 100);
  Engine engine = engine_of(values.shape());
  for (const GLenum format : {GL_RGBA16F, GL_RGBA32F}) {
    const GLuint texture = float_texture(format, 7, 5, values.floats().data());
    EXPECT_TRUE(is_within(run_source(engine, Source().texture(texture, 7, 5)), values, 1e-3));
  }
}

TEST_F(Sources, SkipTheGapsBetweenRows) {
  const Image camera = random_image(7, 5);
  Engine engine = engine_of({1, 3, 5, 7});
  for (const int channels : {3, 4}) {
    const int stride = 7 * channels + 5;
    std::vector<std::uint8_t> bytes(4 * stride + 7 * channels);  // The last row has no gap after it.
    for (int i = 0; i < 35; ++i)
      std::copy_n(camera.at(i % 7, i / 7), channels, &bytes[i / 7 * stride + i % 7 * channels]);
    Source source;
    channels == 3 ? source.rgb(bytes.data(), 7, 5, stride) : source.rgba(bytes.data(), 7, 5, stride);
    EXPECT_TRUE(is_within(run_source(engine, source), camera.planes(), 1e-5));
  }
}

TEST_F(Sources, ConvertYuvAsTheStandardsSay) {
  struct Standard {
    YuvColors colors;
    float black, luma, red_v, green_u, green_v, blue_u;
  };
  const std::vector<std::uint8_t> luma = random_image(9, 5, 2).rgba;
  const std::vector<std::uint8_t> chroma = random_image(9, 5, 3).rgba;
  Engine engine = engine_of({1, 3, 5, 7});
  for (const Standard& standard : {Standard{YuvColors::bt601_full, 0, 1, 1.402F, 0.3441F, 0.7141F, 1.772F},
                                   {YuvColors::bt601_limited, 16, 1.1644F, 1.596F, 0.3918F, 0.813F, 2.0172F},
                                   {YuvColors::bt709_full, 0, 1, 1.5748F, 0.1873F, 0.4681F, 1.8556F},
                                   {YuvColors::bt709_limited, 16, 1.1644F, 1.7927F, 0.2132F, 0.5329F, 2.1124F},
                                   {YuvColors::bt2020_full, 0, 1, 1.4746F, 0.1646F, 0.5714F, 1.8814F},
                                   {YuvColors::bt2020_limited, 16, 1.1644F, 1.6787F, 0.1873F, 0.6504F, 2.1418F}}) {
    for (const int step : {1, 2}) {  // I420, and NV21.
      const std::uint8_t* v_plane = chroma.data();
      const std::uint8_t* u_plane = v_plane + (step == 2 ? 1 : 60);
      std::vector<float> expected(3 * 35);
      for (int i = 0; i < 35; ++i) {
        const int at = i / 7 / 2 * 11 + i % 7 / 2 * step;
        const float y = standard.luma * (luma[i / 7 * 9 + i % 7] - standard.black);
        const float u = u_plane[at] - 128.0F;
        const float v = v_plane[at] - 128.0F;
        const std::array rgb{y + standard.red_v * v, y - standard.green_u * u - standard.green_v * v,
                             y + standard.blue_u * u};
        for (int c = 0; c < 3; ++c) expected[c * 35 + i] = std::clamp(rgb[c] / 255, 0.0F, 1.0F);
      }
      const Source source =
          Source().yuv420(luma.data(), u_plane, v_plane, 7, 5, 9, 11, step).yuv_colors(standard.colors);
      EXPECT_TRUE(is_within(run_source(engine, source), Tensor({1, 3, 5, 7}, expected), 2e-4));
    }
  }
}

TEST_F(Sources, FollowTheMatrixOfAnExternalTexture) {
  constexpr GLenum external_target = 0x8D65;
  const Image camera = random_image(8, 6);
  const GLuint pixels = texture_of(camera);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  EGLImage image = eglCreateImage(host.display, host.context, EGL_GL_TEXTURE_2D,
                                  reinterpret_cast<EGLClientBuffer>(std::uintptr_t{pixels}), nullptr);
  ASSERT_NE(image, EGL_NO_IMAGE);
  GLuint external = 0;
  glGenTextures(1, &external);
  glBindTexture(external_target, external);
  reinterpret_cast<void (*)(GLenum, void*)>(eglGetProcAddress("glEGLImageTargetTexture2DOES"))(external_target, image);
  ASSERT_EQ(glGetError(), GL_NO_ERROR);

  // What SurfaceTexture gives for an upright buffer, and for the left six columns turned by 90 degrees.
  const std::array<float, 16> upright{1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1};
  const std::array<float, 16> turned{0, -1, 0, 0, -0.75F, 0, 0, 0, 0, 0, 1, 0, 0.75F, 1, 0, 1};
  Engine engine = engine_of({1, 3, 6, 6});
  EXPECT_TRUE(is_within(run_source(engine, Source().external_texture(external, 8, 6, upright).fit(Fit::crop)),
                        part_of(camera, 1, 0, 6, 6).planes(), 1.0 / 255));
  EXPECT_TRUE(is_within(run_source(engine, Source().external_texture(external, 6, 6, turned)),
                        turned_clockwise(part_of(camera, 0, 0, 6, 6)).planes(), 1.0 / 255));
  GLint bound = 0;
  glGetIntegerv(0x8D67, &bound);
  EXPECT_EQ(bound, external);
  eglDestroyImage(host.display, image);
}

TEST_F(Sources, ThatAreWrongAreRefusedWithTheCause) {
  constexpr ErrorCode wrong = ErrorCode::invalid_argument;
  const Image camera = random_image(4, 4);
  const std::uint8_t* bytes = camera.rgba.data();
  Engine engine = engine_of({1, 3, 4, 4});
  EXPECT_TRUE(fails_with(wrong, {"\"in\"", "no content"}, [&] { engine.submit(Source()); }));
  EXPECT_TRUE(fails_with(wrong, {"999", "not a texture"}, [&] { engine.submit(Source().texture(999, 4, 4)); }));
  EXPECT_TRUE(fails_with(wrong, {"1x3x4x4"}, [&] { engine.submit(Source().tensor(ramp({2}))); }));
  EXPECT_TRUE(fails_with(wrong, {"1 input"}, [&] { engine.submit(std::vector<Source>(2)); }));
  EXPECT_TRUE(fails_with(wrong, {"row stride"}, [&] { Source().rgba(bytes, 4, 4, 15); }));
  EXPECT_TRUE(fails_with(wrong, {"null"}, [&] { Source().yuv420(bytes, nullptr, bytes, 4, 4); }));
  EXPECT_TRUE(fails_with(wrong, {"finite"}, [&] { Source().rotate(NAN); }));
  EXPECT_TRUE(fails_with(wrong, {"deviation"}, [&] { Source().normalize({}, {}); }));
  EXPECT_TRUE(fails_with(wrong, {"1x5x8x8"}, [&] { engine_of({1, 5, 8, 8}).submit(Source().rgba(bytes, 4, 4)); }));
  EXPECT_TRUE(fails_with(wrong, {"Context::current"}, [&] {
    Engine(passing({1, 3, 4, 4}), context()).submit(Source().texture(1, 4, 4));
  }));
  EXPECT_TRUE(is_within(run_source(engine, Source().rgba(bytes, 4, 4)), camera.planes(), 1e-5));
}

}  // namespace
}  // namespace texelnet::test
