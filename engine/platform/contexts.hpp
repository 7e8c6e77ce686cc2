#pragma once

#include <memory>

#include "gl/device.hpp"
#include "texelnet/context.hpp"

namespace texelnet::platform {

// Each throws no_device, with the cause, if it cannot make a context or was left out of the build.
std::shared_ptr<gl::Device> open_egl(Api api);
std::shared_ptr<gl::Device> open_glfw(Api api);

}  // namespace texelnet::platform
