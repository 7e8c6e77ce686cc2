#pragma once

#include <memory>
#include <vector>

#include "compiler/compilation.hpp"
#include "gl/device.hpp"

// Each variant lays out its weights in its own way. So plans of one network can share them only if they agree on
// variants. Call these inside a gl::Device::Scope.
namespace texelnet::runtime {

enum class Sharer { another_engine, same_engine };

// Lets later plans see this plan's variants, for as long as the result is held.
std::vector<std::shared_ptr<const std::string>> offer_variants(const compiler::Compilation& compilation,
                                                               gl::Device& device);

// `picks`, and for the other passes, variants that suit the weights of a living plan and are nearly the best.
compiler::Picks with_offered_variants(compiler::Picks picks, const compiler::Outline& outline, const gl::Device& device,
                                      Sharer sharer);

}  // namespace texelnet::runtime
