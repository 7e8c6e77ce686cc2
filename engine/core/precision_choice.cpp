#include "core/precision_choice.hpp"

#include <nlohmann/json.hpp>
#include <optional>

#include "core/printable.hpp"
#include "core/text.hpp"

namespace texelnet {
namespace {

constexpr std::uint64_t precision_choice_version = 1;

template <class... Parts>
[[noreturn]] void refuse_choice(const Parts&... parts) {
  fail(ErrorCode::invalid_file, "the precision choice ", parts...);
}

// Takes the fields as they are parsed. nlohmann's tree of values would add a tenth to the web build.
class ChoiceReader {
 public:
  PrecisionChoice choice;
  std::optional<std::uint64_t> version;

  bool start_object(std::size_t /*size*/) { return expect(depth_++ == 0); }
  bool start_array(std::size_t /*size*/) { return expect(depth_++ == 1 && field_ != "version"); }
  bool end_object() { return --depth_ >= 0; }
  bool end_array() { return --depth_ >= 0; }

  bool key(std::string& name) {
    field_ = name;
    if (name != "version" && name != "tensors" && name != "weights")
      refuse_choice("has an unknown field, \"", name, "\"");
    return true;
  }

  bool string(std::string& name) {
    expect(depth_ == 2);
    (field_ == "tensors" ? choice.tensors : choice.weights).insert(printable(name));
    return true;
  }

  bool number_unsigned(std::uint64_t number) {
    expect(field_ == "version");
    if (number != precision_choice_version) {
      refuse_choice("has version ", number, ", and this texelnet reads version ", precision_choice_version);
    }
    version = number;
    return true;
  }

  bool null() const { return expect(false); }
  bool boolean(bool /*value*/) const { return expect(false); }
  bool number_integer(std::int64_t /*value*/) const { return expect(false); }
  bool number_float(double /*value*/, const std::string& /*text*/) const { return expect(false); }
  bool binary(nlohmann::json::binary_t& /*value*/) const { return expect(false); }

  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const std::exception& error) {
    const std::string_view message = error.what();
    refuse_choice("is not JSON:", message.substr(message.find(']') + 1));
  }

 private:
  bool expect(bool fits) const {
    if (!fits && field_.empty()) refuse_choice("must be a JSON object");
    if (!fits)
      refuse_choice("must have ", field_ == "version" ? "a whole number" : "a list of names", " as its ", field_);
    return true;
  }

  int depth_ = 0;
  std::string field_;
};

}  // namespace

PrecisionChoice PrecisionChoice::parse(std::string_view json) {
  if (json.starts_with("\xff\xfe") || json.starts_with("\xfe\xff")) refuse_choice("is UTF-16 text: save it as UTF-8");
  ChoiceReader reader;
  nlohmann::json::sax_parse(json.data(), json.data() + json.size(), &reader);
  if (!reader.version) refuse_choice("has no version");
  return std::move(reader.choice);
}

void PrecisionChoice::migrate_numbered_values(const std::set<std::string>& names) {
  const auto is_numbered = [](const std::string& name) {
    return name.starts_with("(branch value ") || name.starts_with("(function value ");
  };
  const auto first_inner = names.lower_bound("(");
  const auto after_inner = names.lower_bound(")");
  for (std::set<std::string>* chosen : {&tensors, &weights}) {
    if (first_inner != after_inner && std::erase_if(*chosen, is_numbered) != 0)
      chosen->insert(first_inner, after_inner);
  }
}

Json PrecisionChoice::to_json() const {
  return Json::object(
      {{"version", precision_choice_version}, {"tensors", Json::array(tensors)}, {"weights", Json::array(weights)}});
}

}  // namespace texelnet
