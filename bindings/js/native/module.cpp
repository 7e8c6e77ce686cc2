// All that the JavaScript module needs beyond the C API.

#include <exception>

#include "texelnet/error.hpp"
#include "texelnet/texelnet.h"
#include "texelnet_web.hpp"

[[gnu::weak]] texelnet::Network texelnet::make_web_network(const std::string& name,
                                                           std::span<const std::byte> /*bytes*/) {
  throw Error(ErrorCode::invalid_argument, "this module has no hand-coded networks, so none called " + name);
}

// The user's failure is given in `status` and `message`, since only the C API can set texelnet_last_error().
extern "C" TEXELNET_API texelnet_status texelnet_web_network(const char* name, const std::byte* bytes, std::size_t size,
                                                             texelnet_network** network, texelnet_status* status,
                                                             const char** message) {
  static std::string failure;
  *network = nullptr;
  *status = TEXELNET_ERROR_INTERNAL;
  try {
    *network = texelnet::to_handle(texelnet::make_web_network(name, {bytes, size}));
    *status = TEXELNET_OK;
  } catch (const texelnet::Error& error) {
    *status = static_cast<texelnet_status>(error.code());
    failure = error.what();
  } catch (const std::exception& error) {
    failure = error.what();
  }
  *message = failure.c_str();
  return TEXELNET_OK;
}
