// The samples of samples/live, with MediaPipe's models.

#include <cmath>
#include <filesystem>
#include <numbers>

#include "embedding/host.hpp"
#include "live/background_blur.hpp"
#include "live/face_landmarks.hpp"

namespace texelnet::test {
namespace {

using picture::Point;

constexpr const char* astronaut_path = TEXELNET_SOURCE_DIR "/../shared/cases/astronaut.png";
constexpr int side = 512;

class Live : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(model_path("face_landmark"))) GTEST_SKIP() << "the build could not fetch the models";
  }

  static std::string model_path(const std::string& name) { return TEXELNET_SAMPLE_MODELS "/" + name + ".tflite"; }

  Host host_;
};

Image load_image(const std::string& path) {
  const picture::Picture photo = picture::resize(picture::load(path), side, side);
  Image image{side, side, std::vector<std::uint8_t>(4 * photo.rgb.size() / 3, 255)};
  for (std::size_t i = 0; i < photo.rgb.size(); ++i) image.rgba[i / 3 * 4 + i % 3] = photo.rgb[i];
  return image;
}

Image palace() { return load_image(TEXELNET_SOURCE_DIR "/data/photos/palace.jpg"); }

Source camera_showing(const Image& image) { return Source().texture(texture_of(image), image.width, image.height); }

// The mean difference in green between neighbours, in a square of 40 pixels.
double detail_at(const Image& image, int left, int top) {
  double sum = 0;
  for (int y = top; y < top + 40; ++y) {
    for (int x = left; x < left + 40; ++x) sum += std::abs(image.at(x, y)[1] - image.at(x + 1, y)[1]);
  }
  return sum / (40 * 40);
}

// Clockwise, about the picture's centre.
Point turned(Point point, float degrees) {
  const float angle = degrees * std::numbers::pi_v<float> / 180;
  const float middle = side / 2.0F;
  const float x = point.x - middle;
  const float y = point.y - middle;
  return {middle + x * std::cos(angle) - y * std::sin(angle), middle + x * std::sin(angle) + y * std::cos(angle)};
}

Image turned(const Image& image, float degrees) {
  Image result = image;
  const auto pixel = [](float place) { return std::clamp(static_cast<int>(place), 0, side - 1); };
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const Point from = turned(Point{x + 0.5F, y + 0.5F}, -degrees);
      std::copy_n(image.at(pixel(from.x), pixel(from.y)), 4, &result.rgba[4 * (y * side + x)]);
    }
  }
  return result;
}

