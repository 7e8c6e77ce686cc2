#include "models/box_layout.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

#include "core/printable.hpp"
#include "models/ports.hpp"
#include "models/words.hpp"

namespace texelnet::models {
namespace {

// In the order of BoxLayout::Field.
constexpr std::array<std::string_view, 12> field_names{"x1", "y1", "x2",    "y2",    "cx",    "cy",
                                                       "w",  "h",  "score", "class", "count", "_"};

std::runtime_error layout_fault(const std::string& text, const std::string& cause) {
  return std::runtime_error("the box layout \"" + printable(text) + "\" " + cause);
}

}  // namespace

std::vector<BoxLayout::Field> BoxLayout::fields_in(const std::string& text) {
  constexpr std::string_view separators = ", \t";
  const std::string lower = lowercase(text);
  std::vector<Field> fields;
  const auto has = [&](Field field) { return std::find(fields.begin(), fields.end(), field) != fields.end(); };
  for (std::size_t end = 0, start = 0; (start = lower.find_first_not_of(separators, end)) != std::string::npos;) {
    end = lower.find_first_of(separators, start);
    const std::string word = lower.substr(start, end - start);
    const auto position = std::find(field_names.begin(), field_names.end(), word) - field_names.begin();
    if (position > unused) {
      throw layout_fault(text, "has \"" + printable(word) +
                                   "\", which is none of x1, y1, x2, y2, cx, cy, w, h, score, class, count and _");
    }
    if (position != unused && has(static_cast<Field>(position))) throw layout_fault(text, "has " + word + " twice");
    fields.push_back(static_cast<Field>(position));
  }
  const auto spans = [&](Field low, Field high, Field centre, Field length) {
    return has(centre) ? has(length) && !has(low) && !has(high) : has(low) && has(high) != has(length);
  };
  if (!spans(x1, x2, cx, w) || !spans(y1, y2, cy, h) || !has(score)) {
    throw layout_fault(text, "needs a score and one box: x1, y1, x2 and y2, or x1, y1, w and h, or cx, cy, w and h");
  }
  return fields;
}

bool BoxLayout::has_y_first(const std::string& text) {
  const std::vector<Field> fields = fields_in(text);
  const Field first = *std::find_if(fields.begin(), fields.end(), [](Field field) { return field < w; });
  return first == y1 || first == y2 || first == cy;
}

BoxLayout::BoxLayout(const std::string& text, const std::vector<TensorInfo>& outputs) {
  const std::vector<Field> fields = fields_in(text);
  for (std::size_t table = 0; table < outputs.size(); ++table) {
    if (place(fields, outputs, table)) return;
  }
  throw layout_fault(text,
                     "does not fit. It must name each column of the output with the boxes, and each other output "
                     "once, all in order. This model gives:" +
                         list_ports(outputs));
}

// Whether the fields fit, if this output is the table that has the boxes.
bool BoxLayout::place(const std::vector<Field>& fields, const std::vector<TensorInfo>& outputs, std::size_t table) {
  if (fields.size() < outputs.size()) return false;
  const std::size_t columns = fields.size() - outputs.size() + 1;
  const Shape& shape = outputs[table].shape;
  if (!is_table(shape, static_cast<std::int64_t>(columns))) return false;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Field field = fields[i];
    if (field == unused) continue;
    if (i >= table && i < table + columns) {
      if (field == count) return false;
      places_.at(field) = {table, i - table, columns};
      continue;
    }
    const std::size_t output = i < table ? i : i - columns + 1;
    const std::int64_t needed = field == count ? 1 : shape[shape.size() - 2];
    if (field < score || number_of_elements(outputs[output].shape) != needed) return false;
    places_.at(field) = {output, 0, 1};
  }
  return true;
}

std::vector<BoxRow> BoxLayout::rows(const std::vector<std::vector<float>>& values) const {
  const auto number = [&](Field field, std::size_t row) {
    const std::optional<Place>& at = places_.at(field);
    return at ? values.at(at->output).at(row * at->columns + at->column) : 0.0F;
  };
  // A length may depend on the values, so the tensors tell it and not the shapes.
  std::size_t length = std::numeric_limits<std::size_t>::max();
  for (std::size_t field = 0; field < count; ++field) {
    if (const auto& at = places_.at(field)) length = std::min(length, values.at(at->output).size() / at->columns);
  }
  if (places_[count] && number(count, 0) < static_cast<float>(length)) {
    length = static_cast<std::size_t>(std::max(number(count, 0), 0.0F));
  }

  std::vector<BoxRow> all;
  for (std::size_t row = 0; row < length; ++row) {
    const auto ends = [&](Field low, Field high, Field centre, Field size) {
      const float start = places_.at(low) ? number(low, row) : number(centre, row) - number(size, row) / 2;
      return std::pair(start, places_.at(high) ? number(high, row) : start + number(size, row));
    };
    const auto [left, right] = ends(x1, x2, cx, w);
    const auto [top, bottom] = ends(y1, y2, cy, h);
    all.push_back({left, top, right, bottom, number(score, row), number(kind, row)});
  }
  return all;
}

}  // namespace texelnet::models
