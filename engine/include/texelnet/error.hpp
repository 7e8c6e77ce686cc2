#pragma once

#include <stdexcept>
#include <string>

#include "texelnet/export.hpp"

namespace texelnet {

/// What kind of failure an Error reports.
enum class ErrorCode {
  invalid_argument = 1,  ///< The call or the network is wrong.
  io,                    ///< A file cannot be read or written.
  invalid_file,          ///< A model or weight file is damaged, or is something else.
  unsupported,           ///< Valid, but texelnet or this device cannot run it.
  no_device,             ///< There is no usable OpenGL driver.
  out_of_memory,         ///< The GPU, or the process, has too little memory.
  driver,                ///< The driver or a backend plugin reported an error, or a shader was rejected.
  context_lost,          ///< The GL context is gone. Build a new engine in a new context.
  wrong_thread,          ///< The engine's context is not current on this thread.
};

/// The one exception that texelnet throws. Its message names the layer or file, and the cause.
class TEXELNET_API Error : public std::runtime_error {
 public:
  /// An error of kind `code`.
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ~Error() override;
  Error(const Error&) = default;             ///< Copies it.
  Error& operator=(const Error&) = default;  ///< Copies it.

  /// The kind of failure.
  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace texelnet
