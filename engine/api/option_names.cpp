// The one place that says what the options are called. Their defaults are in core/settings.hpp.
#include <algorithm>
#include <array>
#include <charconv>

#include "core/settings.hpp"
#include "core/text.hpp"

namespace texelnet {
namespace {

// An option whose value is a number. If it has `words`, each stands for its position.
struct NumberOption {
  std::string_view name;
  std::span<const char* const> words;
  void (*set)(Options& options, int number);
  int (*get)(const Settings& settings);
};

template <class Value, Options& (Options::*setter)(Value), Value Settings::*field>
constexpr NumberOption option(std::string_view name, std::span<const char* const> words = {}) {
  return {name, words, [](Options& options, int number) { (options.*setter)(static_cast<Value>(number)); },
          [](const Settings& settings) { return static_cast<int>(settings.*field); }};
}

constexpr std::array truth_names{"false", "true"};

constexpr std::array number_options{
    option<Precision, &Options::precision, &Settings::precision>("precision", precision_names),
    option<Precision, &Options::arithmetic, &Settings::arithmetic>("arithmetic", std::span(precision_names).first(2)),
    option<Limits, &Options::limits, &Settings::limits>("limits", limits_names),
    option<bool, &Options::resizable, &Settings::is_resizable>("resizable", truth_names),
    option<int, &Options::sizes_kept, &Settings::sizes_kept>("sizes_kept"),
    option<bool, &Options::tune, &Settings::tunes>("tune", truth_names),
    option<bool, &Options::restore_state, &Settings::restore_state>("restore_state", truth_names),
    option<int, &Options::frames_in_flight, &Settings::frames_in_flight>("frames_in_flight"),
    option<bool, &Options::wait_for_build, &Settings::wait_for_build>("wait_for_build", truth_names),
    option<int, &Options::threads, &Settings::threads>("threads"),
};

const NumberOption& option_called(const std::string& name) {
  std::vector<std::string> names;
  for (const NumberOption& known : number_options) {
    if (known.name == name) return known;
    names.emplace_back(known.name);
  }
  fail(ErrorCode::invalid_argument, "there is no option called \"", name, "\" that takes a word or a number, only ",
       join(names, ", "));
}

int number_in(const std::string& value, const NumberOption& option) {
  if (option.words.empty()) {
    int number = 0;
    const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
    require(error == std::errc() && *end == 0, "the option ", option.name, " takes a whole number, not \"", value,
            "\"");
    return number;
  }
  const auto word = std::find(option.words.begin(), option.words.end(), value);
  require(word != option.words.end(), "the option ", option.name, " takes \"",
          join({option.words.begin(), option.words.end()}, "\", \""), "\", not \"", value, "\"");
  return static_cast<int>(word - option.words.begin());
}

}  // namespace

Options& Options::set(const std::string& name, const std::string& value) {
  const NumberOption& option = option_called(name);
  option.set(*this, number_in(value, option));
  return *this;
}

std::string Options::get(const std::string& name) const {
  const NumberOption& option = option_called(name);
  const int number = option.get(settings_ ? *settings_ : Settings());
  return option.words.empty() ? text(number) : option.words[number];
}

}  // namespace texelnet
