#pragma once

#include <string>

#include "core/text.hpp"

namespace texelnet {

enum class LogTag { model, compilation, execution, backend, gl };

bool is_logged(LogTag tag);
void send_to_log(LogTag tag, std::initializer_list<Piece> pieces) noexcept;

// Logs the parts as one message, if the tag is on.
template <class... Parts>
void write_log(LogTag tag, const Parts&... parts) {
  if (is_logged(tag)) send_to_log(tag, {Piece(parts)...});
}

}  // namespace texelnet
