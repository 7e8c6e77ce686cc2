#pragma once

#include <cstddef>

namespace texelnet::picture {

/// Internal: how far stb may grow a buffer on this thread. A PNG's data can inflate far past what its size needs.
inline thread_local std::size_t max_stb_buffer_bytes = 0;

}  // namespace texelnet::picture
