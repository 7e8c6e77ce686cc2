#include "ir/glsl_text.hpp"

#include <array>
#include <cmath>
#include <cstdio>
#include <limits>

#include "core/half.hpp"

namespace texelnet::ir {

Bindings::Bindings(std::initializer_list<Entry> entries) { insert(entries); }

void Bindings::insert(std::initializer_list<Entry> entries) {
  for (const Entry& entry : entries) {
    if (find(concatenate({entry.name_})) == nullptr) set(entry);
  }
}

void Bindings::merge(Bindings others) { values_.merge(others.values_); }

void Bindings::set(const Entry& entry) {
  Binding binding{{}, entry.texts_ != nullptr || entry.numbers_ != nullptr};
  if (entry.texts_ != nullptr) binding.items = *entry.texts_;
  for (std::size_t i = 0; entry.numbers_ != nullptr && i < entry.numbers_->size(); ++i)
    binding.items.push_back(text((*entry.numbers_)[i]));
  if (!binding.is_list) binding.items.push_back(concatenate({entry.value_}));
  values_[concatenate({entry.name_})] = std::move(binding);
}

const Binding* Bindings::find(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? nullptr : &found->second;
}

std::string literal(float value) {
  if (!std::isfinite(value)) return text("tn_not_finite(", same_bits<std::uint32_t>(value), "u)");
  // Its digits must not be rounded up, or ANGLE takes it for an infinity.
  if (std::abs(value) == std::numeric_limits<float>::max()) return value < 0 ? "(-3.40282346e+38)" : "3.40282346e+38";
  std::array<char, 32> buffer{};
  std::snprintf(buffer.data(), buffer.size(), "%.8e", static_cast<double>(std::abs(value)));
  // The host's locale may have another decimal point.
  const std::string_view printed = buffer.data();
  const std::string digits = text(printed.substr(0, 1), ".", printed.substr(printed.find('e') - 8));
  return std::signbit(value) ? "(-" + digits + ")" : digits;
}

}  // namespace texelnet::ir
