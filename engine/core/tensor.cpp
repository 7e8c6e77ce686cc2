#include "texelnet/tensor.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/data_type.hpp"
#include "core/element_types.hpp"
#include "core/elements.hpp"
#include "core/text.hpp"

namespace texelnet {
namespace {

std::atomic<Index> latest_serial_number = 0;

}  // namespace

// float32 lies in `floats`, int64 in `integers`, and any other type in `bytes`, unless the elements are `stored`.
struct Tensor::Data {
  const Data& in_memory() const { return stored ? *stored->take_out().data_ : *this; }

  Index serial_number = ++latest_serial_number;
  std::span<const std::byte> packed;
  std::vector<std::byte> bytes;
  std::vector<float> floats;
  std::vector<std::int64_t> integers;
  std::unique_ptr<StoredElements> stored;
  std::size_t stored_count = 0;
};

namespace {

void require_size(const Shape& shape, std::size_t size) {
  const Index count = element_count(shape);
  require(count == static_cast<Index>(size), "a tensor of shape ", shape, " needs ", count, " values, not ", size);
}

// Packed elements of `type`, each converted to an Element.
template <class Element>
std::vector<Element> converted(DataType type, std::span<const std::byte> packed) {
  std::vector<Element> elements(packed.size() / size_of(type));
  with_element_type(type, [&](auto zero) {
    for (std::size_t i = 0; i < elements.size(); ++i) {
      elements[i] = element_from<Element>(number_at<decltype(zero)>(packed.data(), i));
    }
  });
  return elements;
}

template <class Wide>
std::vector<std::byte> narrowed(const std::vector<Wide>& values, DataType type) {
  std::vector<std::byte> bytes(values.size() * size_of(type));
  with_element_type(type, [&](auto zero) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto element = element_from<decltype(zero)>(values[i]);
      std::memcpy(&bytes[i * sizeof element], &element, sizeof element);
    }
  });
  return bytes;
}

}  // namespace

Tensor::Tensor(Shape shape, std::vector<float> values) : shape_(std::move(shape)) {
  require_size(shape_, values.size());
  const auto data = std::make_shared<Data>();
  data->floats = std::move(values);
  data->packed = std::as_bytes(std::span(data->floats));
  data_ = data;
}

Tensor Tensor::from_floats(Shape shape, std::span<const float> values) {
  return {std::move(shape), std::vector<float>(values.begin(), values.end())};
}

Tensor Tensor::from_integers(Shape shape, std::vector<std::int64_t> values) {
  require_size(shape, values.size());
  const auto data = std::make_shared<Data>();
  data->integers = std::move(values);
  data->packed = std::as_bytes(std::span(data->integers));
  Tensor tensor;
  tensor.shape_ = std::move(shape);
  tensor.type_ = DataType::int64;
  tensor.data_ = data;
  return tensor;
}

Tensor Tensor::from_bytes(DataType type, Shape shape, std::span<const std::byte> bytes) {
  const Index needed = element_count(shape) * static_cast<Index>(size_of(type));
  require(needed == static_cast<Index>(bytes.size()), "a ", type, " tensor of shape ", shape, " needs ", needed,
          " bytes, not ", bytes.size());
  const auto copy = [&](std::span<std::byte> to) { std::copy(bytes.begin(), bytes.end(), to.begin()); };
  return detail::TensorAccess::filled_by(type, std::move(shape), copy);
}

Tensor detail::TensorAccess::filled_by(DataType type, Shape shape,
                                       const std::function<void(std::span<std::byte>)>& fill) {
  const auto data = std::make_shared<Tensor::Data>();
  const auto fill_in = [&](auto& elements, Index count) {
    elements.resize(count);
    data->packed = std::as_bytes(std::span(elements));
    fill(std::as_writable_bytes(std::span(elements)));
  };
  if (type == DataType::float32) {
    fill_in(data->floats, element_count(shape));
  } else if (type == DataType::int64) {
    fill_in(data->integers, element_count(shape));
  } else {
    fill_in(data->bytes, element_count(shape) * static_cast<Index>(size_of(type)));
  }
  if (type == DataType::boolean) {
    for (std::byte& truth : data->bytes) truth = std::byte{truth != std::byte{0}};
  }
  Tensor tensor;
  tensor.shape_ = std::move(shape);
  tensor.type_ = type;
  tensor.data_ = data;
  return tensor;
}

