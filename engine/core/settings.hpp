#pragma once

#include <array>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/hints.hpp"
#include "core/precision_choice.hpp"
#include "texelnet/options.hpp"

namespace texelnet {

// In the order of their enumerations.
inline constexpr std::array precision_names{"fp16", "fp32", "auto"};
inline constexpr std::array limits_names{"device", "es30-min"};

// Which of a plan's weights its engine will not read again, once the plan is loaded.
enum class SpentWeights { none, those_with_recipes, all };

// What an Options object holds, and so the default of each option.
struct detail::Settings {
  struct State {
    std::string output;
    Tensor initial;  // Missing for zeros.
  };

  Precision precision = Precision::fp32;
  bool names_precision = false;  // The user did, so it is not left to a precision choice or the model's own types.
  Precision arithmetic = Precision::fp32;
  std::vector<std::vector<Tensor>> samples;
  PrecisionChoice precision_choice;
  Limits limits = Limits::device;
  bool tunes = false;
  std::string cache_folder;
  std::map<std::string, Shape> shapes;
  std::map<std::string, Shape> reserved;
  bool is_resizable = true;
  int sizes_kept = 4;                   // As for a prompt and for one token, on each side of a branch.
  std::map<std::string, State> states;  // By their inputs.
  std::map<Hint, std::string> hints;
  std::function<void(double)> progress;
  std::string backends;
  int threads = 0;
  bool restore_state = true;
  int frames_in_flight = 2;
  bool wait_for_build = true;
  SpentWeights spent_weights = SpentWeights::none;  // No option. A stage sets it for each build.

  // What results can be expected to be as exact as.
  Precision coarser_precision() const { return arithmetic == Precision::fp16 ? arithmetic : precision; }

  // The hint's value, or "".
  std::string hint(Hint key) const {
    const auto found = hints.find(key);
    return found == hints.end() ? "" : found->second;
  }
};

using detail::Settings;

}  // namespace texelnet
