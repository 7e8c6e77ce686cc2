// `texelnet test` with no folders.

#include <algorithm>
#include <cstring>
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>

#include "commands.hpp"
#include "conformance/suite.hpp"
#include "system/system.hpp"

namespace texelnet::program {
namespace {

using conformance::Case;
using conformance::Outcome;

struct Tally {
  std::map<Outcome, int> counts;

  std::string text() {
    return std::to_string(counts[Outcome::passed]) + " passed, " + std::to_string(counts[Outcome::declined]) +
           " declined, " + std::to_string(counts[Outcome::wrong]) + " wrong";
  }
};

std::string family_of(const Case& test) { return test.name.substr(0, test.name.find('/')); }

std::vector<Case> chosen_cases(const TestFlags& flags) {
  const std::string& only = flags.only;
  std::vector<Case> cases = conformance::single_layers();
  for (unsigned i = 0; i < flags.graphs; ++i) cases.push_back(conformance::graph_case(flags.seed + i));
  if (only.empty()) return cases;
  std::erase_if(cases, [&](const Case& test) { return test.name != only && family_of(test) != only; });
  if (unsigned seed = 0; cases.empty() && only.starts_with("graph/") && std::istringstream(only.substr(6)) >> seed) {
    cases.push_back(conformance::graph_case(seed));
  }
  if (cases.empty())
    throw std::runtime_error("there is no case called \"" + only + "\": try Conv, Conv/3x3 or graph/7");
  return cases;
}

// The command as it was typed, narrowed to one case. It names the backends, which may have come from the environment.
std::string command_to_reproduce(const TestFlags& flags, const std::string& name) {
  std::string command;
  for (std::size_t i = 0; i < flags.command_line.size(); ++i) {
    const std::string& word = flags.command_line[i];
    const std::string flag = word.substr(0, word.find('='));
    if (flag != "--case" && flag != "--backend") {
      command += os::quoted_for_shell(word) + " ";
    } else if (flag == word) {
      ++i;
    }
  }
  return command + "--backend " + os::quoted_for_shell(flags.engine.backends) + " --case " + name;
}

}  // namespace

int test_conformance(const TestFlags& flags) {
  if (flags.engine.has("precision", "auto")) {
    throw std::runtime_error("--precision auto needs sample inputs: give folders of cases, or test in fp16 or fp32");
  }
  const std::vector<Case> cases = chosen_cases(flags);
  const conformance::Subject subject{flags.engine.backends, open_context(flags.engine), options_for(flags.engine),
                                     flags.engine.coarser_precision()};
  Tally total;
  for (auto test = cases.begin(); test != cases.end();) {
    // The name comes first, so that it is there to see if a plugin crashes.
    const std::string family = family_of(*test);
    std::cout << std::left << std::setw(24) << family << std::flush;
    Tally tally;
    std::string details;
    for (; test != cases.end() && family_of(*test) == family; ++test) {
      const conformance::Result result = conformance::check(*test, subject);
      ++tally.counts[result.outcome];
      ++total.counts[result.outcome];
      if (result.outcome == Outcome::wrong) {
        details += "\nwrong: " + test->name + ": " + result.reason +
                   "To reproduce it: " + command_to_reproduce(flags, test->name) + "\n\n";
      } else if (result.outcome == Outcome::declined && !flags.only.empty()) {
        details += "  declined " + test->name + ": " + result.reason + "\n";
      }
    }
    std::cout << tally.text() << '\n' << details;
  }
  std::cout << total.text() << '\n';
  if (total.counts[Outcome::wrong] > 0) return 1;
  if (total.counts[Outcome::passed] == 0) throw std::runtime_error("nothing was tested, since every case was declined");
  return 0;
}

}  // namespace texelnet::program
