// The xnnpack backend, which runs layers on the CPU, in float32.

#include "builder.hpp"

namespace texelnet::xnnpack {
namespace {

// No exception may cross the C interface.
template <class Action>
int guarded(texelnet_plugin_host* host, const Action& action) noexcept {
  try {
    action();
    return 0;
  } catch (const std::bad_alloc&) {
    return host->fail(host, "there is too little memory");
  } catch (const std::exception& error) {
    return host->fail(host, error.what());
  }
}

int supports(texelnet_plugin_host* host, const texelnet_plugin_graph* graph) {
  return guarded(host, [&] {
    check(xnn_initialize(nullptr));
    Program scratch;
    const Builder trial(*graph, scratch, true);
  });
}

int compile(texelnet_plugin_host* host, const texelnet_plugin_graph* graph, void** compiled) {
  return guarded(host, [&] {
    check(xnn_initialize(nullptr));
    auto program = std::make_unique<Program>();
    const Builder builder(*graph, *program, false);
    program->finish(host->threads);
    *compiled = program.release();
  });
}

int run(texelnet_plugin_host* host, void* compiled, const void* const* inputs, void* const* outputs) {
  return guarded(host, [&] { static_cast<Program*>(compiled)->run(inputs, outputs); });
}

void destroy(void* compiled) { delete static_cast<Program*>(compiled); }

constexpr texelnet_plugin table{
    sizeof(texelnet_plugin), TEXELNET_PLUGIN_MAJOR, TEXELNET_PLUGIN_MINOR, "xnnpack", supports, compile, run, destroy};

}  // namespace
}  // namespace texelnet::xnnpack

const texelnet_plugin* texelnet_get_plugin() { return &texelnet::xnnpack::table; }
