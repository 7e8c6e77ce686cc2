#include "survey/verdict.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace texelnet::survey {
namespace {

constexpr std::size_t most_failures_shown = 5;

std::string text_at(const Json& object, const char* key) { return object.at(key).get<std::string>(); }

void write_outcome(std::ostream& out, const Json& report) {
  const std::size_t failures = report.at("failures").size();
  if (report.at("passed") == true) {
    out << "PASSED: every result that was checked is right.\n";
  } else if (failures == 0) {
    out << "FAILED: nothing was checked.\n";
  } else {
    out << "FAILED: " << failures << (failures == 1 ? " step" : " steps") << " went wrong.\n";
  }
}

void write_network(std::ostream& out, const Json& by_default, const Json& networks) {
  const Json* best = &by_default;
  for (const Json& other : networks) {
    const bool is_rival = other.at("name") == by_default.at("name") && other.at("right") == true;
    if (is_rival && other.at("frame_ms") < best->at("frame_ms")) best = &other;
  }
  out << text_at(by_default, "name") << " at " << by_default.at("size")
      << " px, in fp16: " << by_default.at("frame_ms").get<double>() << " ms";
  if (by_default.at("right") == false) out << " (wrong)";
  if (best != &by_default) out << ", or " << best->at("frame_ms").get<double>() << " ms " << text_at(*best, "plan");
  out << '\n';
}

void write_steps_not_run(std::ostream& out, const Json& parts) {
  for (const Json& part : parts) {
    const int left = part.at("steps").get<int>() - part.at("run").get<int>();
    if (left > 0) out << "Not run: " << text_at(part, "name") << ", " << left << " of " << part.at("steps") << '\n';
  }
}

void write_failures(std::ostream& out, const Json& failures) {
  for (std::size_t i = 0; i < std::min(failures.size(), most_failures_shown); ++i) {
    const std::string message = text_at(failures[i], "message");
    out << (failures[i].at("kind") == "wrong_result" ? "Wrong: " : "Error: ") << text_at(failures[i], "step") << ": "
        << message.substr(0, message.find('\n')) << '\n';
  }
  if (failures.size() > most_failures_shown) {
    out << "The report has " << failures.size() - most_failures_shown << " more.\n";
  }
}

}  // namespace

std::string verdict_of(const Json& report) {
  std::ostringstream out;
  out << std::fixed << std::setprecision(1);
  write_outcome(out, report);
  const Json& device = report.at("device");
  out << "Device: " << text_at(device, "renderer") << (device.at("software") == true ? ", a software rasteriser" : "")
      << "\nConformance: " << report.at("conformance").at("passed") << " cases passed, "
      << report.at("conformance").at("declined").size() << " declined\n";
  for (const Json& network : report.at("networks")) {
    if (network.at("plan") == "default") write_network(out, network, report.at("networks"));
  }
  out << "Convolutions: " << report.at("convolutions").size() << " timed\n";
  write_failures(out, report.at("failures"));
  write_steps_not_run(out, report.at("parts"));
  return out.str();
}

}  // namespace texelnet::survey
