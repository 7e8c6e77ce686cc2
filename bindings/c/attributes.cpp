#include "attributes.hpp"

#include <nlohmann/json.hpp>

#include "handles.hpp"

namespace texelnet::c {
namespace {

// Sets each attribute as it is parsed. nlohmann's tree of values would be a large part of the web build.
class AttributeReader {
 public:
  explicit AttributeReader(Layer& layer) : layer_(layer) {}

  bool start_object(std::size_t /*size*/) { return expect(depth_++ == 0); }
  bool end_object() { return --depth_ == 0; }

  bool key(std::string& name) {
    name_ = name;
    return true;
  }

  bool start_array(std::size_t /*size*/) {
    integers_.clear();
    reals_.clear();
    return expect(depth_++ == 1);
  }

  bool end_array() {
    --depth_;
    return integers_.size() == reals_.size() ? set(integers_) : set(reals_);
  }

  bool number_integer(std::int64_t number) {
    if (depth_ < 2) return set(number);
    integers_.push_back(number);
    reals_.push_back(static_cast<float>(number));
    return true;
  }

  bool number_float(double number, const std::string& /*text*/) {
    if (depth_ < 2) return set(static_cast<float>(number));
    reals_.push_back(static_cast<float>(number));
    return true;
  }

  // JavaScript rounds the largest int64, which ONNX uses for "to the end", up to 2^63.
  bool number_unsigned(std::uint64_t number) {
    return number_integer(static_cast<std::int64_t>(std::min<std::uint64_t>(number, INT64_MAX)));
  }

  bool boolean(bool truth) { return set(std::int64_t{truth ? 1 : 0}); }
  bool string(std::string& words) { return set(words); }
  bool null() const { return expect(false); }
  bool binary(nlohmann::json::binary_t& /*value*/) const { return expect(false); }
  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const std::exception& /*error*/) {
    return false;
  }

 private:
  bool set(Attribute value) {
    expect(depth_ == 1);
    layer_.set(name_, std::move(value));
    return true;
  }

  bool expect(bool fits) const {
    if (!fits && name_.empty()) refuse("the attributes", "must be a JSON object");
    if (!fits) refuse("the attribute", '"' + name_ + "\" must be a number, a string or a list of numbers");
    return true;
  }

  Layer& layer_;
  int depth_ = 0;
  std::string name_;
  Integers integers_;         // The whole numbers of the list that is being read.
  std::vector<float> reals_;  // All of its numbers.
};

}  // namespace

void set_attributes(Layer& layer, std::string_view json) {
  AttributeReader reader(layer);
  if (!nlohmann::json::sax_parse(json.data(), json.data() + json.size(), &reader))
    refuse("the attributes", "must be a JSON object");
}

}  // namespace texelnet::c
