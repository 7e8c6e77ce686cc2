#include "core/settings.hpp"

namespace texelnet {

std::string Settings::hint(const std::string& key) const {
  const auto found = hints.find(key);
  return found == hints.end() ? "" : found->second;
}

Options::Options() : settings_(std::make_shared<Settings>()) {}

Settings& Options::edit() {
  // Copies share their settings, so each change makes new ones.
  settings_ = settings_ ? std::make_shared<Settings>(*settings_) : std::make_shared<Settings>();
  return *settings_;
}

Options& Options::precision(Precision precision) {
  edit().precision = precision;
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

Options& Options::progress(std::function<void(double)> callback) {
  edit().progress = std::move(callback);
  return *this;
}

Options& Options::hint(const std::string& key, const std::string& value) {
  edit().hints[key] = value;
  return *this;
}

}  // namespace texelnet
