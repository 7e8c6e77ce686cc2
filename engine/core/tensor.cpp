#include "texelnet/tensor.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/data_type.hpp"
#include "core/half.hpp"
#include "core/shape.hpp"
#include "core/text.hpp"

namespace texelnet {

struct Tensor::Data {
  std::vector<float> floats;
  std::vector<std::int64_t> integers;
};

namespace {

void require_size(const Shape& shape, std::size_t size) {
  const Index count = element_count(shape);
  require(count == static_cast<Index>(size), "a tensor of shape ", shape, " needs ", count, " values, not ", size);
}

template <class Stored, class Convert>
auto decode(std::span<const std::byte> bytes, const Convert& convert) {
  std::vector<decltype(convert(Stored{}))> values(bytes.size() / sizeof(Stored));
  for (std::size_t i = 0; i < values.size(); ++i) {
    Stored stored;
    std::memcpy(&stored, &bytes[i * sizeof stored], sizeof stored);
    values[i] = convert(stored);
  }
  return values;
}

template <class Value, class Convert>
std::vector<std::byte> encode(const std::vector<Value>& values, const Convert& convert) {
  std::vector<std::byte> bytes(values.size() * sizeof(convert(Value{})));
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto stored = convert(values[i]);
    std::memcpy(&bytes[i * sizeof stored], &stored, sizeof stored);
  }
  return bytes;
}

std::uint16_t to_bfloat(float value) {
  const auto bits = same_bits<std::uint32_t>(value);
  return static_cast<std::uint16_t>(std::isnan(value) ? 0x7fc0U : (bits + 0x7fffU + ((bits >> 16) & 1U)) >> 16);
}

float from_bfloat(std::uint16_t bits) { return same_bits<float>(std::uint32_t{bits} << 16); }

// Calls `visit` with a zero of the C++ type that stores the integer type `type`.
template <class Visit>
auto with_integer_type(DataType type, const Visit& visit) {
  switch (type) {
    case DataType::boolean:
    case DataType::uint8:
      return visit(std::uint8_t{});
    case DataType::int8:
      return visit(std::int8_t{});
    case DataType::uint16:
      return visit(std::uint16_t{});
    case DataType::int16:
      return visit(std::int16_t{});
    case DataType::uint32:
      return visit(std::uint32_t{});
    case DataType::int32:
      return visit(std::int32_t{});
    default:
      return visit(std::int64_t{});
  }
}

std::int64_t truncate(float value) {
  constexpr float largest = 0x1.fffffep62F;
  return std::isnan(value) ? 0 : static_cast<std::int64_t>(std::clamp(value, -largest, largest));
}

std::vector<float> decode_floats(DataType type, std::span<const std::byte> bytes) {
  if (type == DataType::float16) return decode<std::uint16_t>(bytes, from_half);
  if (type == DataType::bfloat16) return decode<std::uint16_t>(bytes, from_bfloat);
  if (type == DataType::float64) return decode<double>(bytes, [](double value) { return static_cast<float>(value); });
  return decode<float>(bytes, [](float value) { return value; });
}

}  // namespace

Tensor::Tensor(Shape shape, std::vector<float> values) : shape_(std::move(shape)) {
  require_size(shape_, values.size());
  data_ = std::make_shared<const Data>(Data{std::move(values), {}});
}

Tensor Tensor::from_floats(Shape shape, std::span<const float> values) {
  return {std::move(shape), std::vector<float>(values.begin(), values.end())};
}

Tensor Tensor::from_integers(Shape shape, std::vector<std::int64_t> values) {
  require_size(shape, values.size());
  Tensor tensor;
  tensor.shape_ = std::move(shape);
  tensor.type_ = DataType::int64;
  tensor.data_ = std::make_shared<const Data>(Data{{}, std::move(values)});
  return tensor;
}

Tensor Tensor::from_bytes(DataType type, Shape shape, std::span<const std::byte> bytes) {
  const Index needed = element_count(shape) * static_cast<Index>(size_of(type));
  require(needed == static_cast<Index>(bytes.size()), "a ", type, " tensor of shape ", shape, " needs ", needed,
          " bytes, not ", bytes.size());
  const auto decode_integers = [&](auto zero) {
    return decode<decltype(zero)>(bytes, [&](auto value) -> std::int64_t {
      return type == DataType::boolean ? std::int64_t{value != 0} : std::int64_t{value};
    });
  };
  Tensor tensor = is_floating(type) ? Tensor(std::move(shape), decode_floats(type, bytes))
                                    : from_integers(std::move(shape), with_integer_type(type, decode_integers));
  tensor.type_ = type;
  return tensor;
}

std::size_t Tensor::size() const noexcept { return data_ ? data_->floats.size() + data_->integers.size() : 0; }

std::span<const float> Tensor::floats() const {
  require(data_ != nullptr, "the tensor is missing");
  require(is_floating(type_), "expected a floating-point tensor, not ", type_);
  return data_->floats;
}

std::span<const std::int64_t> Tensor::integers() const {
  require(data_ != nullptr, "the tensor is missing");
  require(!is_floating(type_), "expected an integer tensor, not ", type_);
  return data_->integers;
}

std::vector<std::byte> Tensor::to_bytes() const {
  if (!data_) return {};
  if (type_ == DataType::float32) return encode(data_->floats, [](float value) { return value; });
  if (type_ == DataType::float64) return encode(data_->floats, [](float value) { return double{value}; });
  if (type_ == DataType::float16) return encode(data_->floats, to_half);
  if (type_ == DataType::bfloat16) return encode(data_->floats, to_bfloat);
  return with_integer_type(type_, [&](auto zero) {
    return encode(data_->integers, [](std::int64_t value) { return static_cast<decltype(zero)>(value); });
  });
}

Tensor Tensor::cast(DataType type) const {
  require(data_ != nullptr, "the tensor is missing");
  if (type == type_) return *this;
  Tensor result = *this;
  if (is_floating(type) && !is_floating(type_)) {
    result = Tensor(shape_, std::vector<float>(data_->integers.begin(), data_->integers.end()));
  } else if (!is_floating(type)) {
    std::vector<std::int64_t> values = data_->integers;
    for (float value : data_->floats) values.push_back(type == DataType::boolean ? Index{value != 0} : truncate(value));
    if (type == DataType::boolean) {
      for (std::int64_t& value : values) value = Index{value != 0};
    }
    result = from_integers(shape_, std::move(values));
  }
  result.type_ = type;
  // A trip through the packed form rounds or wraps to a type that is narrower than what we hold.
  const bool narrower = size_of(type) < (is_floating(type) ? sizeof(float) : sizeof(std::int64_t));
  return narrower ? from_bytes(type, shape_, result.to_bytes()) : result;
}

Tensor Tensor::reshaped(Shape shape) const {
  require_size(shape, size());
  Tensor result = *this;
  result.shape_ = std::move(shape);
  return result;
}

}  // namespace texelnet
