#include "runtime/gl_backend.hpp"

#include "core/log.hpp"
#include "runtime/gl_partition.hpp"
#include "runtime/shared_variants.hpp"
#include "runtime/tuning.hpp"

namespace texelnet::runtime {

gl::Device& GlBackend::open() {
  if (!device_) device_ = source_();
  return *device_;
}

bool GlBackend::try_to_open() {
  try {
    if (!has_no_device_) open();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::no_device) throw;
    write_log(LogTag::backend, "gl: ", error.what());
    has_no_device_ = true;
  }
  return !has_no_device_;
}

std::optional<std::string> GlBackend::refusal(const graph::Graph& graph, const Settings& settings) {
  if (!try_to_open()) return "there is no usable OpenGL driver";
  try {
    const compiler::Compilation trial(std::make_shared<compiler::Outline>(graph, device_->driver().profile, settings));
  } catch (const Error& error) {
    const std::string message = error.what();
    const std::string label = graph.nodes.size() == 1 ? graph.nodes[0].label() + ": " : "";
    return message.substr(message.starts_with(label) ? label.size() : 0);
  }
  return std::nullopt;
}

std::unique_ptr<backends::Compiled> GlBackend::compile(const graph::Graph& graph, const Settings& settings) {
  const auto outline = std::make_shared<const compiler::Outline>(graph, open().driver().profile, settings);
  compiler::Picks picks = cached_picks(*outline, *device_);
  Settings loading = settings;
  if (settings.tunes && has_untuned_passes(*outline, picks)) {
    picks = tune(outline, *device_, picks);
    // Tuning has reported the progress. What is left after it is quick, and the count must not start again.
    loading.progress = nullptr;
  } else {
    const gl::Device::Scope scope(*device_, gl::Entry::looking);
    picks =
        with_offered_variants(picks, *outline, *device_, has_compiled_ ? Sharer::same_engine : Sharer::another_engine);
  }
  has_compiled_ = true;
  return std::make_unique<GlPartition>(std::make_shared<compiler::Compilation>(outline, picks), device_, loading);
}

}  // namespace texelnet::runtime
