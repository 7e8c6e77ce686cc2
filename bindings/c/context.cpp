#include "handles.hpp"

namespace c = texelnet::c;

texelnet_status texelnet_context_headless(int32_t api, texelnet_context** context) {
  return c::create(context, [&] {
    return new texelnet_context{texelnet::Context::headless(c::enumerator(api, texelnet::Api::desktop, "the API"))};
  });
}

texelnet_status texelnet_context_current(void* (*get_proc_address)(const char* name, void* user), void* user,
                                         texelnet_context** context) {
  return c::create(context, [&] {
    if (get_proc_address == nullptr) return new texelnet_context{texelnet::Context::current()};
    return new texelnet_context{
        texelnet::Context::current([=](const char* name) { return get_proc_address(name, user); })};
  });
}

texelnet_status texelnet_context_abandon(texelnet_context* context) {
  return c::guarded([&] { c::not_null(context, "the context")->context.abandon(); });
}

texelnet_status texelnet_context_report(const texelnet_context* context, const char** json) {
  return c::guarded(
      [&] { *c::not_null(json, "the place for the report") = c::not_null(context, "the context")->report.c_str(); });
}

void texelnet_context_destroy(texelnet_context* context) { delete context; }
