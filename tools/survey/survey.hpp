#pragma once

#include <functional>
#include <memory>
#include <string>

#include "texelnet/context.hpp"

namespace texelnet::survey {

/// The time that a survey may take by default. It leaves half a minute of five for the step under way.
inline constexpr int default_seconds = 270;

struct Settings {
  bool quick = false;  ///< A sample of the steps, on small pictures and with no tuning.
  double seconds = default_seconds;
  std::string host = {};  ///< The system or the browser, for the report.
};

/// Checks and times a device in small steps, so that its caller can show progress and save the report between them.
/// See docs/devices.md.
class Survey {
 public:
  /// `open_context` is called now, and again whenever the context is lost.
  Survey(std::function<Context()> open_context, const Settings& settings);
  ~Survey();
  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;

  bool finished() const;

  /// Takes the next step. Whatever goes wrong in it is recorded, and not thrown.
  void step();

  /// What the next step is.
  std::string activity() const;

  /// From 0 to 1.
  double progress() const;

  /// Whether it has finished, with something checked and no failure.
  bool passed() const;

  /// All that is known so far, as JSON.
  std::string report() const;

  /// A few lines for a person.
  std::string verdict() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace texelnet::survey
