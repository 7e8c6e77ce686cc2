// All that the JavaScript module needs beyond the C API.

#include "../../c/handles.hpp"
#include "texelnet_web.hpp"

[[gnu::weak]] texelnet::Network texelnet::make_web_network(const std::string& name,
                                                           std::span<const std::byte> /*bytes*/) {
  throw Error(ErrorCode::invalid_argument, "this module has no hand-coded networks, so none called " + name);
}

extern "C" TEXELNET_API texelnet_status texelnet_web_network(const char* name, const std::byte* bytes, std::size_t size,
                                                             texelnet_network** network) {
  return texelnet::c::create(network, [&] {
    return texelnet::to_handle(texelnet::make_web_network(name, {bytes, size}));
  });
}
