#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "backends/backend.hpp"
#include "runtime/executor.hpp"

namespace texelnet::runtime {

// A graph that runs as draws.
class GlPartition : public backends::Compiled {
 public:
  // Starts the compilers, and does not wait for them.
  GlPartition(const graph::Graph& graph, std::shared_ptr<gl::Device> on, const Settings& settings);
  ~GlPartition() override;

  // Waits for the compilers, unless that has been done. It must be called before any draw.
  void finish_building();

  // Finishes building if that needs no waiting, and says whether it is built.
  bool ready();

  std::vector<Tensor> run(const std::vector<Tensor>& inputs) override;

  const std::shared_ptr<gl::Device> device;
  Plan plan;
  std::optional<Executor> executor;

 private:
  bool is_built_ = false;
};

class GlBackend : public backends::Backend {
 public:
  // Gives the device, or throws. It is not called until a layer is offered.
  using DeviceSource = std::function<std::shared_ptr<gl::Device>()>;

  explicit GlBackend(DeviceSource source) : Backend("gl"), source_(std::move(source)) {}

  // With no device it refuses every layer, so that the next backend runs the network.
  std::optional<std::string> refusal(const graph::Graph& graph, const Settings& settings) override;

  // Gives a GlPartition.
  std::unique_ptr<backends::Compiled> compile(const graph::Graph& graph, const Settings& settings) override;

 private:
  DeviceSource source_;
  std::shared_ptr<gl::Device> device_;
  bool has_no_device_ = false;
};

}  // namespace texelnet::runtime
