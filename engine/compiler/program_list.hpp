#pragma once

#include <map>
#include <string>
#include <vector>

#include "plan/plan.hpp"

namespace texelnet::compiler {

// A pass's activation, kept apart so that passes which differ in nothing else can share a program.
struct SharedActivation {
  std::string prototype;   // Of the function `name`, as the pass's shader declares it.
  std::string type;        // Of its value.
  std::string selector;    // The uniform that picks among the program's activations.
  std::string definition;  // Of the function `own_name`. It is empty if the pass has no activation.

  bool takes_company = false;  // Otherwise its program has no other activation, and so nothing to choose.

  static constexpr const char* name = "tn_activated";
  static constexpr const char* own_name = "tn_activation";
};

// Gathers the programs of one plan, each once.
class ProgramList {
 public:
  struct Use {
    int program;
    int activation;  // The value for the selector.
  };

  // A custom layer's text is left as it is.
  Use add(plan::Shaders shaders, const SharedActivation& activation, bool is_users);

  std::vector<plan::Shaders> finished() const;

 private:
  struct Entry {
    plan::Shaders shaders;
    bool is_users;
    std::vector<SharedActivation> activations = {};
  };

  std::vector<Entry> entries_;
  std::map<std::string, int> numbers_;
};

}  // namespace texelnet::compiler
