#include "picture/labels.hpp"

#include <algorithm>
#include <bit>
#include <iomanip>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <string_view>

#include "picture/files.hpp"

namespace texelnet::picture {
namespace {

constexpr std::size_t max_label_file_bytes = std::size_t{16} << 20;
constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

// Checks the pattern of lead and continuation bytes, which is enough to tell UTF-8 from the legacy encodings.
bool is_utf8_text(std::string_view line) {
  int continuations_due = 0;
  for (const char character : line) {
    const auto byte = static_cast<unsigned char>(character);
    const int leading_ones = std::countl_one(byte);
    const bool is_continuation = leading_ones == 1;
    if (is_continuation != (continuations_due > 0) || leading_ones > 4 || (byte < ' ' && byte != '\t')) return false;
    continuations_due = is_continuation ? continuations_due - 1 : std::max(leading_ones - 1, 0);
  }
  return continuations_due == 0;
}

std::string_view trimmed(std::string_view line) {
  // \x1A is the end-of-file mark of DOS, and \xC2\xA0 a no-break space. Joined files have a mark in the middle.
  constexpr std::string_view blanks[] = {" ", "\t", "\x1A", "\xC2\xA0", utf8_mark};
  for (std::size_t before = 0; before != line.size();) {
    before = line.size();
    for (const std::string_view blank : blanks) {
      if (line.starts_with(blank)) line.remove_prefix(blank.size());
      if (line.ends_with(blank)) line.remove_suffix(blank.size());
    }
  }
  return line;
}

// Removes the first line and its ending from `text`, and returns the line.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

}  // namespace

std::vector<std::string> load_labels(const std::string& path) {
  const std::string bytes = read_file(path, max_label_file_bytes);
  const auto refusal = [&](const std::string& cause) {
    return std::runtime_error("cannot read " + path + ": " + cause);
  };
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    throw refusal("it is UTF-16 text; save it as UTF-8");
  }

  std::vector<std::string> labels;
  std::string_view rest = bytes;
  for (int number = 1; !rest.empty(); ++number) {
    const std::string_view label = trimmed(take_line(rest));
    if (!is_utf8_text(label)) {
      throw refusal("line " + std::to_string(number) + " is not UTF-8 text; save the labels as UTF-8, one a line");
    }
    if (!label.empty()) labels.emplace_back(label);
  }
  if (labels.empty()) throw refusal("it holds no labels");
  return labels;
}

std::string top_five(std::span<const float> probabilities, const std::vector<std::string>& labels) {
  std::vector<std::size_t> order(labels.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return probabilities[a] > probabilities[b]; });
  order.resize(std::min<std::size_t>(order.size(), 5));
  std::ostringstream lines;
  lines << std::fixed << std::setprecision(2);
  for (const std::size_t i : order) lines << std::setw(6) << 100.0 * probabilities[i] << "%  " << labels[i] << '\n';
  return lines.str();
}

}  // namespace texelnet::picture
