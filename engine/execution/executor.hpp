#pragma once

#include <list>
#include <mutex>
#include <optional>

#include "execution/frame_queue.hpp"

namespace texelnet::execution {

// All that an Engine is. Each call holds the device's context if it needs that, and any thread may make it.
class Executor final : public player::Lender, public std::enable_shared_from_this<Executor> {
 public:
  Executor(const graph::Graph& network, Settings settings, runtime::GlBackend::DeviceSource source);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor();

  // Engine says what these do.
  std::vector<TensorInfo> inputs() const;
  std::vector<TensorInfo> outputs() const;
  std::vector<Tensor> run(std::span<const Source> sources, std::span<const Target> targets = {});
  bool ready();
  bool submit(std::span<const Source> sources, std::span<const Target> targets);
  std::optional<std::vector<Tensor>> take(bool waits);
  void reset_state();
  Tensor read_state(const std::string& input);
  Tensor read_output(const std::string& output);
  void write_state(const std::string& input, const Tensor& tensor);
  void truncate_state(Index length);
  std::optional<std::string> verify(const std::vector<Tensor>& inputs);
  Json profile(const std::vector<Tensor>& inputs);
  Json report() const;

  // These two never change.
  const graph::Graph& graph() const { return parts_->runner.graph(); }
  const Settings& settings() const { return parts_->workshop.settings; }

  // Throws if it is known that this output cannot be lent.
  void require_lendable(std::size_t output) const;
  const gl::Device* device() const override { return device_.get(); }
  const void* runner() const override { return &parts_->runner; }
  std::optional<player::Datum> lend(std::size_t output, bool waits) override;

  // Holds an output of the latest frame for as long as the result, or else this executor, lives.
  std::shared_ptr<const player::Datum> keep(std::size_t output);
  Tensor read(const player::Datum& kept);

 private:
  struct Parts {
    Parts(const graph::Graph& network, Settings settings, runtime::GlBackend::DeviceSource source);

    Workshop workshop;
    Runner runner;
    FrameQueue frames{runner, workshop};
    std::list<player::Datum> kept;
  };

  // The context is always taken first, since one engine may call another while it holds that.
  class Turn {
   public:
    Turn(const Executor& executor, gl::Entry entry);

   private:
    std::optional<gl::Device::Scope> scope_;
    std::unique_lock<std::recursive_mutex> lock_;
  };

  gl::Entry frame_entry() const { return settings().restore_state ? gl::Entry::restoring : gl::Entry::replacing; }
  bool catch_up(bool waits);

  std::shared_ptr<gl::Device> device_;  // Null if it draws nothing.
  std::unique_ptr<Parts> parts_;
  mutable std::recursive_mutex mutex_;
};

}  // namespace texelnet::execution
