#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "backends/partition.hpp"
#include "player/checks.hpp"
#include "runtime/boundary_cache.hpp"
#include "runtime/gl_backend.hpp"
#include "runtime/gl_partition.hpp"

namespace texelnet::execution {

// What all the plans of one engine are built and run with.
struct Workshop {
  Workshop(Settings given, runtime::GlBackend::DeviceSource source);

  bool lists_only_gl() const { return listed.size() == 1 && listed[0] == gl; }

  // These need the device.
  gl::Device& device() const { return *gl->device(); }
  player::BoundaryProgram& program_for(const plan::Crossing& crossing);

  Settings settings;
  std::shared_ptr<runtime::GlBackend> gl;
  std::vector<std::shared_ptr<backends::Backend>> listed;  // Best first.
  player::SpareBuffers buffers;
  std::optional<runtime::BoundaryCache> boundary;
  Index builds = 0;  // Of heads, so far.
};

// The head of a graph::Division, on its backends. If gl has all of it, its sizes stay open and its tensors stay on the
// GPU. Otherwise its sizes are fixed, and its tensors pass through the host.
class Head {
 public:
  // If gl has all of it, this leaves the shader compiler working. `workshop` must outlive it.
  Head(graph::Graph graph, Workshop& workshop, const Settings& settings);

  bool ready() const { return drawn_ == nullptr || drawn_->ready(); }
  void finish_building() const;
  void bind(const Numbers& numbers) const;

  // The two steps of a frame. Each has the frame's values, by the graph's numbers. After the first, the inputs are no
  // longer needed, and the outputs have their shapes and types.
  void load(std::span<player::Datum> values, player::Checks& checks) const;
  void draw(std::span<player::Datum> values, player::Checks& checks) const;

  const graph::Graph& graph() const { return graph_; }
  const std::vector<backends::Partition>& partitions() const { return partitions_; }

  // Null unless gl has all of it.
  runtime::GlPartition* drawn() const { return drawn_; }

 private:
  void load_input(std::size_t position, const player::Datum& input, player::Checks& checks) const;
  void run_partitions(std::span<player::Datum> data) const;

  graph::Graph graph_;
  Workshop& workshop_;
  std::vector<backends::Partition> partitions_;
  runtime::GlPartition* drawn_ = nullptr;
};

// The inputs of a partition, from a tensor for each value of the whole graph.
std::vector<Tensor> inputs_of(const backends::Subgraph& part, const std::vector<Tensor>& values);

}  // namespace texelnet::execution