float distance(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

Point between(Point a, Point b) { return {(a.x + b.x) / 2, (a.y + b.y) / 2}; }

int texels_read = 0;

void counting_read_pixels(GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type, void* data) {
  texels_read += width * height;
  glReadPixels(x, y, width, height, format, type, data);
}

TEST_F(Live, BackgroundBlurOnlyDrawsAndKeepsThePersonSharp) {
  const Network segmenter = load_model(model_path("selfie_segmentation"));
  Engine engine(live::background_blur(segmenter, side, side), spied_context(), fp16_options());
  const GLuint screen = texture_of(random_image(side, side));
  const auto show = [&](const Source& camera) { return engine.submit(camera, Target().texture(screen, side, side)); };

  const Image building = palace();
  const Source camera = camera_showing(building).antialias();
  ASSERT_TRUE(show(camera));
  reset_gl_calls();
  ASSERT_TRUE(show(camera));
  expect_only_drawing();
  EXPECT_GT(gl_calls_of("glDrawArrays"), 0);
  EXPECT_LT(detail_at(read_texture(screen, side, side), 240, 240), detail_at(building, 240, 240) / 4);

  if (!std::filesystem::exists(astronaut_path)) return;
  const Image astronaut = load_image(astronaut_path);
  ASSERT_TRUE(show(camera_showing(astronaut)));
  const Image blurred = read_texture(screen, side, side);
  EXPECT_GT(detail_at(blurred, 205, 95), 0.95 * detail_at(astronaut, 205, 95)) << "her face";
  EXPECT_LT(detail_at(blurred, 10, 20), detail_at(astronaut, 10, 20) / 4) << "the flag";
}

TEST_F(Live, FaceLandmarksReadBackOnlyThePointsAndLieOnTheFace) {
  const Network detector = load_model(model_path("face_detection_short_range"));
  Engine engine(live::face_landmarks(detector, load_model(model_path("face_landmark"))),
                spied_context({{"glReadPixels", reinterpret_cast<void*>(counting_read_pixels)}}), fp16_options());
  const Source camera = camera_showing(palace());
  for (int frame = 0; frame < 2; ++frame) EXPECT_TRUE(live::find_landmarks(engine, camera).empty());
  EXPECT_EQ(report_of(engine)["checks"], nlohmann::json::array());
  reset_gl_calls();
  texels_read = 0;
  live::find_landmarks(engine, camera);
  EXPECT_EQ(gl_calls_of("glReadPixels"), 2) << "the points, and the score";
  EXPECT_EQ(texels_read, 468 + 1) << "a texel for each point, and one for the score";
  for (const char* forbidden : {"glTex", "glBuffer", "glGen", "glCreate", "glCompile", "glFinish"}) {
    EXPECT_EQ(gl_calls_of(forbidden), 0) << forbidden;
  }

  if (!std::filesystem::exists(astronaut_path)) return;
  for (const float degrees : {0.0F, -30.0F, 75.0F, 90.0F, 180.0F}) {
    SCOPED_TRACE(degrees);
    std::vector<Point> points =
        live::find_landmarks(engine, camera_showing(turned(load_image(astronaut_path), degrees)));
    if (std::abs(degrees) > 75 && points.empty()) continue;  // It may find no face, but never a wrong one.
    ASSERT_EQ(points.size(), 468U);
    for (Point& point : points) {
      point = turned(point, -degrees);
      EXPECT_LT(distance(point, {224, 120}), 65);
    }
    // The mesh numbers the corners of the eyes and of the mouth so. Her eyes are 44 pixels apart.
    EXPECT_LT(distance(between(points[33], points[133]), {203, 101}), 4);
    EXPECT_LT(distance(between(points[362], points[263]), {247, 104}), 4);
    EXPECT_LT(distance(points[61], {203, 140}), 4);
    EXPECT_LT(distance(points[291], {244, 142}), 4);
  }
}

TEST_F(Live, Fp16SuitsBothModels) {
  const Image photo = std::filesystem::exists(astronaut_path) ? load_image(astronaut_path) : palace();
  const Source camera = camera_showing(photo).antialias();
  const Context adopted = Context::current();
  const auto in_each_precision = [&](const Network& network) {
    const auto first_output = [&](const Options& options) {
      Engine engine(network, adopted, options);
      return run_source(engine, camera);
    };
    return std::pair{first_output(fp16_options()), first_output(Options())};
  };
  const auto [blurred, exactly_blurred] =
      in_each_precision(live::background_blur(load_model(model_path("selfie_segmentation")), side, side));
  EXPECT_TRUE(is_within(blurred, exactly_blurred, 8.0 / 255)) << "too little to see at the mask's edge";
  const Network face = live::face_landmarks(load_model(model_path("face_detection_short_range")),
                                            load_model(model_path("face_landmark")));
  Engine in_halves(face, adopted, fp16_options());
  Engine exact(face, adopted);
  const std::vector<Point> points = live::find_landmarks(in_halves, camera);
  const std::vector<Point> exact_points = live::find_landmarks(exact, camera);
  ASSERT_EQ(exact_points.size(), std::filesystem::exists(astronaut_path) ? 468U : 0U);
  ASSERT_EQ(points.size(), exact_points.size());
  for (std::size_t i = 0; i < points.size(); ++i) EXPECT_LT(distance(points[i], exact_points[i]), 1) << i;
}

}  // namespace
}  // namespace texelnet::test
