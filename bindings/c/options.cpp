#include "handles.hpp"

namespace c = texelnet::c;

namespace {

texelnet::Options& options_of(texelnet_options* handle) { return c::not_null(handle, "the options handle")->options; }

}  // namespace

texelnet_status texelnet_options_create(texelnet_options** options) {
  return c::create(options, [&] { return new texelnet_options; });
}

texelnet_status texelnet_options_precision(texelnet_options* options, int32_t precision) {
  return c::guarded([&] {
    options_of(options).precision(c::enumerator(precision, texelnet::Precision::automatic, "the precision"));
  });
}

texelnet_status texelnet_options_sample(texelnet_options* options, const texelnet_tensor* const* inputs,
                                        size_t input_count) {
  return c::guarded([&] { options_of(options).sample(c::inputs_of(inputs, input_count)); });
}

texelnet_status texelnet_options_precision_choice(texelnet_options* options, const char* json) {
  return c::guarded([&] { options_of(options).precision_choice(c::not_null(json, "the precision choice")); });
}

texelnet_status texelnet_options_arithmetic(texelnet_options* options, int32_t precision) {
  return c::guarded(
      [&] { options_of(options).arithmetic(c::enumerator(precision, texelnet::Precision::fp32, "the arithmetic")); });
}

texelnet_status texelnet_options_limits(texelnet_options* options, int32_t limits) {
  return c::guarded(
      [&] { options_of(options).limits(c::enumerator(limits, texelnet::Limits::es30_min, "the limits")); });
}

texelnet_status texelnet_options_shape(texelnet_options* options, const char* input, const int64_t* shape,
                                       size_t rank) {
  return c::guarded(
      [&] { options_of(options).shape(c::not_null(input, "the input's name"), c::shape_of(shape, rank)); });
}

texelnet_status texelnet_options_reserve(texelnet_options* options, const char* input, const int64_t* shape,
                                         size_t rank) {
  return c::guarded(
      [&] { options_of(options).reserve(c::not_null(input, "the input's name"), c::shape_of(shape, rank)); });
}

texelnet_status texelnet_options_set(texelnet_options* options, const char* name, const char* value) {
  return c::guarded([&] { options_of(options).set(c::not_null(name, "the name"), c::not_null(value, "the value")); });
}

texelnet_status texelnet_options_get(texelnet_options* options, const char* name, const char** value) {
  return c::guarded([&] {
    options->value = options_of(options).get(c::not_null(name, "the name"));
    *c::not_null(value, "the place for the value") = options->value.c_str();
  });
}

texelnet_status texelnet_options_state(texelnet_options* options, const char* output, const char* input,
                                       const texelnet_tensor* initial) {
  return c::guarded([&] {
    options_of(options).state(c::not_null(output, "the output's name"), c::not_null(input, "the input's name"),
                              initial != nullptr ? initial->tensor : texelnet::Tensor());
  });
}

texelnet_status texelnet_options_hint(texelnet_options* options, const char* key, const char* value) {
  return c::guarded([&] { options_of(options).hint(c::not_null(key, "the key"), c::not_null(value, "the value")); });
}

texelnet_status texelnet_options_tune(texelnet_options* options, int tune) {
  return c::guarded([&] { options_of(options).tune(tune != 0); });
}

texelnet_status texelnet_options_cache(texelnet_options* options, const char* folder) {
  return c::guarded([&] { options_of(options).cache(c::not_null(folder, "the folder")); });
}

texelnet_status texelnet_options_restore_state(texelnet_options* options, int restore) {
  return c::guarded([&] { options_of(options).restore_state(restore != 0); });
}

texelnet_status texelnet_options_frames_in_flight(texelnet_options* options, int frames) {
  return c::guarded([&] { options_of(options).frames_in_flight(frames); });
}

texelnet_status texelnet_options_wait_for_build(texelnet_options* options, int wait) {
  return c::guarded([&] { options_of(options).wait_for_build(wait != 0); });
}

texelnet_status texelnet_options_backends(texelnet_options* options, const char* list) {
  return c::guarded([&] { options_of(options).backends(c::not_null(list, "the list")); });
}

texelnet_status texelnet_options_threads(texelnet_options* options, int count) {
  return c::guarded([&] { options_of(options).threads(count); });
}

texelnet_status texelnet_options_progress(texelnet_options* options, void (*report)(double done, void* user),
                                          void* user) {
  const auto forward = [=](double done) { report(done, user); };
  return c::guarded([&] { options_of(options).progress(report != nullptr ? forward : std::function<void(double)>()); });
}

void texelnet_options_destroy(texelnet_options* options) { delete options; }
