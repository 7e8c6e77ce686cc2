#pragma once

#include <string>

#include "core/settings.hpp"
#include "core/storage.hpp"
#include "device/family.hpp"
#include "device/limits.hpp"
#include "device/prices.hpp"
#include "device/workarounds.hpp"

namespace texelnet {

// All that the engine knows of a device. It is plain data, so a plan for a phone can be made on any machine.
struct DeviceProfile {
  // `name` is GL's name for the renderer.
  explicit DeviceProfile(std::string name = "", const DeviceLimits& allowed = {}, int mesa = 0);

  // The device that these settings ask us to plan for. It keeps to this one's limits and workarounds too.
  DeviceProfile as_asked_by(const Settings& settings) const;

  Storage storage_of_floats() const { return limits.renders_float ? Storage::single : Storage::single_bits; }
  bool is_software() const { return texelnet::is_software(family); }

  // Whether to tell the driver that a target's old contents are not needed, which saves a tiled GPU loading them.
  bool invalidates() const { return is_tiler(family) && !workarounds.never_invalidate; }

  bool stores_programs() const { return limits.stores_programs && !workarounds.avoid_program_binaries; }

  // How many bits of render targets one fragment should write at most.
  int most_target_bits() const;

  // The size of every uniform block.
  Index uniform_block_bytes() const;

  std::string renderer;
  int mesa_release;  // 0 if the driver is not Mesa.
  Family family;
  DeviceLimits limits;
  Prices prices;
  Workarounds workarounds;
};

}  // namespace texelnet
