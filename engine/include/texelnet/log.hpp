#pragma once

#include <functional>
#include <string>

#include "texelnet/export.hpp"

/// \file
/// Logging, for the whole process. It is off until it is asked for. Any thread may call these.

namespace texelnet {

/// Takes one message, with no newline at its end. It is called on the thread that logs, one call at a time, and must
/// not call texelnet.
using LogSink = std::function<void(const std::string& tag, const std::string& message)>;

/// Sets what is logged, in place of the TEXELNET_LOG environment variable: "all", "" for nothing, or some of model,
/// compilation, execution, backend and gl, separated by commas, spaces or colons. Throws for any other tag.
TEXELNET_API void set_log_tags(const std::string& tags);

/// Sends the log to `sink`. An empty one brings back the default: logcat on Android, and standard error elsewhere.
/// Once this returns, the sink before it is never called again.
TEXELNET_API void set_log_sink(LogSink sink);

}  // namespace texelnet
