#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/backend.hpp"

namespace texelnet::backends {

// The names of the backends that an engine may use, best first: from the settings, else from TEXELNET_BACKENDS, else
// "gl" alone.
std::vector<std::string> preferred_backends(const Settings& settings);

// Any backend but "gl", which each engine makes for its own context. Throws an error that lists those that there are.
std::shared_ptr<Backend> find_backend(const std::string& name);

}  // namespace texelnet::backends
