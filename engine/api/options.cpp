#include "texelnet/options.hpp"

#include "core/settings.hpp"
#include "core/text.hpp"

namespace texelnet {

Options::Options() : settings_(std::make_shared<Settings>()) {}

Settings& Options::edit() {
  // Copies share their settings, so each change makes new ones.
  settings_ = settings_ ? std::make_shared<Settings>(*settings_) : std::make_shared<Settings>();
  return *settings_;
}

Options& Options::precision(Precision precision) {
  Settings& settings = edit();
  settings.precision = precision;
  settings.names_precision = true;
  return *this;
}

Options& Options::sample(std::vector<Tensor> inputs) {
  edit().samples.push_back(std::move(inputs));
  return *this;
}

Options& Options::precision_choice(const std::string& json) {
  PrecisionChoice choice = PrecisionChoice::parse(json);
  Settings& settings = edit();
  settings.precision_choice = std::move(choice);
  if (!settings.names_precision) settings.precision = Precision::fp16;
  return *this;
}

Options& Options::arithmetic(Precision precision) {
  require(precision != Precision::automatic, "the arithmetic must be fp16 or fp32");
  edit().arithmetic = precision;
  return *this;
}

Options& Options::limits(Limits limits) {
  edit().limits = limits;
  return *this;
}

Options& Options::shape(const std::string& input, Shape shape) {
  edit().shapes[input] = std::move(shape);
  return *this;
}

Options& Options::reserve(const std::string& input, Shape largest) {
  edit().reserved[input] = std::move(largest);
  return *this;
}

Options& Options::resizable(bool resizable) {
  edit().is_resizable = resizable;
  return *this;
}

Options& Options::sizes_kept(int count) {
  require(count >= 1, "at least one size must be kept, not ", count);
  edit().sizes_kept = count;
  return *this;
}

Options& Options::state(const std::string& output, const std::string& input, Tensor initial) {
  edit().states[input] = {output, std::move(initial)};
  return *this;
}

Options& Options::tune(bool enabled) {
  edit().tunes = enabled;
  return *this;
}

Options& Options::cache(const std::string& folder) {
  edit().cache_folder = folder;
  return *this;
}

Options& Options::progress(std::function<void(double)> callback) {
  edit().progress = std::move(callback);
  return *this;
}

Options& Options::hint(const std::string& key, const std::string& value) {
  const Hint hint = checked_hint(key, value);
  edit().hints[hint] = value;
  return *this;
}

Options& Options::restore_state(bool restore) {
  edit().restore_state = restore;
  return *this;
}

Options& Options::frames_in_flight(int frames) {
  require(frames >= 1 && frames <= 64, "frames in flight must be from 1 to 64, not ", frames);
  edit().frames_in_flight = frames;
  return *this;
}

Options& Options::wait_for_build(bool wait) {
  edit().wait_for_build = wait;
  return *this;
}

Options& Options::backends(const std::string& list) {
  edit().backends = list;
  return *this;
}

Options& Options::threads(int count) {
  require(count >= 0 && count <= 1024, "the number of threads must be from 0 to 1024, not ", count);
  edit().threads = count;
  return *this;
}

}  // namespace texelnet
