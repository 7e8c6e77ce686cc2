#include "compiler/pruning.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <vector>

namespace texelnet::compiler {
namespace {

bool is_in_name(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

std::string_view name_before(std::string_view glsl, std::size_t bracket) {
  std::size_t start = bracket;
  while (start > 0 && is_in_name(glsl[start - 1])) --start;
  return glsl.substr(start, bracket - start);
}

// Each is a whole function, or one line of anything else.
std::vector<std::string_view> declarations_in(std::string_view glsl) {
  std::vector<std::string_view> found;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < glsl.size(); ++at) {
    depth += glsl[at] == '{' ? 1 : glsl[at] == '}' ? -1 : 0;
    if ((glsl[at] != '\n' || depth != 0) && at + 1 < glsl.size()) continue;
    found.push_back(glsl.substr(start, at + 1 - start));
    start = at + 1;
  }
  return found;
}

}  // namespace

std::string without_unused_functions(std::string_view glsl) {
  // A function comes before its callers, so going backwards meets each call first.
  std::vector<std::string_view> declarations = declarations_in(glsl);
  std::set<std::string_view> called{"main"};
  for (auto each = declarations.rbegin(); each != declarations.rend(); ++each) {
    const std::size_t first_bracket = each->find('(');
    if (each->ends_with("}\n") && called.count(name_before(*each, first_bracket)) == 0) *each = {};
    for (std::size_t at = each->find('('); at != each->npos; at = each->find('(', at + 1)) {
      called.insert(name_before(*each, at));
    }
  }
  std::string kept;
  for (const std::string_view declaration : declarations) kept += declaration;
  return kept;
}

}  // namespace texelnet::compiler
