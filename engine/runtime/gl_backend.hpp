#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "backends/backend.hpp"
#include "gl/device.hpp"

namespace texelnet::runtime {

// The backend that compiles a graph into draws, and plays them. Each engine has its own.
class GlBackend : public backends::Backend {
 public:
  // Gives the device, or throws. It is not called until the device is needed.
  using DeviceSource = std::function<std::shared_ptr<gl::Device>()>;

  explicit GlBackend(DeviceSource source) : Backend("gl"), source_(std::move(source)) {}

  // With no device it refuses every layer, so that the next backend runs the network. The graph may have many.
  std::optional<std::string> refusal(const graph::Graph& graph, const Settings& settings) override;

  // It starts the shader compilers, and does not wait for them. The result is a GlPartition.
  std::unique_ptr<backends::Compiled> compile(const graph::Graph& graph, const Settings& settings) override;

  // The first throws if there is no device, and the second says whether there is one.
  gl::Device& open();
  bool try_to_open();

  // Null until then.
  const std::shared_ptr<gl::Device>& device() const { return device_; }

 private:
  DeviceSource source_;
  std::shared_ptr<gl::Device> device_;
  bool has_no_device_ = false;
  bool has_compiled_ = false;
};

}  // namespace texelnet::runtime
