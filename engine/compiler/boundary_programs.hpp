#pragma once

#include "device/profile.hpp"
#include "plan/boundary.hpp"

namespace texelnet::compiler {

// The program that brings a picture or another plan's tensor into a plan, or draws a tensor as a picture. It serves
// every size of an open tensor. A picture's planes, or the tensor that it reads, are its first textures.
plan::CrossingProgram crossing_program(const plan::Crossing& crossing, const DeviceProfile& device);

}  // namespace texelnet::compiler
