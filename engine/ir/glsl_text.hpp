#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <vector>

#include "core/shape.hpp"
#include "core/text.hpp"

// What a kernel needs to fill in its shader template.
namespace texelnet::ir {

// What a name in a template stands for: GLSL text, an integer, or a list of either.
struct Binding {
  std::vector<std::string> items;
  bool is_list = false;
};

// The names of a template. Those that it has already keep their values, but for set().
class Bindings {
 public:
  // It only refers to its value, so that the many lists of these take little code.
  class Entry {
   public:
    Entry(Piece name, Piece value) : name_(name), value_(value) {}
    Entry(Piece name, const std::vector<std::string>& list) : name_(name), texts_(&list) {}
    Entry(Piece name, const std::vector<Index>& list) : name_(name), numbers_(&list) {}

   private:
    friend class Bindings;
    Piece name_;
    Piece value_ = "";
    const std::vector<std::string>* texts_ = nullptr;
    const std::vector<Index>* numbers_ = nullptr;
  };

  Bindings(std::initializer_list<Entry> entries = {});

  void insert(std::initializer_list<Entry> entries);
  void merge(Bindings others);
  void set(const Entry& entry);
  const Binding* find(std::string_view name) const;

 private:
  std::map<std::string, Binding, std::less<>> values_;
};

// A GLSL float that is exactly `value`.
std::string literal(float value);

}  // namespace texelnet::ir
