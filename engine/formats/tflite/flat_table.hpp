#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/shape.hpp"
#include "texelnet/layer.hpp"

namespace texelnet::tflite {

using Bytes = std::span<const std::byte>;

// A table of a FlatBuffer. The library's verifier checks each field as it is read, and damage throws invalid_file.
// Fields are numbered from 0, as the schema orders them. A table that is left out has all its fields left out.
class Table {
 public:
  Table() = default;

  // The bytes must outlive all tables that come from them.
  static Table root_of(Bytes bytes);

  explicit operator bool() const { return start_ != nullptr; }

  int byte(int field, std::uint8_t fallback = 0) const;  // Also an enumerator, a flag, or the type of a union.
  Index integer(int field, std::int32_t fallback = 0) const;
  Index long_integer(int field) const;
  float real(int field) const;

  std::string_view string(int field) const;
  Bytes bytes(int field) const;
  Tensor list(int field, DataType type) const;
  Integers integers(int field, DataType type = DataType::int32) const;

  Table table(int field) const;

  // For a list of tables.
  Index count(int field) const;
  Table table(int field, Index position) const;

 private:
  struct Buffer;
  Table(std::shared_ptr<Buffer> buffer, const std::uint8_t* start);

  template <class Number>
  Number scalar(int field, Number fallback) const;
  const std::uint8_t* target_of(int field) const;
  Bytes elements(int field, std::size_t element_size) const;
  Bytes counted(Bytes read) const;

  std::shared_ptr<Buffer> buffer_;
  const std::uint8_t* start_ = nullptr;
};

}  // namespace texelnet::tflite
