#include "core/hints.hpp"

#include <array>
#include <cstdlib>
#include <vector>

#include "core/text.hpp"

namespace texelnet {
namespace {

bool is_count(const std::string& value) {
  return !value.empty() && value.find_first_not_of("0123456789") == value.npos;
}

struct Form {
  const char* description;
  bool (*fits)(const std::string& value);
};

constexpr Form any_text_form{"", [](const std::string&) { return true; }};
constexpr Form truth_form{"0 or 1", [](const std::string& value) { return value == "0" || value == "1"; }};
constexpr Form count_form{"a whole number", is_count};
constexpr Form place_form{"texture or uniform",
                          [](const std::string& value) { return value == "texture" || value == "uniform"; }};
constexpr Form precision_form{"fp16 or fp32",
                              [](const std::string& value) { return value == "fp16" || value == "fp32"; }};
constexpr Form block_form{"a block such as 2x4", [](const std::string& value) {
                            const std::size_t times = value.find('x');
                            return times != value.npos && is_count(value.substr(0, times)) &&
                                   is_count(value.substr(times + 1));
                          }};
constexpr Form amount_form{"a positive number", [](const std::string& value) {
                             char* end = nullptr;
                             return std::strtod(value.c_str(), &end) > 0 && *end == 0;
                           }};

struct Known {
  const char* key;
  Hint hint;
  Form form;
};

constexpr std::array known_hints{
    Known{"conv.block", Hint::conv_block, block_form},
    Known{"conv.weights", Hint::conv_weights, place_form},
    Known{"conv.taps", Hint::conv_taps, count_form},
    Known{"conv.winograd", Hint::conv_winograd, truth_form},
    Known{"conv.passes", Hint::conv_passes, count_form},
    Known{"conv.arithmetic", Hint::conv_arithmetic, precision_form},
    Known{"passes.absorb", Hint::passes_absorb, truth_form},
    Known{"device.renderer", Hint::device_renderer, any_text_form},
    Known{"device.blends_fp32", Hint::device_blends_fp32, truth_form},
    Known{"device.small_uniform_blocks", Hint::device_small_uniform_blocks, truth_form},
    Known{"device.max_texture_size", Hint::device_max_texture_size, count_form},
    Known{"device.longest_job", Hint::device_longest_job, amount_form},
    Known{"debug.poison", Hint::debug_poison, truth_form},
};

}  // namespace

Hint checked_hint(const std::string& key, const std::string& value) {
  std::vector<std::string> keys;
  for (const Known& known : known_hints) {
    keys.emplace_back(known.key);
    if (key != known.key) continue;
    require(value.empty() || known.form.fits(value), "the hint ", key, " takes ", known.form.description, ", not \"",
            value, "\"");
    return known.hint;
  }
  fail(ErrorCode::invalid_argument, "there is no hint called \"", key, "\", only ", join(keys, ", "));
}

}  // namespace texelnet
