// Backends and logging.

#include "handles.hpp"

namespace c = texelnet::c;

texelnet_status texelnet_load_plugin(const char* path) {
  return c::guarded([&] { texelnet::load_plugin(c::not_null(path, "the path")); });
}

texelnet_status texelnet_load_plugin_config(const char* path) {
  return c::guarded([&] { texelnet::load_plugin_config(c::not_null(path, "the path")); });
}

texelnet_status texelnet_register_plugin(const texelnet_plugin* table) {
  return c::guarded([&] { texelnet::register_plugin(table); });
}

texelnet_status texelnet_available_backends(const char** list) {
  thread_local std::string names;
  return c::guarded([&] {
    c::not_null(list, "the place for the list");
    names.clear();
    for (const std::string& name : texelnet::available_backends()) names += (names.empty() ? "" : ":") + name;
    *list = names.c_str();
  });
}

texelnet_status texelnet_set_log_tags(const char* tags) {
  return c::guarded([&] { texelnet::set_log_tags(c::not_null(tags, "the list of tags")); });
}

texelnet_status texelnet_set_log_sink(void (*sink)(const char* tag, const char* message, void* user), void* user) {
  const auto forward = [=](const std::string& tag, const std::string& message) {
    sink(tag.c_str(), message.c_str(), user);
  };
  return c::guarded([&] { texelnet::set_log_sink(sink != nullptr ? forward : texelnet::LogSink()); });
}
