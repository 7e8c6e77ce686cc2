#include <algorithm>
#include <mutex>

#include "handles.hpp"

namespace c = texelnet::c;

struct texelnet_engine {
  texelnet::Engine engine;
  std::string precision_choice = engine.precision_choice();

  // The caller has pointers into these, so each changes only when it is asked for and has become out of date.
  mutable std::vector<texelnet::TensorInfo> inputs = engine.inputs();
  mutable std::vector<texelnet::TensorInfo> outputs = engine.outputs();
  mutable std::string report = {};
  mutable std::mutex mutex = {};

  std::optional<std::string> problem = {};
  std::string profile = {};

  // Kept from frame to frame, so that a frame allocates nothing.
  std::vector<texelnet::Source> sources = {};
  std::vector<texelnet::Target> targets = {};
};

namespace {

using Places = std::span<texelnet_tensor*>;

Places cleared_places(const texelnet_engine* engine, texelnet_tensor** outputs, size_t count) {
  const Places places = c::array_of(outputs, count, "the list of outputs");
  std::fill(places.begin(), places.end(), nullptr);
  if (const size_t needed = c::not_null(engine, "the engine")->outputs.size(); count != needed) {
    c::refuse("the list of outputs", "must have room for " + std::to_string(needed) + ", not " + std::to_string(count));
  }
  return places;
}

const std::vector<texelnet::TensorInfo>& updated(std::vector<texelnet::TensorInfo>& known,
                                                 const std::vector<texelnet::TensorInfo>& latest) {
  for (size_t i = 0; i < known.size(); ++i) {
    if (known[i].shape != latest[i].shape) known[i].shape = latest[i].shape;
    known[i].type = latest[i].type;
  }
  return known;
}

// Makes all the handles or none.
void hand_out(const std::vector<texelnet::Tensor>& tensors, Places places) {
  std::vector<std::unique_ptr<texelnet_tensor>> handles;
  for (const texelnet::Tensor& tensor : tensors) {
    handles.push_back(tensor ? std::make_unique<texelnet_tensor>(tensor) : nullptr);
  }
  for (size_t i = 0; i < handles.size(); ++i) places[i] = handles[i].release();
}

}  // namespace

texelnet_status texelnet_engine_create(const texelnet_network* network, const texelnet_context* context,
                                       const texelnet_options* options, texelnet_engine** engine) {
  return c::create(engine, [&] {
    const texelnet::Network& described = c::not_null(network, "the network")->network;
    const texelnet::Options chosen = options != nullptr ? options->options : texelnet::Options();
    return new texelnet_engine{context != nullptr ? texelnet::Engine(described, context->context, chosen)
                                                  : texelnet::Engine(described, chosen)};
  });
}

size_t texelnet_engine_input_count(const texelnet_engine* engine) {
  return engine != nullptr ? engine->inputs.size() : 0;
}

size_t texelnet_engine_output_count(const texelnet_engine* engine) {
  return engine != nullptr ? engine->outputs.size() : 0;
}

texelnet_status texelnet_engine_input(const texelnet_engine* engine, size_t index, const char** name, int32_t* type,
                                      const int64_t** shape, size_t* rank) {
  return c::guarded([&] {
    const std::lock_guard lock(c::not_null(engine, "the engine")->mutex);
    c::describe(updated(engine->inputs, engine->engine.inputs()), index, name, type, shape, rank);
  });
}

texelnet_status texelnet_engine_output(const texelnet_engine* engine, size_t index, const char** name, int32_t* type,
                                       const int64_t** shape, size_t* rank) {
  return c::guarded([&] {
    const std::lock_guard lock(c::not_null(engine, "the engine")->mutex);
    c::describe(updated(engine->outputs, engine->engine.outputs()), index, name, type, shape, rank);
  });
}

texelnet_status texelnet_engine_report(const texelnet_engine* engine, const char** json) {
  return c::guarded([&] {
    const std::lock_guard lock(c::not_null(engine, "the engine")->mutex);
    if (std::string latest = engine->engine.report(); latest != engine->report) engine->report = std::move(latest);
    *c::not_null(json, "the place for the report") = engine->report.c_str();
  });
}

texelnet_status texelnet_engine_precision_choice(const texelnet_engine* engine, const char** json) {
  return c::guarded([&] {
    *c::not_null(json, "the place for the choice") = c::not_null(engine, "the engine")->precision_choice.c_str();
  });
}

texelnet_status texelnet_engine_run(texelnet_engine* engine, const texelnet_tensor* const* inputs, size_t input_count,
                                    texelnet_tensor** outputs, size_t output_count) {
  return c::guarded([&] {
    const Places places = cleared_places(engine, outputs, output_count);
    hand_out(engine->engine.run(c::inputs_of(inputs, input_count)), places);
  });
}

