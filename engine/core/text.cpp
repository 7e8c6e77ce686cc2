#include "core/text.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "core/printable.hpp"

namespace texelnet {

void Piece::append_to(std::string& out) const {
  switch (kind_) {
    case Kind::own_text:
      out += own_text_;
      break;
    case Kind::view:
      out += *view_;
      break;
    case Kind::lines:
    case Kind::string:
      out += *string_;
      break;
    case Kind::shape:
      out += to_string(*shape_);
      break;
    case Kind::sizes:
      out += to_string(sizes_->usual());
      break;
    case Kind::type:
      out += to_string(type_);
      break;
    case Kind::integer:
      out += std::to_string(integer_);
      break;
    case Kind::real: {
      std::array<char, 32> digits{};
      (void)std::snprintf(digits.data(), digits.size(), "%.4g", real_);
      out += digits.data();
    }
  }
}

void Piece::append_printably_to(std::string& out) const {
  if (kind_ != Kind::view && kind_ != Kind::string) return append_to(out);
  out += printable(concatenate({*this}));
}

std::string concatenate(std::initializer_list<Piece> pieces) {
  std::string out;
  for (const Piece& piece : pieces) piece.append_to(out);
  return out;
}

std::string message_of(std::initializer_list<Piece> pieces) {
  std::string out;
  for (const Piece& piece : pieces) piece.append_printably_to(out);
  return out;
}

void throw_error(ErrorCode code, std::initializer_list<Piece> pieces) { throw Error(code, message_of(pieces)); }

void blaming(const std::string& subject, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    fail(error.code(), subject, ": ", error.what());
  } catch (const std::bad_alloc&) {
    fail(ErrorCode::out_of_memory, subject, ": there is too little memory");
  }
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string out;
  for (const std::string& part : parts) {
    if (&part != parts.data()) out += separator;
    out += part;
  }
  return out;
}

Lines join_lines(const std::vector<std::string>& lines, std::string_view separator) {
  std::vector<std::string> shown(lines.size());
  std::transform(lines.begin(), lines.end(), shown.begin(), printable);
  return {join(shown, separator)};
}

std::vector<std::string> split(std::string_view list, std::string_view separators) {
  std::vector<std::string> parts;
  for (std::size_t start = 0, end = 0; start < list.size(); start = end + 1) {
    end = std::min(list.find_first_of(separators, start), list.size());
    if (end > start) parts.emplace_back(list.substr(start, end - start));
  }
  return parts;
}

}  // namespace texelnet
