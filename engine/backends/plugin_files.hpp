#pragma once

#include <string>
#include <vector>

#include "texelnet/plugin.h"

// Finding plugins, and opening them. A browser has no such files, so none of this is in the web build.
namespace texelnet::backends {

struct PluginFile {
  std::string path;
  std::string name = {};  // What its backend must be called, if a config file says.
};

// The file at `path`, or the libraries in that folder, sorted. Throws if there are none.
std::vector<PluginFile> plugins_at(const std::string& path);

std::vector<PluginFile> plugins_in_config(const std::string& path);

// The folder "texelnet" beside the library, which need not exist.
std::string own_plugin_folder();

// The table of a library, which stays loaded. Errors leave it to the caller to name the file.
const texelnet_plugin* open_plugin(const std::string& path);

// On Android, the table of the app's own libtexelnet_NAME.so, which may lie inside its APK. Otherwise null.
const texelnet_plugin* open_packaged_plugin(const std::string& name);

}  // namespace texelnet::backends
