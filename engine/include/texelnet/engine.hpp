#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "texelnet/context.hpp"
#include "texelnet/export.hpp"
#include "texelnet/frame.hpp"
#include "texelnet/network.hpp"
#include "texelnet/options.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet {

/// A network made ready for one context. Building compiles, allocates and uploads; a frame only replays draws. Frames
/// may have any sizes that the network leaves open: see docs/sizes.md. Its context says which threads may call it.
class TEXELNET_API Engine {
 public:
  /// Builds the engine, or leaves that to the first frame if only that can tell the sizes. It keeps what it needs, so
  /// the arguments may be destroyed afterwards.
  Engine(const Network& network, const Context& context, const Options& options = Options());

  /// The same with no context. It makes a Context::headless() only if the gl backend is offered a layer. If there is
  /// no driver, the other Options::backends() take those layers.
  explicit Engine(const Network& network, const Options& options = Options());

  ~Engine();
  Engine(Engine&& other) noexcept;             ///< Takes over `other`, which can then only be destroyed or assigned.
  Engine& operator=(Engine&& other) noexcept;  ///< Takes over `other`, which can then only be destroyed or assigned.
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  /// The inputs, at the sizes of the latest frame. Before the first, a size may be any_size. Those that are
  /// Options::state() are left out, since no frame gives them.
  std::vector<TensorInfo> inputs() const;

  /// The outputs, likewise. Where a length depends on the values, as after a detector's NonMaxSuppression, this gives
  /// its upper bound or any_size, and each frame's tensor has the true one. Such an output can only go to a tensor.
  std::vector<TensorInfo> outputs() const;

  /// Runs one frame and waits for it. Inputs of another element type are converted, if their values fit. It throws
  /// where a result could not be right, as for an index that is out of range: see docs/precision.md.
  std::vector<Tensor> run(const std::vector<Tensor>& inputs);

  /// The same with the inputs and the outputs by name.
  std::map<std::string, Tensor> run_by_name(const std::map<std::string, Tensor>& inputs);

  /// The same with sources and targets, as submit() takes them. Frames that were submitted are still there to be
  /// polled.
  std::vector<Tensor> run_frame(const std::vector<Source>& sources, const std::vector<Target>& targets = {});

  /// An output of the latest frame, which may have had no target. It waits for that frame.
  Tensor read_output(const std::string& output);

  /// Makes the next frame start from the initial Options::state() again.
  void reset_state();

  /// What the next frame would get for the state called `input`. It waits for the frames before.
  Tensor read_state(const std::string& input);

  /// Gives the next frame this value for that state. The other states stay as they are.
  void write_state(const std::string& input, const Tensor& value);

  /// Cuts every state that the network appends to back to `length`, as to take back a decoder's last tokens.
  void truncate_state(std::int64_t length);

  /// Whether the engine is built, and no frame rests at a stop: see Options::wait_for_build() and docs/sizes.md. It
  /// takes such a frame on if it can. It does not wait, and throws if the build failed.
  bool ready();

  /// Starts a frame, and does not wait. With no targets, every output is a tensor. Returns false, and does nothing, if
  /// the engine is not ready or too many frames wait to be polled. A frame with no tensor among its targets is never
  /// polled: later GL calls in its context see its results. If such a frame fails, a later call throws its error, and
  /// then does nothing else. Outputs that feed a state need no target.
  bool submit(const std::vector<Source>& sources, const std::vector<Target>& targets = {});

  /// The same, for a network with one input and one output.
  bool submit(const Source& source, const Target& target = Target());

  /// The outputs of the oldest frame, if it has finished. Those that went elsewhere are empty. It does not wait.
  /// If that frame failed, it throws, and the frame is over.
  std::optional<std::vector<Tensor>> poll();

  /// Like poll(), but waits for the oldest frame. Throws if there is none.
  std::vector<Tensor> wait();

  /// Runs one frame here and on the CPU, which is slow. Returns a message that names the first layer that overflows
  /// fp16 or departs from the CPU reference, or nothing if all agree. A custom layer with no reference is trusted.
  std::optional<std::string> verify(const std::vector<Tensor>& inputs);

  /// Times each pass alone on these inputs, which takes a few frames. It returns JSON, as report() does.
  std::string profile(const std::vector<Tensor>& inputs);

  /// The plan and its counts, as JSON with a "version" field. See docs/options.md.
  std::string report() const;

  /// What Precision::automatic or Options::precision_choice() keeps in fp32, as JSON that an app can ship.
  std::string precision_choice() const;

 private:
  friend class Source;
  struct State;
  State& state() const;
  std::unique_ptr<State> state_;
};

}  // namespace texelnet
