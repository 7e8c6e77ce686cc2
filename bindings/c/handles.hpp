#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "texelnet/texelnet.h"
#include "texelnet/texelnet.hpp"

struct texelnet_context {
  texelnet::Context context;
  std::string report = context.report();
};

struct texelnet_loader {
  texelnet::ModelLoader loader;
  std::string answer = {};  // The text that a call gave last.
};

struct texelnet_network {
  texelnet::Network network;
  std::vector<texelnet::TensorInfo> inputs = network.inputs();
  std::vector<std::string> output_names = network.output_names();
  std::vector<std::string> input_aliases = network.input_aliases();
  std::vector<std::string> output_aliases = network.output_aliases();
  std::vector<texelnet::Value> values = {};  // Those that have been given numbers.
};

struct texelnet_options {
  texelnet::Options options;
  std::string value;  // What texelnet_options_get() gave last.
};

struct texelnet_tensor {
  explicit texelnet_tensor(texelnet::Tensor from);

  texelnet::Tensor tensor;
  std::vector<std::byte> packed;  // Unless the tensor holds them that way itself.
  std::span<const std::byte> bytes;
};

struct texelnet_source {
  texelnet::Source source;
};

struct texelnet_target {
  texelnet::Target target;
};

namespace texelnet::c {

// Keeps the message of the exception that is being handled, and gives its status.
texelnet_status record_exception() noexcept;

// Every call that can fail runs inside this.
template <class Action>
texelnet_status guarded(const Action& action) noexcept {
  try {
    action();
    return TEXELNET_OK;
  } catch (...) {
    return record_exception();
  }
}

[[noreturn]] void refuse(const char* subject, const std::string& problem);

template <class T>
T* not_null(T* pointer, const char* name) {
  if (pointer == nullptr) refuse(name, "is NULL");
  return pointer;
}

// An array may be NULL if it is empty.
template <class T>
std::span<T> array_of(T* first, std::size_t count, const char* name) {
  return count == 0 ? std::span<T>() : std::span<T>(not_null(first, name), count);
}

// Sets `*handle` to what `make` returns, or to NULL if that fails.
template <class Handle, class Make>
texelnet_status create(Handle** handle, const Make& make) noexcept {
  return guarded([&] {
    *not_null(handle, "the place for the new handle") = nullptr;
    *handle = make();
  });
}

// The value of an enumeration that counts from 0 to `last`.
template <class Enum>
Enum enumerator(std::int32_t number, Enum last, const char* name) {
  if (number < 0 || number > static_cast<int>(last)) refuse(name, "cannot be " + std::to_string(number));
  return static_cast<Enum>(number);
}

Shape shape_of(const std::int64_t* sizes, std::size_t rank);
std::vector<Tensor> inputs_of(const texelnet_tensor* const* inputs, std::size_t count);

// Sets those of the results that are not NULL.
void describe(const std::vector<TensorInfo>& all, std::size_t index, const char** name, std::int32_t* type,
              const std::int64_t** shape, std::size_t* rank);

}  // namespace texelnet::c
