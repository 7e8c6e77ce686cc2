#pragma once

#include "core/storage.hpp"
#include "device/prices.hpp"

namespace texelnet {

// What one pass asks of a device.
struct Work {
  // Adds so many fetches to each fragment.
  void fetch(double count, Storage storage, const Prices& prices);

  // Its estimated time, in the unit of the prices. docs/devices.md explains the estimate.
  double time(const Prices& prices) const;

  double fragments = 0;
  bool is_mediump = false;  // Its samplers of halves are.
  Index registers = 0;

  // For each fragment.
  double instructions = 0;   // By their prices.
  double multiply_adds = 0;  // Among those.
  double texture = 0;        // The time of its fetches in the texture unit.
  double loads = 0;
  double waits = 0;

  // For all together.
  double bytes = 0;        // That they write, or read once.
  double swept_bytes = 0;  // That they read once for each sweep.
  double sweeps = 1;
  double draws = 1;
};

}  // namespace texelnet
