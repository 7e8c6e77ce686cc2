#include "device/profile.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace texelnet {
namespace {

DeviceLimits limits_asked_by(const Settings& settings, const DeviceLimits& actual) {
  DeviceLimits limits =
      settings.limits == Limits::es30_min ? DeviceLimits{.renders_half = actual.renders_half} : actual;
  if (settings.hint(Hint::device_blends_fp32) == "0") limits.blends_float = false;
  const long size = std::strtol(settings.hint(Hint::device_max_texture_size).c_str(), nullptr, 10);
  if (size > 0) limits.max_texture_size = static_cast<int>(std::min<long>(size, limits.max_texture_size));
  if (settings.hint(Hint::device_small_uniform_blocks) == "1")
    limits.max_uniform_block_bytes = DeviceLimits().max_uniform_block_bytes;
  return limits;
}

}  // namespace

DeviceProfile::DeviceProfile(std::string name, const DeviceLimits& allowed, int mesa)
    : renderer(std::move(name)),
      mesa_release(mesa),
      family(family_of(renderer)),
      limits(allowed),
      prices(prices_of(renderer, mesa)) {
  workarounds.add_for(renderer);
}

DeviceProfile DeviceProfile::as_asked_by(const Settings& settings) const {
  const std::string hinted = settings.hint(Hint::device_renderer);
  DeviceProfile asked(hinted.empty() ? renderer : hinted, limits_asked_by(settings, limits), mesa_release);
  asked.workarounds.add_for(renderer);
  const double job = std::strtod(settings.hint(Hint::device_longest_job).c_str(), nullptr);
  if (job > 0) asked.prices.longest_job = job;
  return asked;
}

int DeviceProfile::most_target_bits() const { return std::min(prices.most_target_bits, limits.max_draw_buffers * 128); }

Index DeviceProfile::uniform_block_bytes() const {
  return std::min(prices.uniform_block_bytes, limits.max_uniform_block_bytes);
}

}  // namespace texelnet
