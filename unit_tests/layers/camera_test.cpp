#include <cmath>

#include "support/support.hpp"

namespace texelnet::test {
namespace {

Network picture_network(const Shape& shape, const std::function<Value(const Value&)>& apply) {
  Network network;
  network.output("result", apply(network.input("picture", shape)));
  return network;
}

TEST(GaussianBlur, SpreadsAPointIntoABellAndKeepsAFlatPicture) {
  const Network blur = picture_network({1, 2, 15, 15}, [](const Value& x) { return gaussian_blur(x, 1.5F); });
  std::vector<float> pixels(2 * 225, 3);
  std::fill_n(pixels.begin(), 225, 0.0F);
  pixels[112] = 1;
  const Tensor picture({1, 2, 15, 15}, pixels);
  const std::vector<float> blurred = values_of(reference(blur, {picture})[0]);

  const double peak = 1 / (2 * M_PI * 1.5 * 1.5);
  EXPECT_NEAR(blurred[112], peak, 1e-3 * peak);
  EXPECT_NEAR(blurred[112 + 15 + 2] / blurred[112], std::exp(-5 / (2 * 1.5 * 1.5)), 1e-5);
  EXPECT_NEAR(blurred[225], 3, 1e-5);
  expect_matches_reference(blur, {picture});
}

TEST(SuppressNonMaxima, KeepsOnlyPeaks) {
  const Network peaks = picture_network({1, 1, 2, 5}, [](const Value& x) { return suppress_non_maxima(x); });
  const Tensor picture({1, 1, 2, 5}, {5, 1, 2, 1, 0, 4, 1, 1, 1, 3});
  EXPECT_EQ(values_of(reference(peaks, {picture})[0]), (std::vector<float>{5, 0, 2, 0, 0, 0, 0, 0, 0, 3}));
  expect_matches_reference(peaks, {picture}, Options(), exact);
}

TEST(SuppressNonMaxima, FindsThePeaksOfAComputedPicture) {
  const auto peaks = [](const Value& x) { return suppress_non_maxima(x.then(Sigmoid()), 5); };
  std::vector<float> distinct(3 * 7 * 9);
  for (std::size_t i = 0; i < distinct.size(); ++i) distinct[i] = static_cast<float>(i * 37 % 191) / 64 - 1.5F;
  expect_matches_reference(picture_network({1, 3, 7, 9}, peaks), {Tensor({1, 3, 7, 9}, distinct)});
}

TEST(SwapRedBlue, ReversesTheChannels) {
  const Network swap = picture_network({1, 3, 1, 2}, swap_red_blue);
  EXPECT_EQ(values_of(reference(swap, {ramp({1, 3, 1, 2})})[0]), (std::vector<float>{4, 5, 2, 3, 0, 1}));
  expect_matches_reference(swap, Options(), exact);
}

}  // namespace
}  // namespace texelnet::test
