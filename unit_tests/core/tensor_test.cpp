#include <cmath>
#include <limits>

#include "core/elements.hpp"
#include "core/half.hpp"
#include "support/support.hpp"

namespace texelnet::test {
namespace {

TEST(Tensor, CopiesShareTheirData) {
  const Tensor tensor = ramp({2, 3});
  EXPECT_EQ(tensor.reshaped({6}).floats().data(), tensor.floats().data());
  EXPECT_EQ(tensor.reshaped({6}).shape(), Shape{6});
  EXPECT_FALSE(Tensor());
}

TEST(Tensor, RefusesTheWrongSizeOrType) {
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"2x3", "6", "2"}, [] { Tensor({2, 3}, {1, 2}); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"negative"}, [] { Tensor({-2}, {}); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"needs 4"}, [] { ramp({3}).reshaped({4}); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"float32"}, [] { ramp({3}).integers(); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"missing"}, [] { Tensor().floats(); }));
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"limit"}, [] { Tensor({1 << 20, 1 << 20}, {}); }));
}

TEST(Tensor, CastsAsOnnxDoes) {
  const Tensor values({4}, {-1.75F, 0, 0.25F, 2049});
  EXPECT_EQ(values_of(values.cast(DataType::int32)), (std::vector<float>{-1, 0, 0, 2049}));
  EXPECT_EQ(values_of(values.cast(DataType::boolean)), (std::vector<float>{1, 0, 1, 1}));
  EXPECT_EQ(values_of(values.cast(DataType::float16)), (std::vector<float>{-1.75F, 0, 0.25F, 2048}));
  EXPECT_EQ(values_of(Tensor::from_integers({2}, {200, -1}).cast(DataType::int8)), (std::vector<float>{-56, -1}));
}

TEST(Tensor, EveryTypeSurvivesPacking) {
  using enum DataType;
  for (const DataType type :
       {float32, uint8, int8, uint16, int16, int32, int64, boolean, float16, float64, uint32, uint64, bfloat16}) {
    const Tensor tensor = Tensor({3}, {0, 1, 100}).cast(type);
    EXPECT_TRUE(is_close(Tensor::from_bytes(type, {3}, tensor.to_bytes()), tensor, 0)) << to_string(type);
  }
}

TEST(Half, EveryValueSurvivesAndTiesGoToEven) {
  for (std::uint16_t bits = 0; bits < 0x7bff; ++bits) {
    const float value = from_half(bits);
    const float halfway = (value + from_half(bits + 1)) / 2;
    ASSERT_EQ(to_half(value), bits);
    ASSERT_EQ(to_half(-value), bits | 0x8000);
    ASSERT_EQ(to_half(halfway), bits + bits % 2);
    ASSERT_EQ(to_half(std::nextafter(halfway, 0.0F)), bits);
  }
}

TEST(Half, KnowsItsLimits) {
  EXPECT_EQ(from_half(0x3c00), 1);
  EXPECT_EQ(from_half(1), 0x1p-24F);
  EXPECT_EQ(from_half(to_half(65519)), max_half);
  EXPECT_EQ(from_half(to_half(65520)), std::numeric_limits<float>::infinity());
  EXPECT_TRUE(std::isnan(from_half(to_half(std::nanf("")))));
}

TEST(Tensor, HoldsItsOwnTypeAndIsWidenedOnlyByACast) {
  using Access = detail::TensorAccess;
  const Tensor bytes = Tensor::from_bytes(DataType::int8, {1000}, std::vector(1000, std::byte{0xff}));
  EXPECT_EQ(bytes.cast(DataType::float32).floats()[7], -1);
  EXPECT_EQ(FloatReader(bytes)[7], -1);
  EXPECT_EQ(bytes.reshaped({10, 100}).to_bytes().size(), 1000U);
  EXPECT_EQ(Access::packed(bytes.cast(DataType::float16)).size(), 2000U);
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"int8", "cast() it to int64"}, [&] { bytes.integers(); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"float16", "cast() it to float32"},
                         [&] { bytes.cast(DataType::float16).floats(); }));
}

TEST(Tensor, KeepsDoublesWhole) {
  const std::array values{16777217.0, 0.1};
  const Tensor doubles = Tensor::from_bytes(DataType::float64, {2}, std::as_bytes(std::span(values)));
  EXPECT_EQ(std::memcmp(doubles.to_bytes().data(), std::as_bytes(std::span(values)).data(), sizeof values), 0);
  EXPECT_EQ(integers_of(doubles.cast(DataType::int32))[0], 16777217);
  EXPECT_EQ(floats_of(doubles)[1], 0.1F);
}

TEST(Tensor, CastsTheLargestUnsignedIntegersToPositiveFloats) {
  const Tensor largest = Tensor::from_integers({1}, {-1}).cast(DataType::uint64);
  EXPECT_EQ(largest.cast(DataType::float32).floats()[0], 0x1p64F);
  EXPECT_EQ(floats_of(largest.cast(DataType::float64))[0], 0x1p64F);
}

TEST(Tensor, ReleasesItsBytesAndCopiesOnlySharedOnes) {
  Tensor first = Tensor::from_bytes(DataType::uint8, {3}, std::vector(3, std::byte{7}));
  const std::byte* const elements = detail::TensorAccess::packed(first).data();
  Tensor second = first;

  const std::shared_ptr<std::byte> copied = first.release_bytes();
  EXPECT_FALSE(first);
  EXPECT_EQ(*copied, std::byte{7});
  *copied = std::byte{9};
  EXPECT_EQ(integers_of(second)[0], 7);
  EXPECT_EQ(second.release_bytes().get(), elements);
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"missing"}, [&] { second.release_bytes(); }));
}

TEST(Halves, ComeOutTheSameOneByOneAndManyAtOnce) {
  // Each half, the ties between neighbours, and what lies just past a tie.
  std::vector<float> values;
  for (std::uint32_t half = 0; half <= 0x7c00; ++half) {
    const float value = from_half(static_cast<std::uint16_t>(half));
    const float tie = (value + from_half(static_cast<std::uint16_t>(std::min(half + 1, 0x7c00U)))) / 2;
    values.insert(values.end(), {value, -tie, tie * 1.000001F});
  }
  std::vector<std::uint16_t> halves(values.size());
  to_halves(values.data(), values.size(), halves.data());
  for (std::size_t i = 0; i < values.size(); ++i) ASSERT_EQ(halves[i], to_half(values[i])) << values[i];
}

}  // namespace
}  // namespace texelnet::test
