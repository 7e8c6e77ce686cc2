#pragma once

#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

// A stable sort that all callers share. Each use of std::stable_sort would add 3 KB to the web build.
namespace texelnet {

using IsBefore = std::function<bool(std::size_t, std::size_t)>;

// The positions of the `wanted` first among `count` things. Of two that are equal, the earlier comes first.
std::vector<std::size_t> first_in_order(std::size_t wanted, std::size_t count, const IsBefore& is_before);

template <class Item, class Cost>
std::vector<Item> cheapest_first(std::vector<Item> items, const Cost& cost) {
  const auto is_cheaper = [&](std::size_t a, std::size_t b) { return cost(items[a]) < cost(items[b]); };
  std::vector<Item> ranked;
  for (const std::size_t position : first_in_order(items.size(), items.size(), is_cheaper))
    ranked.push_back(std::move(items[position]));
  return ranked;
}

}  // namespace texelnet
