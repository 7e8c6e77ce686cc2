#pragma once

#include <memory>
#include <optional>

#include "backends/backend.hpp"
#include "runtime/loaded_plan.hpp"

namespace texelnet::runtime {

// A graph that runs as draws. It holds the device's context around each of Compiled's calls.
class GlPartition final : public backends::Compiled {
 public:
  GlPartition(std::shared_ptr<const compiler::Compilation> compilation, std::shared_ptr<gl::Device> device,
              const Settings& settings);
  ~GlPartition() override;

  std::vector<Tensor> run(const std::vector<Tensor>& inputs) override;
  void finish_building() override;
  bool ready() override;
  std::optional<std::string> verify(const backends::ReferenceFrame& reference) override;
  void add_to(backends::DrawingReport& report) const override;

  // For frames whose tensors stay on the GPU. Their caller holds the context.
  LoadedPlan& loaded() { return *loaded_; }

  // Draws what has been loaded, and starts reading its verdicts.
  void draw(player::Checks& checks);

 private:
  const std::shared_ptr<gl::Device> device_;

  // The device's scope guards these.
  std::unique_ptr<LoadedPlan> loaded_;
  std::vector<std::shared_ptr<const std::string>> offered_layouts_;
  bool is_built_ = false;
};

}  // namespace texelnet::runtime
