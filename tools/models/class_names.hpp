#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "models/label_file.hpp"

namespace texelnet::models {

// Whether a model keeps class 0 for the background.
enum class Background {
  counted,
  uncounted,
  usually_uncounted,  // Unless the labels' own numbers say so.
  as_fits,            // The number of classes tells.
};

// What is known of a model's classes.
struct Classes {
  std::optional<std::size_t> count;
  Background background = Background::as_fits;
};

// The name of each of a model's classes. docs/program.md gives the rules. Failures throw std::runtime_error.
class ClassNames {
 public:
  // No class has a name.
  ClassNames() = default;

  // Throws if the file cannot be for these classes.
  ClassNames(const LabelFile& file, const Classes& classes);

  // From the lines that a model's own metadata lists. They are its author's, so they are never refused.
  static ClassNames attached(const std::vector<std::string>& lines, const Classes& classes);

  // It is safe to print. A class with no name shows its number.
  std::string operator[](std::size_t index) const;

  // Throws if a detector's finding this class shows that every name is one off.
  void check_found(std::size_t index) const;

 private:
  std::vector<std::string> names_;
  std::string fault_of_class_zero_;
};

}  // namespace texelnet::models
