#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/text.hpp"

// These bound the time and memory that a damaged file can cost. docs/limits.md states them.
namespace texelnet::importing {

inline constexpr std::size_t max_model_bytes = (std::size_t{1} << 31) - 1;
inline constexpr std::size_t max_nodes = 200'000;  // Also for initialisers.
inline constexpr std::size_t max_ports = 4096;     // Inputs or outputs, of the graph or of one node.
inline constexpr std::size_t max_attributes = 256;
inline constexpr std::size_t max_attribute_values = std::size_t{1} << 20;
inline constexpr int max_nesting = 16;                                    // Of branches and loops.
inline constexpr std::size_t max_call_depth = 32;                         // Of local functions.
inline constexpr std::size_t max_expanded_fields = std::size_t{1} << 21;  // Of all calls of those.
inline constexpr std::size_t max_axes = 32;
inline constexpr std::int64_t max_constant_elements = std::int64_t{1} << 30;  // In all.

template <class Item>
void push_limited(std::vector<Item>& list, Item item, std::size_t limit, std::string_view what) {
  require_support(list.size() < limit, "it is past the limit of ", limit, " ", what);
  list.push_back(std::move(item));
}

}  // namespace texelnet::importing
