#include "models/label_file.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <stdexcept>

#include "core/printable.hpp"
#include "models/words.hpp"

namespace texelnet::models {
namespace {

constexpr std::size_t highest_label_number = std::size_t{1} << 20;

using Lines = std::vector<std::string_view>;

struct NumberedLine {
  std::size_t number;
  std::string_view name;
};

std::runtime_error fault_at(std::size_t line, const std::string& cause) {
  return std::runtime_error("line " + std::to_string(line + 1) + " " + cause);
}

bool is_utf8_text(std::string_view line) {
  while (!line.empty()) {
    const std::size_t length = character_length(line);
    if (length == 0 || (line.substr(0, 1) < " " && line[0] != '\t')) return false;
    line.remove_prefix(length);
  }
  return true;
}

Lines lines_in(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    lines.push_back(trimmed(line));
    if (!is_utf8_text(lines.back())) {
      throw fault_at(lines.size() - 1, "is not UTF-8 text; save the labels as UTF-8, one a line");
    }
    text.remove_prefix(line.size());
    // Python's csv module ends lines with the first of these on Windows.
    const std::size_t ending = text.starts_with("\r\r\n") ? 3 : text.starts_with("\r\n") ? 2 : 1;
    text.remove_prefix(std::min(ending, text.size()));
  }
  return lines;
}

// Their lines would pass for names. A name such as [PAD] is no JSON.
bool starts_structured_text(std::string_view line) {
  const auto is_followed = [&](std::string_view start, std::string_view marks) {
    if (!line.starts_with(start)) return false;
    const std::string_view rest = trimmed(line.substr(start.size()));
    return rest.empty() ? start != "item" : marks.find(rest[0]) != std::string_view::npos;
  };
  return is_followed("{", "\"'0") || is_followed("[", "\"'{") || is_followed("item", "{") || is_followed("names:", "[");
}

// Spreadsheets put a name in quotes if it has a comma.
std::string unquoted(std::string_view name) {
  const bool is_quoted = name.size() > 2 && (name[0] == '"' || name[0] == '\'') && name.back() == name[0];
  return std::string(is_quoted ? trimmed(name.substr(1, name.size() - 2)) : name);
}

// As in "17  dog", "17: dog", "17,dog" and "17. dog", but not "3D printer" or "1.5 litre". The name may be empty.
std::optional<NumberedLine> numbered(std::string_view line) {
  const bool is_quoted = line.starts_with('"');
  if (is_quoted) line.remove_prefix(1);
  const std::size_t digits = std::min(line.find_first_not_of("0123456789"), line.size());
  if (digits == 0) return std::nullopt;
  std::size_t number = highest_label_number + 1;  // An overflow leaves it so.
  std::from_chars(line.data(), line.data() + digits, number);
  std::string_view rest = line.substr(digits);
  if (is_quoted && rest.starts_with('"')) {
    rest.remove_prefix(1);
  } else if (is_quoted) {
    return std::nullopt;
  }
  if (rest.starts_with(".0,")) rest.remove_prefix(2);  // As pandas writes a column with gaps.
  const std::string_view name = trimmed(rest);
  for (const std::string_view mark : {":", ",", ";", "=", "|", ". ", ".\t", ") ", "- "}) {
    if (name.starts_with(mark)) return NumberedLine{number, trimmed(name.substr(mark.size()))};
  }
  if (name.size() == rest.size() && !rest.empty()) return std::nullopt;
  return NumberedLine{number, name};
}

std::string_view without_empty_cells(std::string_view line) {
  const std::optional<NumberedLine> parts = numbered(line);
  const bool names_a_mark = parts && parts->name.size() == 1;
  return names_a_mark ? line : line.substr(0, line.find_last_not_of(",;") + 1);
}

// A plain list may have names such as "50 km/h" in it, or be all digits.
bool are_numbered(const Lines& lines) {
  std::size_t plain = 0;
  std::vector<std::size_t> numbers;
  for (const std::string_view line : lines) {
    const std::optional<NumberedLine> parts = numbered(line);
    if (!parts && !without_empty_cells(line).empty()) ++plain;
    if (parts && !parts->name.empty()) numbers.push_back(parts->number);
  }
  return numbers.size() > plain && (plain == 0 || numbers[0] <= 1);
}

std::vector<std::string> names_by_number(const Lines& lines) {
  const std::string advice = ". If the names themselves start with numbers, put each class's number before its name";
  std::vector<std::string> names;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view cells = without_empty_cells(lines[i]);
    if (cells.empty()) continue;
    const std::optional<NumberedLine> line = numbered(cells);
    if (!line) throw fault_at(i, "has no number, but most lines have one. Number it, or delete it");
    if (line->number > highest_label_number) throw fault_at(i, "has too large a number for a class" + advice);
    names.resize(std::max(names.size(), line->number + 1));
    if (!names[line->number].empty()) throw fault_at(i, "repeats the number " + std::to_string(line->number) + advice);
    names[line->number] = unquoted(line->name);
  }
  return names;
}

LabelFile parse_lines(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw std::runtime_error("it is UTF-16 text; save it as UTF-8");
  }
  const Lines lines = lines_in(text);
  const auto first = std::find_if(lines.begin(), lines.end(), [](std::string_view line) { return !line.empty(); });
  if (first == lines.end()) throw std::runtime_error("it holds no labels");
  if (starts_structured_text(*first)) {
    throw std::runtime_error("it looks like JSON, YAML or a .pbtxt label map. Give plain text with one name a line");
  }
  if (first->starts_with("# "))
    throw fault_at(first - lines.begin(), "looks like a comment, but would be a class. Delete it");

  LabelFile file;
  file.is_numbered = are_numbered(lines);
  if (file.is_numbered) {
    file.names = names_by_number(lines);
  } else {
    for (const std::string_view line : lines) file.names.push_back(unquoted(line));
  }
  for (; !file.names.empty() && file.names.back().empty(); file.names.pop_back()) ++file.blank_lines_at_end;
  if (file.names.empty()) throw std::runtime_error("it holds no labels");
  return file;
}

}  // namespace

LabelFile parse_labels(std::string_view text, const std::string& origin) {
  try {
    LabelFile file = parse_lines(text);
    file.origin = printable(origin);
    return file;
  } catch (const std::runtime_error& cause) {
    throw std::runtime_error("cannot read " + printable(origin) + ": " + cause.what());
  }
}

}  // namespace texelnet::models
