#include "core/data_type.hpp"

#include <array>

#include "core/element_types.hpp"
#include "core/text.hpp"

namespace texelnet {
namespace {

struct Row {
  DataType type;
  const char* name;
  std::size_t size;
};

constexpr std::array<Row, 13> rows{{
    {DataType::float32, "float32", 4},
    {DataType::float16, "float16", 2},
    {DataType::bfloat16, "bfloat16", 2},
    {DataType::float64, "float64", 8},
    {DataType::boolean, "boolean", 1},
    {DataType::int8, "int8", 1},
    {DataType::int16, "int16", 2},
    {DataType::int32, "int32", 4},
    {DataType::int64, "int64", 8},
    {DataType::uint8, "uint8", 1},
    {DataType::uint16, "uint16", 2},
    {DataType::uint32, "uint32", 4},
    {DataType::uint64, "uint64", 8},
}};

const Row& find(std::int64_t number) {
  for (const Row& row : rows) {
    if (static_cast<std::int64_t>(row.type) == number) return row;
  }
  fail(ErrorCode::unsupported, "element type ", number, " (in ONNX's numbering) is not supported");
}

}  // namespace

bool is_floating(DataType type) {
  return type == DataType::float32 || type == DataType::float16 || type == DataType::bfloat16 ||
         type == DataType::float64;
}

bool is_wide_integer(DataType type) { return !is_floating(type) && size_of(type) > 2; }

Range range_of(DataType type) {
  return with_element_type(type, []<class Element>(Element /*zero*/) {
    if constexpr (std::is_integral_v<Element>) {
      using Limits = std::numeric_limits<Element>;
      return Range{static_cast<double>(Limits::min()), static_cast<double>(Limits::max())};
    } else {
      return std::is_same_v<Element, Boolean> ? Range{0, 1} : Range{};
    }
  });
}

std::size_t size_of(DataType type) { return find(static_cast<int>(type)).size; }
std::string to_string(DataType type) { return find(static_cast<int>(type)).name; }
DataType data_type_from_number(std::int64_t number) { return find(number).type; }

}  // namespace texelnet
