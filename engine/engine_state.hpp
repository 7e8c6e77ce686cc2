#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "backends/partition.hpp"
#include "frames/pipeline.hpp"
#include "runtime/gl_backend.hpp"
#include "texelnet/engine.hpp"

namespace texelnet {

struct __attribute__((visibility("hidden"))) Engine::State {
  // Partitions and compiles. If gl runs the whole network, the options may leave its compilers at work.
  // With no `context`, it makes one if gl is offered a layer.
  State(const Network& network, const Context* context, const Options& options);

  std::vector<Tensor> run(const std::vector<Tensor>& inputs);

  // The partition that has the network's own inputs and outputs, if gl runs every layer. Otherwise null.
  runtime::GlPartition* whole_gl() const;

  // The same, but it throws an error which says that `feature` needs that.
  runtime::GlPartition& require_whole_gl(const char* feature) const;

  // Only gl can work while the caller goes on. With other backends, a frame runs as it is submitted.
  bool submit(std::span<const Source> sources, std::span<const Target> targets);
  bool run_at_once(std::span<const Source> sources, std::span<const Target> targets);
  std::optional<std::vector<Tensor>> take(bool waits);

  const Settings settings;
  const graph::Graph graph;
  std::vector<backends::Partition> partitions;
  std::unique_ptr<frames::Pipeline> pipeline = {};  // Guarded by its device's scope.
  std::deque<std::vector<Tensor>> finished = {};    // Frames that ran at once.
  std::mutex finished_mutex = {};
};

}  // namespace texelnet
