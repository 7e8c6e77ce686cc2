#pragma once

#include <string>
#include <vector>

#include "texelnet/export.hpp"

struct texelnet_plugin;

/// \file
/// Adds backends to the process, for Options::backends() to name. They stay until it ends. Any thread may call these.
/// See docs/backends.md.

namespace texelnet {

/// Loads the plugin at `path` or, if that is a folder, each library in it, in the order of their names. Loading one
/// again does nothing. If some fail, the rest are still loaded, and one error lists the failures.
TEXELNET_API void load_plugin(const std::string& path);

/// Likewise for a file of `name:library` lines. A relative path in it starts at that file's folder.
TEXELNET_API void load_plugin_config(const std::string& path);

/// Adds a backend that is linked into the program. `table` is as texelnet/plugin.h describes.
TEXELNET_API void register_plugin(const texelnet_plugin* table);

/// The built-in backends, those that were added, and those that texelnet finds by itself, in that order.
TEXELNET_API std::vector<std::string> available_backends();

}  // namespace texelnet
