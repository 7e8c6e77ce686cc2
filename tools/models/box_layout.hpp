#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "texelnet/tensor.hpp"

namespace texelnet::models {

// One row of a detector's results, in the model's own units, and not yet checked.
struct BoxRow {
  float left;
  float top;
  float right;
  float bottom;
  float score;
  float kind;
};

// Where each number of a detection lies among a model's outputs. docs/program.md describes the text that names one.
class BoxLayout {
 public:
  // Throws std::runtime_error if the text names no layout, or none that these outputs can have.
  BoxLayout(const std::string& text, const std::vector<TensorInfo>& outputs);

  // `values` has the numbers of each output. Rows past the model's own count are left out.
  std::vector<BoxRow> rows(const std::vector<std::vector<float>>& values) const;

  static bool has_y_first(const std::string& text);

 private:
  enum Field { x1, y1, x2, y2, cx, cy, w, h, score, kind, count, unused };

  struct Place {
    std::size_t output;
    std::size_t column;
    std::size_t columns;
  };

  static std::vector<Field> fields_in(const std::string& text);
  bool place(const std::vector<Field>& fields, const std::vector<TensorInfo>& outputs, std::size_t table);

  std::array<std::optional<Place>, unused> places_;
};

}  // namespace texelnet::models
