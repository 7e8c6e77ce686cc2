#pragma once

#include <string>

namespace texelnet {

// docs/options.md says what each does.
enum class Hint {
  conv_block,
  conv_weights,
  conv_taps,
  conv_winograd,
  conv_passes,
  conv_arithmetic,
  passes_absorb,
  device_renderer,
  device_blends_fp32,
  device_small_uniform_blocks,
  device_max_texture_size,
  device_longest_job,
  debug_poison,
};

// Throws unless `key` names a hint, and `value` has the form that it takes. An empty value means no hint.
Hint checked_hint(const std::string& key, const std::string& value);

}  // namespace texelnet
