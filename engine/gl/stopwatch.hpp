#pragma once

#include <functional>

#include "gl/device.hpp"

namespace texelnet::gl {

// Whether the device has a clock of its own that milliseconds_of() can use.
bool has_gpu_timer(const Device& device);

// The time that the GPU takes over the draws that `work` issues. `wait` must return only when they are done.
double milliseconds_of(Device& device, const std::function<void()>& work, const std::function<void()>& wait);

}  // namespace texelnet::gl
