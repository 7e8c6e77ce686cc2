#include "handles.hpp"

namespace c = texelnet::c;

texelnet_tensor::texelnet_tensor(texelnet::Tensor from) : tensor(std::move(from)) {
  const bool is_packed = tensor.type() == texelnet::DataType::float32;
  if (!is_packed) packed = tensor.to_bytes();
  bytes = is_packed ? std::as_bytes(tensor.floats()) : std::span<const std::byte>(packed);
}

texelnet_status texelnet_tensor_create(int32_t type, const int64_t* shape, size_t rank, const void* data, size_t size,
                                       texelnet_tensor** tensor) {
  return c::create(tensor, [&] {
    return new texelnet_tensor(
        texelnet::Tensor::from_bytes(static_cast<texelnet::DataType>(type), c::shape_of(shape, rank),
                                     c::array_of(static_cast<const std::byte*>(data), size, "the data")));
  });
}

texelnet_status texelnet_tensor_cast(const texelnet_tensor* tensor, int32_t type, texelnet_tensor** cast) {
  return c::create(cast, [&] {
    return new texelnet_tensor(c::not_null(tensor, "the tensor")->tensor.cast(static_cast<texelnet::DataType>(type)));
  });
}

int32_t texelnet_tensor_type(const texelnet_tensor* tensor) {
  return tensor != nullptr ? static_cast<int32_t>(tensor->tensor.type()) : 0;
}

size_t texelnet_tensor_rank(const texelnet_tensor* tensor) {
  return tensor != nullptr ? tensor->tensor.shape().size() : 0;
}

const int64_t* texelnet_tensor_shape(const texelnet_tensor* tensor) {
  return tensor != nullptr ? tensor->tensor.shape().data() : nullptr;
}

const void* texelnet_tensor_data(const texelnet_tensor* tensor) {
  return tensor != nullptr ? tensor->bytes.data() : nullptr;
}

size_t texelnet_tensor_byte_size(const texelnet_tensor* tensor) { return tensor != nullptr ? tensor->bytes.size() : 0; }

void texelnet_tensor_destroy(texelnet_tensor* tensor) { delete tensor; }
