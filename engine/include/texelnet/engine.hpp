#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "texelnet/context.hpp"
#include "texelnet/export.hpp"
#include "texelnet/network.hpp"
#include "texelnet/options.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet {

/// A network made ready for one context and one set of input sizes. Building compiles, allocates and uploads;
/// a frame only replays draws. Its context says which threads may call it.
class TEXELNET_API Engine {
 public:
  /// Builds the engine. It keeps what it needs, so the arguments may be destroyed afterwards.
  Engine(const Network& network, const Context& context, const Options& options = Options());
  ~Engine();
  Engine(Engine&& other) noexcept;             ///< Takes over `other`, which can then only be destroyed or assigned.
  Engine& operator=(Engine&& other) noexcept;  ///< Takes over `other`, which can then only be destroyed or assigned.
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  /// The inputs, with every size known.
  std::vector<TensorInfo> inputs() const;

  /// The outputs, with every size known.
  std::vector<TensorInfo> outputs() const;

  /// Runs one frame and waits for it. Inputs of another element type are converted.
  std::vector<Tensor> run(const std::vector<Tensor>& inputs);

  /// Runs one frame here and on the CPU, which is slow. Returns a message that names the first layer that overflows
  /// fp16 or departs from the CPU reference, or nothing if all agree.
  std::optional<std::string> verify(const std::vector<Tensor>& inputs);

  /// The plan and its counts, as JSON with a "version" field. See docs/reports.md.
  std::string report() const;

 private:
  struct State;
  State& state() const;
  std::unique_ptr<State> state_;
};

}  // namespace texelnet
