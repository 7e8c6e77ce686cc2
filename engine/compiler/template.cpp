#include "compiler/template.hpp"

#include <array>
#include <cctype>
#include <charconv>

namespace texelnet::compiler {
namespace {

using ir::Bindings;

struct Infix {
  std::string_view symbol;
  int precedence;
  Index (*apply)(Index, Index);
};

constexpr std::array<Infix, 11> infixes{{
    {"||", 1, [](Index a, Index b) -> Index { return a != 0 || b != 0; }},
    {"&&", 2, [](Index a, Index b) -> Index { return a != 0 && b != 0; }},
    {"==", 3, [](Index a, Index b) -> Index { return a == b; }},
    {"!=", 3, [](Index a, Index b) -> Index { return a != b; }},
    {"<", 3, [](Index a, Index b) -> Index { return a < b; }},
    {">", 3, [](Index a, Index b) -> Index { return a > b; }},
    {"+", 4, [](Index a, Index b) { return a + b; }},
    {"-", 4, [](Index a, Index b) { return a - b; }},
    {"*", 5, [](Index a, Index b) { return a * b; }},
    {"/", 5, [](Index a, Index b) { return a / b; }},
    {"%", 5, [](Index a, Index b) { return a % b; }},
}};

// Reads names and expressions from the front of one line.
struct LineReader {
  std::string_view rest;
  const Bindings& bindings;

  bool take(std::string_view prefix) {
    if (rest.substr(0, prefix.size()) != prefix) return false;
    rest.remove_prefix(prefix.size());
    return true;
  }

  std::string word() {
    std::size_t length = 0;
    while (length < rest.size() && (std::isalnum(rest[length]) != 0 || rest[length] == '_')) ++length;
    std::string result(rest.substr(0, length));
    rest.remove_prefix(length);
    return result;
  }

  // A name, a list's item, a number, or an expression in brackets.
  std::string operand() {
    if (take("(")) return text(bracketed(")"));
    std::string name = word();
    if (std::isdigit(name[0]) != 0) return name;
    const ir::Binding* found = bindings.find(name);
    require(found != nullptr, "a shader template uses the unbound name \"", name, "\"");
    const auto& [items, is_list] = *found;
    const Index position = is_list && take("[") ? bracketed("]") : 0;
    require(position >= 0 && position < std::ssize(items), "a shader template's list \"", name, "\" has no item ",
            position);
    return items[position];
  }

  Index integer() {
    const std::string_view start = rest;
    const std::string value = operand();
    Index number = 0;
    const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
    require(error == std::errc() && end == value.data() + value.size(), "a shader template calculates with \"",
            start.substr(0, start.size() - rest.size()), "\", which is \"", value, "\" and not an integer");
    return number;
  }

  Index bracketed(std::string_view closing) {
    const Index value = expression();
    require(take(closing), "a shader template lacks a \"", closing, "\"");
    return value;
  }

  Index expression(int above = 0) {
    take(" ");
    Index value = take("!") ? Index{expression(5) == 0} : integer();
    for (const Infix* infix = take_infix(above); infix != nullptr; infix = take_infix(above)) {
      value = infix->apply(value, expression(infix->precedence));
    }
    return value;
  }

  const Infix* take_infix(int above) {
    take(" ");
    for (const Infix& infix : infixes) {
      if (infix.precedence > above && take(infix.symbol)) return &infix;
    }
    return nullptr;
  }
};

class Expander {
 public:
  Expander(std::string_view source, Bindings bindings) : bindings_(std::move(bindings)) {
    for (std::size_t end = source.find('\n'); end != std::string_view::npos; end = source.find('\n')) {
      lines_.push_back(source.substr(0, end + 1));
      source.remove_prefix(end + 1);
    }
    lines_.push_back(source);
    block(0, true);
  }

  std::string output;

 private:
  // Goes through the lines from `at`, writing them if `active`. Returns the line of the @else or @end that stops it.
  std::size_t block(std::size_t at, bool active) {
    for (; at < lines_.size(); ++at) {
      LineReader line{lines_[at], bindings_};
      if (line.take("@else") || line.take("@end")) break;
      if (line.take("@if")) {
        const bool holds = active && line.expression() != 0;
        at = block(at + 1, holds);
        if (lines_.at(at).substr(0, 5) == "@else") at = block(at + 1, active && !holds);
      } else if (line.take("@for ")) {
        const std::string counter = line.word();
        const Index count = active && line.take(" in") ? line.expression() : 0;
        for (Index i = 0; i < count; ++i) {
          bindings_.set({counter, i});
          block(at + 1, true);
        }
        at = block(at + 1, false);
      } else if (active) {
        write(line);
      }
    }
    return at;
  }

  void write(LineReader line) {
    for (std::size_t at = line.rest.find('$'); at != std::string_view::npos; at = line.rest.find('$')) {
      output += line.rest.substr(0, at);
      line.rest.remove_prefix(at + 1);
      output += line.operand();
    }
    output += line.rest;
  }

  std::vector<std::string_view> lines_;
  Bindings bindings_;
};

}  // namespace

std::string expand(std::string_view source, const Bindings& bindings) { return Expander(source, bindings).output; }

std::string replaced(std::string glsl, std::string_view old, std::string_view replacement) {
  for (std::size_t at = glsl.find(old); at != glsl.npos; at = glsl.find(old, at + replacement.size())) {
    glsl.replace(at, old.size(), replacement);
  }
  return glsl;
}

}  // namespace texelnet::compiler