Tensor detail::TensorAccess::of_stored(DataType type, Index count, std::unique_ptr<StoredElements> elements) {
  const auto data = std::make_shared<Tensor::Data>();
  data->stored = std::move(elements);
  data->stored_count = count;
  Tensor tensor;
  tensor.shape_ = {count};
  tensor.type_ = type;
  tensor.data_ = data;
  return tensor;
}

std::size_t Tensor::size() const noexcept {
  if (!data_) return 0;
  if (data_->stored) return data_->stored_count;
  return data_->packed.size() / with_element_type(type_, [](auto zero) { return sizeof zero; });
}

std::span<const float> Tensor::floats() const {
  require(data_ != nullptr, "the tensor is missing");
  require(type_ == DataType::float32, "the tensor is ", type_, ": cast() it to float32 to read its floats");
  return data_->in_memory().floats;
}

std::span<const std::int64_t> Tensor::integers() const {
  require(data_ != nullptr, "the tensor is missing");
  require(type_ == DataType::int64, "the tensor is ", type_, ": cast() it to int64 to read its integers");
  return data_->in_memory().integers;
}

std::vector<std::byte> Tensor::to_bytes() const {
  if (!data_) return {};
  const std::span<const std::byte> packed = data_->in_memory().packed;
  return {packed.begin(), packed.end()};
}

std::shared_ptr<std::byte> Tensor::release_bytes() {
  const std::span<const std::byte> packed = detail::TensorAccess::packed(*this);
  Tensor own = std::exchange(*this, Tensor());
  if (own.data_.use_count() > 1) own = from_bytes(own.type_, own.shape_, packed);
  return {own.data_, const_cast<std::byte*>(own.data_->in_memory().packed.data())};
}

Tensor Tensor::cast(DataType type) const {
  require(data_ != nullptr, "the tensor is missing");
  if (type == type_) return *this;
  const std::span<const std::byte> packed = data_->in_memory().packed;
  if (type == DataType::float32) return {shape_, converted<float>(type_, packed)};
  if (type == DataType::int64) return from_integers(shape_, converted<std::int64_t>(type_, packed));
  // Going through double or int64 spares code for every pair of types.
  return from_bytes(type, shape_,
                    is_floating(type_) || is_floating(type) ? narrowed(converted<double>(type_, packed), type)
                                                            : narrowed(converted<std::int64_t>(type_, packed), type));
}

Tensor Tensor::reshaped(Shape shape) const {
  require_size(shape, size());
  Tensor result = *this;
  result.shape_ = std::move(shape);
  return result;
}

std::span<const std::byte> detail::TensorAccess::packed(const Tensor& tensor) {
  require(tensor.data_ != nullptr, "the tensor is missing");
  return tensor.data_->in_memory().packed;
}

StoredElements* detail::TensorAccess::stored(const Tensor& tensor) {
  return tensor.data_ ? tensor.data_->stored.get() : nullptr;
}

Index detail::TensorAccess::serial_number(const Tensor& tensor) {
  return tensor.data_ ? tensor.data_->serial_number : 0;
}

std::vector<float> floats_of(const Tensor& tensor) {
  return converted<float>(tensor.type(), detail::TensorAccess::packed(tensor));
}

std::vector<Index> integers_of(const Tensor& tensor) {
  return converted<Index>(tensor.type(), detail::TensorAccess::packed(tensor));
}

ByteReader::ByteReader(Tensor tensor)
    : tensor_(std::move(tensor)),
      stored_(detail::TensorAccess::stored(tensor_)),
      packed_(stored_ == nullptr ? detail::TensorAccess::packed(tensor_).data() : nullptr) {}

FloatReader::FloatReader(const Tensor& tensor)
    : bytes_(tensor),
      floats_(tensor.type() == DataType::float32 && detail::TensorAccess::stored(tensor) == nullptr
                  ? tensor.floats().data()
                  : nullptr),
      widen_(with_element_type(tensor.type(), [](auto zero) {
        return +[](const ByteReader& bytes, Index i) {
          return static_cast<float>(number_at<decltype(zero)>(bytes.at(i * Index{sizeof zero}), 0));
        };
      })) {}

}  // namespace texelnet
