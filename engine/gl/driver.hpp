#pragma once

#include <set>
#include <string>

#include "core/capabilities.hpp"
#include "gl/functions.hpp"

namespace texelnet::gl {

// What the current context's driver says of itself.
struct Driver {
  // Throws if it is too old.
  explicit Driver(const Functions& gl);

  // `extension` has no GL_ in front.
  bool has(const char* extension) const { return extensions.count(extension) != 0; }

  // What is cached for one driver is not used with another.
  std::string identity() const { return vendor + "\n" + capabilities.renderer + "\n" + version + "\n"; }

  std::string version;
  std::string vendor;
  std::set<std::string> extensions;
  Capabilities capabilities;
  int number = 0;  // 32 for version 3.2.
  bool webgl = false;
  bool samples_external = false;
  bool reports_resets = false;
  bool invalidates = false;
  bool compiles_in_parallel = false;
};

int get_integer(const Functions& gl, Enum name);

}  // namespace texelnet::gl
