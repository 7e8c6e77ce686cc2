#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "texelnet/network.hpp"

namespace texelnet {

/// Define this in a source of texelnet_add_web_module(), to bring hand-coded networks to JavaScript. There,
/// `load(model, {network: name})` calls it with the model's bytes, which are freed afterwards. See docs/web.md.
Network make_web_network(const std::string& name, std::span<const std::byte> bytes);

}  // namespace texelnet
