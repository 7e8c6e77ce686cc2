#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "texelnet/export.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet {

namespace detail {
struct Settings;
}  // namespace detail

/// How tensors and weights are stored on the GPU, or how Options::arithmetic() computes with them.
enum class Precision {
  fp16,       ///< Half the memory and traffic, but three digits, and nothing past 65504. Indices stay 32-bit.
  fp32,       ///< 32 bits, or fewer where that loses nothing.
  automatic,  ///< fp16, but for the few tensors and weights that Options::sample() shows to need fp32.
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

  /// Sets the storage precision. The default is fp32, but for the tensors that the model declares as float16.
  Options& precision(Precision precision);

  /// Adds the inputs of one typical frame, for Precision::automatic. That needs at least one, and building then runs a
  /// few frames on the GPU, and blocks. See docs/precision.md.
  Options& sample(std::vector<Tensor> inputs);

  /// Keeps in fp32 what Engine::precision_choice() once gave for this network, at any size and on any device.
  /// The rest is fp16, unless precision() says otherwise. It throws if `json` is no such choice.
  Options& precision_choice(const std::string& json);

  /// Sets the precision in which convolutions multiply. The default is fp32. Phone GPUs are faster in fp16, but it is
  /// less exact, and a few neighbouring products must add up to less than 65504. Other GPUs may ignore it.
  Options& arithmetic(Precision precision);

  /// Sets the limits. The default is the device's.
  Options& limits(Limits limits);

  /// Gives the sizes that the input called `input` starts with, where the network leaves them open. any_size leaves one
  /// so.
  /// If all are known, the engine is built at once, and otherwise in the first frame. See docs/sizes.md.
  Options& shape(const std::string& input, Shape shape);

  /// Makes room beforehand for that input up to the `largest` shape, so that no frame within it waits for a build.
  Options& reserve(const std::string& input, Shape largest);

  /// Sets whether one plan serves many sizes, which is the default. If not, each size gets a plan of its own, which is
  /// a little faster.
  Options& resizable(bool resizable);

  /// Sets how many plans stay built, for sizes that one plan does not serve. The default is 4.
  Options& sizes_kept(int count);

  /// Feeds the output called `output` to the input called `input` of the next frame, without leaving the GPU. The first
  /// frame gets `initial`, or else zeros. A state that the network appends to starts empty. See docs/live-video.md.
  Options& state(const std::string& output, const std::string& input, Tensor initial = Tensor());

  /// Whether building times each layer's variants on the device, and keeps the fastest. That takes seconds to minutes,
  /// and blocks. With a cache() it is done once, and later engines use the result whether they tune or not.
  Options& tune(bool enabled = true);

  /// Keeps compiled programs and tuning results in `folder`, which is created if need be. There is none by default.
  /// A cache that is stale, damaged or read-only costs only time.
  Options& cache(const std::string& folder);

  /// Calls `callback` with the fraction done, from 0 to 1, during the build that the constructor starts.
  Options& progress(std::function<void(double)> callback);

  /// Picks a variant, such as ("conv.block", "2x4"). A hint never changes what a network means, and a layer that
  /// it does not fit ignores it. It throws if the hint is misspelt. See docs/options.md.
  Options& hint(const std::string& key, const std::string& value);

  /// Sets whether submit(), poll() and wait() put an adopted context's GL state back as they found it, which is the
  /// default. A host that sets all the state that it needs can save those queries.
  Options& restore_state(bool restore);

  /// Sets how many frames may wait to be polled, from 1 to 64. The default is 2.
  Options& frames_in_flight(int frames);

  /// Sets whether Engine's constructor waits for the shader compiler, which is the default. If it does not, ask
  /// Engine::ready() from time to time.
  Options& wait_for_build(bool wait);

  /// Lists the backends to use, best first, as in "gl:xnnpack:reference". Each layer goes to the first that supports
  /// it. The default is the TEXELNET_BACKENDS environment variable, or else "gl" alone. See docs/backends.md.
  Options& backends(const std::string& list);

  /// Sets how many threads a CPU backend uses. The default, 0, leaves that to the backend.
  Options& threads(int count);

  /// Sets an option that takes a word or a number, by its name here, as in ("precision", "fp16") or ("tune", "true").
  /// That suits a command line, a file of settings or a binding. It throws an error that lists what there is.
  Options& set(const std::string& name, const std::string& value);

  /// The value of such an option, as set() takes it.
  std::string get(const std::string& name) const;

 private:
  friend class Engine;
  friend class Worker;
  detail::Settings& edit();
  std::shared_ptr<detail::Settings> settings_;
};

}  // namespace texelnet
