#include "backends/plugin_backend.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <mutex>

#include "backends/plugin_graph.hpp"
#include "core/data_type.hpp"
#include "core/log.hpp"

namespace texelnet::backends {
namespace {

// The table of version 1.0 ends with destroy().
constexpr std::size_t oldest_table_size = offsetof(texelnet_plugin, destroy) + sizeof(texelnet_plugin::destroy);

std::string checked_name(const texelnet_plugin* table) {
  require(table != nullptr, "the plugin gives no table");
  require_support(table->size >= offsetof(texelnet_plugin, name), "the plugin's table has a size of ", table->size);
  require_support(table->major == TEXELNET_PLUGIN_MAJOR, "the plugin was built for version ", table->major, ".",
                  table->minor, " of the interface, but this texelnet has version ", TEXELNET_PLUGIN_MAJOR, ".",
                  TEXELNET_PLUGIN_MINOR);
  require_support(table->size >= oldest_table_size, "the plugin's table has a size of ", table->size,
                  ", and needs at least ", oldest_table_size);
  std::string name = table->name != nullptr ? table->name : "";
  const auto is_allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  require(!name.empty() && std::all_of(name.begin(), name.end(), is_allowed), "the plugin's name \"", name,
          "\" must be made of letters, digits, \"_\" and \"-\"");
  require(table->supports && table->compile && table->run && table->destroy, "the plugin \"", name,
          "\" lacks one of supports, compile, run and destroy");
  return name;
}

// The host's side of calls into a plugin.
class Host : public texelnet_plugin_host {
 public:
  Host(const texelnet_plugin& table, const Settings& settings)
      : texelnet_plugin_host{sizeof(texelnet_plugin_host), settings.threads,
                             settings.precision == Precision::fp16 && settings.precision_choice.empty(), keep_reason,
                             log_line},
        name_(table.name) {}

  // Why `function` failed, or nothing if it did not.
  template <class Function, class... Arguments>
  std::optional<std::string> attempt(Function function, Arguments... arguments) {
    reason_ = "it gave no reason";
    return function(this, arguments...) == 0 ? std::nullopt : std::optional(reason_);
  }

  // `doing` completes "failed to ...".
  template <class Function, class... Arguments>
  void call(const char* doing, Function function, Arguments... arguments) {
    if (const std::optional<std::string> reason = attempt(function, arguments...)) {
      texelnet::fail(ErrorCode::driver, "the backend \"", name_, "\" failed to ", doing, ": ", *reason);
    }
  }

 private:
  static int keep_reason(texelnet_plugin_host* host, const char* reason) noexcept {
    if (reason != nullptr) static_cast<Host*>(host)->reason_ = reason;
    return 1;
  }

  static void log_line(texelnet_plugin_host* host, const char* line) noexcept {
    if (line != nullptr) write_log(LogTag::backend, static_cast<Host*>(host)->name_, ": ", line);
  }

  const char* name_;
  std::string reason_;
};

// Room for one output.
struct OutputBuffer {
  explicit OutputBuffer(const graph::Operand& output)
      : floats(is_floating(output.type) ? element_count(output.shape()) : 0),
        integers(is_floating(output.type) ? 0 : element_count(output.shape())) {}

  void* data() { return integers.empty() ? static_cast<void*>(floats.data()) : integers.data(); }

  Tensor take(const Shape& shape) {
    return integers.empty() ? Tensor(shape, std::move(floats)) : Tensor::from_integers(shape, std::move(integers));
  }

  std::vector<float> floats;
  Integers integers;
};

class PluginCompiled : public Compiled {
 public:
  PluginCompiled(const texelnet_plugin& table, const graph::Graph& graph, const Settings& settings)
      : table_(table), graph_(graph), host_(table, settings) {
    host_.call("compile", table_.compile, graph_.view(), &compiled_);
  }

  ~PluginCompiled() override { table_.destroy(compiled_); }

  std::vector<Tensor> run(const std::vector<Tensor>& inputs) override {
    const graph::Graph& graph = graph_.graph();
    std::vector<const void*> sources;
    std::vector<Tensor> wide;
    for (const Tensor& input : inputs) sources.push_back(elements_of(wide.emplace_back(widened(input))));
    std::vector<OutputBuffer> buffers;
    std::vector<void*> targets;
    for (const graph::Port& port : graph.outputs) buffers.emplace_back(graph.values[port.value]);
    for (OutputBuffer& buffer : buffers) targets.push_back(buffer.data());

    const std::lock_guard lock(mutex_);
    host_.call("run", table_.run, compiled_, sources.data(), targets.data());
    std::vector<Tensor> outputs;
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      const graph::Operand& output = graph.values[graph.outputs[i].value];
      outputs.push_back(buffers[i].take(output.shape()).cast(output.type));
    }
    return outputs;
  }

 private:
  const texelnet_plugin table_;
  const PluginGraph graph_;
  Host host_;
  void* compiled_ = nullptr;
  std::mutex mutex_;
};

// A custom layer may take any name, even that of an ONNX operator which it has nothing to do with.
bool is_built_in(const graph::Node& node) {
  const std::vector<std::string> names = Layer::built_in();
  return std::binary_search(names.begin(), names.end(), node.op) &&
         graph::Access::data(Layer(node.op)).definition == node.definition;
}

}  // namespace

PluginBackend::PluginBackend(const texelnet_plugin* table) : Backend(checked_name(table)) {
  std::memcpy(&table_, table, std::min(table->size, sizeof table_));
}

std::optional<std::string> PluginBackend::refusal(const graph::Graph& graph, const Settings& settings) {
  if (!is_built_in(graph.nodes[0])) return "it is a custom layer";

  return Host(table_, settings).attempt(table_.supports, PluginGraph(graph).view());
}

std::unique_ptr<Compiled> PluginBackend::compile(const graph::Graph& graph, const Settings& settings) {
  std::unique_ptr<Compiled> compiled = std::make_unique<PluginCompiled>(table_, graph, settings);
  if (settings.progress) settings.progress(1);
  return compiled;
}

}  // namespace texelnet::backends
