#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/size.hpp"
#include "texelnet/error.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet {

// What Windows programs put at the start of UTF-8 text.
inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

// Several lines of a message, whose breaks are meant.
struct Lines {
  std::string text;
};

// Each of the `lines` as printable() gives it, with the `separator` between them.
Lines join_lines(const std::vector<std::string>& lines, std::string_view separator);

// One part of a message. It formats nothing until asked, so a check that passes costs no allocation. It only refers to
// what is not a number, and so must not outlive the expression that makes it.
// A string may hold a name from a file, so errors and logs show it as printable() does. A const char* is our own text.
// NOLINTBEGIN(google-explicit-constructor)
class Piece {
 public:
  Piece(const char* text) : kind_(Kind::own_text), own_text_(text) {}
  Piece(const Lines& lines) : kind_(Kind::lines), string_(&lines.text) {}
  Piece(const std::string_view& text) : kind_(Kind::view), view_(&text) {}
  Piece(const std::string& text) : kind_(Kind::string), string_(&text) {}
  Piece(const Shape& shape) : kind_(Kind::shape), shape_(&shape) {}
  Piece(const Sizes& sizes) : kind_(Kind::sizes), sizes_(&sizes) {}
  Piece(const Size& size) : Piece(size.usual()) {}
  Piece(DataType type) : kind_(Kind::type), type_(type) {}
  Piece(double number) : kind_(Kind::real), real_(number) {}
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  Piece(Integer number) : kind_(Kind::integer), integer_(static_cast<std::int64_t>(number)) {}

  void append_to(std::string& out) const;
  void append_printably_to(std::string& out) const;

 private:
  enum class Kind { own_text, lines, view, string, shape, sizes, type, integer, real } kind_;
  union {
    const char* own_text_;
    const std::string_view* view_;
    const std::string* string_;
    const Shape* shape_;
    const Sizes* sizes_;
    DataType type_;
    std::int64_t integer_;
    double real_;
  };
};
// NOLINTEND(google-explicit-constructor)

std::string concatenate(std::initializer_list<Piece> pieces);
std::string message_of(std::initializer_list<Piece> pieces);
[[noreturn]] void throw_error(ErrorCode code, std::initializer_list<Piece> pieces);

// How a part is handed on. Messages whose parts have the same types then share the code that lists them.
template <class Part>
using Handed =
    std::conditional_t<std::is_integral_v<Part>, std::int64_t,
                       std::conditional_t<std::is_convertible_v<Part, const char*>, const char*, const Part&>>;

template <class... Parts>
std::string text_of_parts(Parts... parts) {
  return concatenate({Piece(parts)...});
}

template <class... Parts>
[[noreturn]] void fail_with_parts(ErrorCode code, Parts... parts) {
  throw_error(code, {Piece(parts)...});
}

// The parts as one string. Streams would do, but they are too big for the web build.
template <class... Parts>
std::string text(const Parts&... parts) {
  return text_of_parts<Handed<Parts>...>(parts...);
}

template <class... Parts>
[[noreturn]] void fail(ErrorCode code, const Parts&... parts) {
  fail_with_parts<Handed<Parts>...>(code, parts...);
}

// Fails with invalid_argument unless `condition` holds.
template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) fail(ErrorCode::invalid_argument, parts...);
}

// Fails with unsupported unless `condition` holds.
template <class... Parts>
void require_support(bool condition, const Parts&... parts) {
  if (!condition) fail(ErrorCode::unsupported, parts...);
}

// Runs `work`, and puts `subject` in front of the message of any error. Running out of memory becomes an Error too.
void blaming(const std::string& subject, const std::function<void()>& work);

inline bool contains(std::string_view whole, std::string_view part) { return whole.find(part) != whole.npos; }

inline std::string_view view_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string join(const std::vector<std::string>& parts, std::string_view separator);

// The parts between any of the `separators`, without the empty ones.
std::vector<std::string> split(std::string_view list, std::string_view separators);

}  // namespace texelnet