texelnet_status texelnet_engine_verify(texelnet_engine* engine, const texelnet_tensor* const* inputs,
                                       size_t input_count, const char** problem) {
  return c::guarded([&] {
    *c::not_null(problem, "the place for the problem") = nullptr;
    engine->problem = c::not_null(engine, "the engine")->engine.verify(c::inputs_of(inputs, input_count));
    if (engine->problem) *problem = engine->problem->c_str();
  });
}

texelnet_status texelnet_engine_profile(texelnet_engine* engine, const texelnet_tensor* const* inputs,
                                        size_t input_count, const char** json) {
  return c::guarded([&] {
    *c::not_null(json, "the place for the profile") = nullptr;
    engine->profile = c::not_null(engine, "the engine")->engine.profile(c::inputs_of(inputs, input_count));
    *json = engine->profile.c_str();
  });
}

texelnet_status texelnet_engine_reset_state(texelnet_engine* engine) {
  return c::guarded([&] { c::not_null(engine, "the engine")->engine.reset_state(); });
}

texelnet_status texelnet_engine_read_output(texelnet_engine* engine, const char* output, texelnet_tensor** value) {
  return c::create(value, [&] {
    return new texelnet_tensor(
        c::not_null(engine, "the engine")->engine.read_output(c::not_null(output, "the output's name")));
  });
}

texelnet_status texelnet_engine_read_state(texelnet_engine* engine, const char* input, texelnet_tensor** value) {
  return c::create(value, [&] {
    return new texelnet_tensor(
        c::not_null(engine, "the engine")->engine.read_state(c::not_null(input, "the input's name")));
  });
}

texelnet_status texelnet_engine_write_state(texelnet_engine* engine, const char* input, const texelnet_tensor* value) {
  return c::guarded([&] {
    c::not_null(engine, "the engine")
        ->engine.write_state(c::not_null(input, "the input's name"), c::not_null(value, "the value")->tensor);
  });
}

texelnet_status texelnet_engine_truncate_state(texelnet_engine* engine, int length) {
  return c::guarded([&] { c::not_null(engine, "the engine")->engine.truncate_state(length); });
}

texelnet_status texelnet_source_output(texelnet_source* source, const texelnet_engine* engine, const char* output) {
  return c::guarded([&] {
    c::not_null(source, "the source")
        ->source.output(c::not_null(engine, "the engine")->engine, c::not_null(output, "the output's name"));
  });
}

texelnet_status texelnet_source_kept_output(texelnet_source* source, const texelnet_engine* engine,
                                            const char* output) {
  return c::guarded([&] {
    c::not_null(source, "the source")
        ->source.kept_output(c::not_null(engine, "the engine")->engine, c::not_null(output, "the output's name"));
  });
}

texelnet_status texelnet_engine_ready(texelnet_engine* engine, int* ready) {
  return c::guarded([&] {
    *c::not_null(ready, "the place for the answer") = 0;
    *ready = c::not_null(engine, "the engine")->engine.ready();
  });
}

texelnet_status texelnet_engine_submit(texelnet_engine* engine, const texelnet_source* const* sources,
                                       size_t source_count, const texelnet_target* const* targets, size_t target_count,
                                       int* accepted) {
  return c::guarded([&] {
    *c::not_null(accepted, "the place for the answer") = 0;
    c::not_null(engine, "the engine")->sources.resize(c::array_of(sources, source_count, "the list of sources").size());
    engine->targets.resize(c::array_of(targets, target_count, "the list of targets").size());
    for (size_t i = 0; i < source_count; ++i) engine->sources[i] = c::not_null(sources[i], "a source")->source;
    for (size_t i = 0; i < target_count; ++i) engine->targets[i] = c::not_null(targets[i], "a target")->target;
    *accepted = engine->engine.submit(engine->sources, engine->targets);
  });
}

texelnet_status texelnet_engine_poll(texelnet_engine* engine, texelnet_tensor** outputs, size_t output_count,
                                     int* done) {
  return c::guarded([&] {
    const Places places = cleared_places(engine, outputs, output_count);
    *c::not_null(done, "the place for the answer") = 0;
    if (const auto tensors = engine->engine.poll()) {
      hand_out(*tensors, places);
      *done = 1;
    }
  });
}

texelnet_status texelnet_engine_wait(texelnet_engine* engine, texelnet_tensor** outputs, size_t output_count) {
  return c::guarded([&] {
    const Places places = cleared_places(engine, outputs, output_count);
    hand_out(engine->engine.wait(), places);
  });
}

void texelnet_engine_destroy(texelnet_engine* engine) { delete engine; }
