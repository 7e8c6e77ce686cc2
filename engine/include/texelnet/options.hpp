#pragma once

#include <functional>
#include <memory>
#include <string>

#include "texelnet/export.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet {

struct Settings;

/// How tensors and weights are stored on the GPU. Arithmetic is always 32-bit.
enum class Precision {
  fp16,  ///< Half the memory and traffic. Indices, coordinates and partial sums stay 32-bit.
  fp32,  ///< For models whose values pass 65504 or need more than three digits.
};

/// Which limits an engine keeps to.
enum class Limits {
  device,    ///< Those of the device.
  es30_min,  ///< Those of the weakest OpenGL ES 3.0 device, to try a network for reach.
};

/// How an engine is built. The defaults suit most uses.
class TEXELNET_API Options {
 public:
  /// The defaults.
  Options();

  /// Sets the storage precision. The default is fp16.
  Options& precision(Precision precision);

  /// Sets the limits. The default is the device's.
  Options& limits(Limits limits);

  /// Gives the open sizes of the input called `input`.
  Options& shape(const std::string& input, Shape shape);

  /// Calls `callback` with the fraction done, from 0 to 1, while the engine is built.
  Options& progress(std::function<void(double)> callback);

  /// Picks a variant, such as ("conv.block", "2x4"). A hint never changes what a network means, and one that is
  /// unknown or does not fit is ignored. See docs/reports.md.
  Options& hint(const std::string& key, const std::string& value);

 private:
  friend class Engine;
  Settings& edit();
  std::shared_ptr<Settings> settings_;
};

}  // namespace texelnet
