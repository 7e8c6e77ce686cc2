// Binds the C API to the external functions in Native.kt.

#include <algorithm>

#include "conversions.hpp"

namespace texelnet::jni {
namespace {

using Bytes = std::span<std::uint8_t>;
using Sizes = std::vector<std::int64_t>;
using Tensors = std::vector<texelnet_tensor*>;
using Values = std::vector<std::int32_t>;

void check(texelnet_status status) {
  if (status != TEXELNET_OK) throw Error(static_cast<ErrorCode>(status), texelnet_last_error());
}

// Calls a function whose last parameter takes its result.
template <class Result, class Function, class... Arguments>
Result result_of(Function function, Arguments... arguments) {
  Result result{};
  check(function(arguments..., &result));
  return result;
}

// Callbacks return into C, so nothing may escape them.
template <class Action>
void call_back(Action action) noexcept {
  try {
    action(Attachment().env());
  } catch (...) {  // NOLINT(bugprone-empty-catch): the attachment has printed it.
  }
}

void on_log(const char* tag, const char* message, void* /*user*/) {
  call_back([&](JNIEnv* env) {
    call_kotlin(env, "onLog", "(Ljava/lang/String;Ljava/lang/String;)V",
                {{.l = to_java_string(env, tag)}, {.l = to_java_string(env, message)}});
  });
}

void on_progress(double fraction, void* callback) {
  call_back([&](JNIEnv* env) {
    call_kotlin(env, "onProgress", "(Ljava/lang/Object;D)V", {{.l = static_cast<jobject>(callback)}, {.d = fraction}});
  });
}

void* callback_create(Object callback) { return callback.env->NewGlobalRef(callback.reference); }

void callback_destroy(void* callback) { Attachment().env()->DeleteGlobalRef(static_cast<jobject>(callback)); }

void log_to_kotlin(int enabled) { check(texelnet_set_log_sink(enabled != 0 ? on_log : nullptr, nullptr)); }

const char* backends() { return result_of<const char*>(texelnet_available_backends); }

auto* context_headless() { return result_of<texelnet_context*>(texelnet_context_headless, TEXELNET_API_ANY); }

auto* context_current() { return result_of<texelnet_context*>(texelnet_context_current, nullptr, nullptr); }

const char* context_report(texelnet_context* context) {
  return result_of<const char*>(texelnet_context_report, context);
}

auto* network_load(const char* path, const char* signature) {
  return result_of<texelnet_network*>(texelnet_network_load_signature, path, signature);
}

auto* network_load_bytes(Bytes bytes, const char* signature) {
  return result_of<texelnet_network*>(texelnet_network_load_signature_bytes, bytes.data(), bytes.size(), signature);
}

auto* network_decoder(const texelnet_network* network, int top_tokens) {
  return result_of<texelnet_network*>(texelnet_network_decoder, network, top_tokens);
}

void loader_append(texelnet_loader* loader, const char* file, Bytes bytes, std::size_t size) {
  check(texelnet_loader_append(loader, file, bytes.data(), std::min(size, bytes.size())));
}

// Kotlin gets an empty string for none.
const char* or_empty(const char* text) { return text != nullptr ? text : ""; }

const char* loader_external_file(texelnet_loader* loader, std::size_t index) {
  return or_empty(result_of<const char*>(texelnet_loader_external_file, loader, index));
}

auto* loader_network(texelnet_loader* loader, const char* signature) {
  return result_of<texelnet_network*>(texelnet_loader_network, loader, signature);
}

int network_add_input(texelnet_network* network, const char* name, int type, const Sizes& shape) {
  return result_of<std::int32_t>(texelnet_network_add_input, network, name, type, shape.data(), shape.size());
}

int network_add_constant(texelnet_network* network, const texelnet_tensor* tensor) {
  return result_of<std::int32_t>(texelnet_network_add_constant, network, tensor);
}

Values network_add_layer(texelnet_network* network, const char* op, const char* attributes, const Values& inputs,
                         std::size_t output_count) {
  Values outputs(output_count);
  check(
      texelnet_network_add_layer(network, op, attributes, inputs.data(), inputs.size(), outputs.data(), output_count));
  return outputs;
}

Values network_add_network(texelnet_network* network, const texelnet_network* applied, const Values& inputs) {
  Values outputs(texelnet_network_output_count(applied));
  check(texelnet_network_add_network(network, applied, inputs.data(), inputs.size(), outputs.data(), outputs.size()));
  return outputs;
}

template <auto function>
const char* port_name(const texelnet_network* network, std::size_t index) {
  return result_of<const char*>(function, network, index);
}

template <class Handle, auto function>
Description describe(const Handle* handle, std::size_t index) {
  Description info;
  check(function(handle, index, &info.name, &info.type, &info.shape, &info.rank));
  return info;
}

template <class Handle, auto function>
Handle* create() {
  return result_of<Handle*>(function);
}

void options_shape(texelnet_options* options, const char* input, const Sizes& shape) {
  check(texelnet_options_shape(options, input, shape.data(), shape.size()));
}

void options_reserve(texelnet_options* options, const char* input, const Sizes& shape) {
  check(texelnet_options_reserve(options, input, shape.data(), shape.size()));
}

const char* options_get(texelnet_options* options, const char* name) {
  return result_of<const char*>(texelnet_options_get, options, name);
}

void options_sample(texelnet_options* options, const Tensors& inputs) {
  check(texelnet_options_sample(options, inputs.data(), inputs.size()));
}

void options_progress(texelnet_options* options, void* callback) {
  check(texelnet_options_progress(options, on_progress, callback));
}

auto* tensor_create(int type, const Sizes& shape, Bytes data) {
  return result_of<texelnet_tensor*>(texelnet_tensor_create, type, shape.data(), shape.size(), data.data(),
                                     data.size());
}

auto* tensor_cast(const texelnet_tensor* tensor, int type) {
  return result_of<texelnet_tensor*>(texelnet_tensor_cast, tensor, type);
}

Sizes tensor_shape(const texelnet_tensor* tensor) {
  const std::int64_t* sizes = texelnet_tensor_shape(tensor);
  return {sizes, sizes + texelnet_tensor_rank(tensor)};
}

void tensor_read(const texelnet_tensor* tensor, Bytes data) {
  const std::size_t size = std::min(data.size(), texelnet_tensor_byte_size(tensor));
  std::copy_n(static_cast<const std::uint8_t*>(texelnet_tensor_data(tensor)), size, data.data());
}

std::vector<float> source_transform(const texelnet_source* source, int input_width, int input_height) {
  std::vector<float> transform(6);
  check(texelnet_source_transform(source, input_width, input_height, transform.data()));
  return transform;
}

auto* engine_create(texelnet_network* network, texelnet_context* context, texelnet_options* options) {
  return result_of<texelnet_engine*>(texelnet_engine_create, network, context, options);
}

const char* engine_report(texelnet_engine* engine) { return result_of<const char*>(texelnet_engine_report, engine); }

const char* engine_precision_choice(texelnet_engine* engine) {
  return result_of<const char*>(texelnet_engine_precision_choice, engine);
}

auto* engine_read_output(texelnet_engine* engine, const char* output) {
  return result_of<texelnet_tensor*>(texelnet_engine_read_output, engine, output);
}

auto* engine_read_state(texelnet_engine* engine, const char* input) {
  return result_of<texelnet_tensor*>(texelnet_engine_read_state, engine, input);
}

bool engine_ready(texelnet_engine* engine) { return result_of<int>(texelnet_engine_ready, engine) != 0; }

Tensors engine_run(texelnet_engine* engine, const Tensors& inputs) {
  Tensors outputs(texelnet_engine_output_count(engine));
  check(texelnet_engine_run(engine, inputs.data(), inputs.size(), outputs.data(), outputs.size()));
  return outputs;
}

const char* engine_verify(texelnet_engine* engine, const Tensors& inputs) {
  return or_empty(result_of<const char*>(texelnet_engine_verify, engine, inputs.data(), inputs.size()));
}

const char* engine_profile(texelnet_engine* engine, const Tensors& inputs) {
  return result_of<const char*>(texelnet_engine_profile, engine, inputs.data(), inputs.size());
}

bool engine_submit(texelnet_engine* engine, const std::vector<texelnet_source*>& sources,
                   const std::vector<texelnet_target*>& targets, Object /*owner*/) {
  return result_of<int>(texelnet_engine_submit, engine, sources.data(), sources.size(), targets.data(),
                        targets.size()) != 0;
}

Tensors engine_poll(texelnet_engine* engine) {
  Tensors outputs(texelnet_engine_output_count(engine));
  if (result_of<int>(texelnet_engine_poll, engine, outputs.data(), outputs.size()) == 0) outputs.clear();
  return outputs;
}

Tensors engine_wait(texelnet_engine* engine) {
  Tensors outputs(texelnet_engine_output_count(engine));
  check(texelnet_engine_wait(engine, outputs.data(), outputs.size()));
  return outputs;
}

struct Binding {
  const char* name;
  std::string signature;
  void* address;
};

template <auto function>
Binding method(const char* name) {
  return {name, Method<function>::signature(), reinterpret_cast<void*>(&Method<function>::call)};
}

template <auto function>
struct Throwing;

template <class... Parameters, texelnet_status (*function)(Parameters...)>
struct Throwing<function> {
  static void call(Parameters... arguments) { check(function(arguments...)); }
};

// For a C function that returns only a status.
template <auto function>
Binding checked(const char* name) {
  return method<&Throwing<function>::call>(name);
}

std::vector<Binding> bindings() {
  return {
      method<texelnet_version>("version"),
      checked<texelnet_load_plugin>("loadPlugin"),
      checked<texelnet_load_plugin_config>("loadPluginConfig"),
      method<backends>("backends"),
      checked<texelnet_set_log_tags>("logTags"),
      method<log_to_kotlin>("logToKotlin"),

      method<context_headless>("contextHeadless"),
      method<context_current>("contextCurrent"),
      checked<texelnet_context_abandon>("contextAbandon"),
      method<context_report>("contextReport"),
      method<texelnet_context_destroy>("contextDestroy"),

      method<network_load>("networkLoad"),
      method<network_load_bytes>("networkLoadBytes"),
      method<network_decoder>("networkDecoder"),
      method<create<texelnet_network, texelnet_network_create>>("networkCreate"),
      method<network_add_input>("networkAddInput"),
      method<network_add_constant>("networkAddConstant"),
      method<network_add_layer>("networkAddLayer"),
      method<network_add_network>("networkAddNetwork"),
      checked<texelnet_network_add_output>("networkAddOutput"),
      method<texelnet_network_output_count>("networkOutputCount"),
      method<port_name<texelnet_network_output_name>>("networkOutputName"),
      method<port_name<texelnet_network_input_alias>>("networkInputAlias"),
      method<port_name<texelnet_network_output_alias>>("networkOutputAlias"),
      method<texelnet_network_input_count>("networkInputCount"),
      method<describe<texelnet_network, texelnet_network_input>>("networkInput"),
      method<texelnet_network_destroy>("networkDestroy"),

      method<create<texelnet_loader, texelnet_loader_create>>("loaderCreate"),
      method<loader_append>("loaderAppend"),
      method<loader_external_file>("loaderExternalFile"),
      checked<texelnet_loader_constant>("loaderConstant"),
      method<loader_network>("loaderNetwork"),
      method<texelnet_loader_destroy>("loaderDestroy"),

      method<create<texelnet_options, texelnet_options_create>>("optionsCreate"),
      method<options_sample>("optionsSample"),
      checked<texelnet_options_precision_choice>("optionsPrecisionChoice"),
      method<options_shape>("optionsShape"),
      method<options_reserve>("optionsReserve"),
      checked<texelnet_options_set>("optionsSet"),
      method<options_get>("optionsGet"),
      checked<texelnet_options_state>("optionsState"),
      checked<texelnet_options_hint>("optionsHint"),
      checked<texelnet_options_cache>("optionsCache"),
      checked<texelnet_options_backends>("optionsBackends"),
      method<options_progress>("optionsProgress"),
      method<texelnet_options_destroy>("optionsDestroy"),

      method<callback_create>("callbackCreate"),
      method<callback_destroy>("callbackDestroy"),

      method<tensor_create>("tensorCreate"),
      method<tensor_cast>("tensorCast"),
      method<texelnet_tensor_type>("tensorType"),
      method<tensor_shape>("tensorShape"),
      method<tensor_read>("tensorRead"),
      method<texelnet_tensor_destroy>("tensorDestroy"),

      method<create<texelnet_source, texelnet_source_create>>("sourceCreate"),
      checked<texelnet_source_tensor>("sourceTensor"),
      checked<texelnet_source_output>("sourceOutput"),
      checked<texelnet_source_texture>("sourceTexture"),
      checked<texelnet_source_external_texture>("sourceExternalTexture"),
      checked<texelnet_source_rgb>("sourceRgb"),
      checked<texelnet_source_rgba>("sourceRgba"),
      checked<texelnet_source_yuv420>("sourceYuv420"),
      checked<texelnet_source_name>("sourceName"),
      checked<texelnet_source_yuv_colors>("sourceYuvColors"),
      checked<texelnet_source_flip>("sourceFlip"),
      checked<texelnet_source_region>("sourceRegion"),
      checked<texelnet_source_rotate>("sourceRotate"),
      checked<texelnet_source_size>("sourceSize"),
      checked<texelnet_source_mirror>("sourceMirror"),
      checked<texelnet_source_fit>("sourceFit"),
      checked<texelnet_source_antialias>("sourceAntialias"),
      checked<texelnet_source_background>("sourceBackground"),
      checked<texelnet_source_bgr>("sourceBgr"),
      checked<texelnet_source_normalize>("sourceNormalize"),
      checked<texelnet_source_clear_normalization>("sourceClearNormalization"),
      method<source_transform>("sourceTransform"),
      method<texelnet_source_destroy>("sourceDestroy"),

      method<create<texelnet_target, texelnet_target_create>>("targetCreate"),
      checked<texelnet_target_tensor>("targetTensor"),
      checked<texelnet_target_discard>("targetDiscard"),
      checked<texelnet_target_texture>("targetTexture"),
      checked<texelnet_target_framebuffer>("targetFramebuffer"),
      checked<texelnet_target_name>("targetName"),
      checked<texelnet_target_flip>("targetFlip"),
      checked<texelnet_target_scale>("targetScale"),
      checked<texelnet_target_channel>("targetChannel"),
      checked<texelnet_target_blend>("targetBlend"),
      method<texelnet_target_destroy>("targetDestroy"),

      method<engine_create>("engineCreate"),
      method<texelnet_engine_input_count>("engineInputCount"),
      method<texelnet_engine_output_count>("engineOutputCount"),
      method<describe<texelnet_engine, texelnet_engine_input>>("engineInput"),
      method<describe<texelnet_engine, texelnet_engine_output>>("engineOutput"),
      method<engine_report>("engineReport"),
      method<engine_precision_choice>("enginePrecisionChoice"),
      method<engine_run>("engineRun"),
      method<engine_verify>("engineVerify"),
      method<engine_profile>("engineProfile"),
      checked<texelnet_engine_reset_state>("engineResetState"),
      method<engine_read_output>("engineReadOutput"),
      method<engine_read_state>("engineReadState"),
      checked<texelnet_engine_write_state>("engineWriteState"),
      checked<texelnet_engine_truncate_state>("engineTruncateState"),
      method<engine_ready>("engineReady"),
      method<engine_submit>("engineSubmit"),
      method<engine_poll>("enginePoll"),
      method<engine_wait>("engineWait"),
      method<texelnet_engine_destroy>("engineDestroy"),
  };
}

}  // namespace
}  // namespace texelnet::jni

extern "C" JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* vm, void* /*reserved*/) try {
  JNIEnv* env = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_6) != JNI_OK) return JNI_ERR;
  jclass native = texelnet::jni::initialize(vm, env);
  for (auto& binding : texelnet::jni::bindings()) {
    const JNINativeMethod method{const_cast<char*>(binding.name), binding.signature.data(), binding.address};
    if (env->RegisterNatives(native, &method, 1) != JNI_OK) return JNI_ERR;
  }
  return JNI_VERSION_1_6;
} catch (...) {
  return JNI_ERR;
}
