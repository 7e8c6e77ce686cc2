#include "models/class_names.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/printable.hpp"
#include "models/words.hpp"

namespace texelnet::models {
namespace {

using NameList = std::vector<std::string>;

// TensorFlow's classifiers put the background in front of these.
constexpr std::size_t imagenet_classes = 1000;

// Fewer names with blank lines between them could well be a list with unused classes.
constexpr std::size_t fewest_double_spaced_names = 4;

bool is_background(std::string_view name) {
  const std::size_t start = name.find_first_not_of("_<([");
  if (start == std::string_view::npos) return false;
  const std::string word = lowercase(name.substr(start, name.find_last_not_of("_>)]") + 1 - start));
  return word == "background" || word == "bg" || word == "???" || word == "n/a" || word == "unlabeled";
}

bool drops_background(const LabelFile& file, Background background) {
  if (!is_background(file.names[0])) return false;
  return background == Background::uncounted || (background == Background::usually_uncounted && !file.is_numbered);
}

NameList without_blanks(NameList names) {
  std::erase(names, "");
  return names;
}

bool is_double_spaced(const NameList& names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty() != (i % 2 == 1)) return false;
  }
  return names.size() + 1 >= 2 * fewest_double_spaced_names;
}

std::optional<NameList> fitted(NameList names, const LabelFile& file, std::size_t count) {
  const std::size_t size = names.size();
  if (size == count) return names;
  if (size == 0) return std::nullopt;
  if (size == count + 1 && (names[0].empty() || is_background(names[0])))
    return NameList(names.begin() + 1, names.end());
  if (size == imagenet_classes && count == size + 1) {
    names.insert(names.begin(), "background");
    return names;
  }
  if (size < count && size + file.blank_lines_at_end >= count) return names;
  if (!file.is_numbered) {
    names = without_blanks(names);
    return names.size() < size ? fitted(names, {}, count) : std::nullopt;
  }
  // With gaps it names a few of the classes. With none, it is the whole list of some other model.
  const bool has_gaps = std::find(names.begin() + 1, names.end(), "") != names.end();
  return size < count && has_gaps ? std::optional(names) : std::nullopt;
}

std::string describe_misfit(const LabelFile& file, std::size_t count) {
  const std::string classes = ", but the model has " + std::to_string(count) + (count == 1 ? " class" : " classes");
  const std::size_t named = without_blanks(file.names).size();
  const std::string names = file.origin + " has " + std::to_string(named) + (named == 1 ? " name" : " names");
  if (file.is_numbered) return names + " with numbers up to " + std::to_string(file.names.size() - 1) + classes;
  return names + (named < file.names.size() ? " on " + std::to_string(file.names.size()) + " lines" : "") + classes +
         (named < count ? ". If some are unused, leave a blank line for each, or number the lines" : "");
}

}  // namespace

ClassNames::ClassNames(const LabelFile& file, const Classes& classes)
    : names_(file.names.begin() + (drops_background(file, classes.background) ? 1 : 0), file.names.end()) {
  if (classes.count) {
    std::optional<NameList> names = fitted(names_, file, *classes.count);
    if (!names) throw std::runtime_error(describe_misfit(file, *classes.count));
    names_ = std::move(*names);
    return;
  }
  if (!file.is_numbered && is_double_spaced(file.names)) {
    throw std::runtime_error(file.origin +
                             " has a blank line after each name, and a blank line stands for an unused class. Delete "
                             "them, or number the lines");
  }
  if (names_.size() < file.names.size()) return;
  if (is_background(names_[0])) {
    fault_of_class_zero_ = file.origin + " calls that the background. Delete that line, and count the others from 0";
  } else if (names_[0].empty() && !names_[1].empty()) {
    fault_of_class_zero_ = file.origin + (file.is_numbered ? " is numbered from 1. Number it from 0"
                                                           : " starts with a blank line, for an unused class 0");
  }
}

ClassNames ClassNames::attached(const std::vector<std::string>& lines, const Classes& classes) {
  ClassNames names;
  std::string text;
  for (const std::string& line : lines) text += line + '\n';
  try {
    names.names_ = ClassNames(parse_labels(text, ""), classes).names_;
  } catch (const std::runtime_error&) {
    const bool has_spare_line = !lines.empty() && lines.size() != classes.count && is_background(lines[0]);
    names.names_.assign(lines.begin() + (has_spare_line ? 1 : 0), lines.end());
  }
  return names;
}

std::string ClassNames::operator[](std::size_t index) const {
  return index < names_.size() && !names_[index].empty() ? printable(names_[index]) : "class " + std::to_string(index);
}

void ClassNames::check_found(std::size_t index) const {
  if (index != 0 || fault_of_class_zero_.empty()) return;
  throw std::runtime_error("the model has found an object of class 0, but " + fault_of_class_zero_);
}

}  // namespace texelnet::models
