#include "backends/plugin_files.hpp"

#ifndef __EMSCRIPTEN__

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "core/system/files.hpp"
#include "core/system/libraries.hpp"
#include "core/text.hpp"

namespace texelnet::backends {
namespace {

// A config file may state its version. One that does not is of version 1.
constexpr std::string_view config_header = "texelnet plugins ";
constexpr std::string_view config_version = "1";

bool is_library(std::string_view file) {
  return on_windows ? file.ends_with(".dll") || file.ends_with(".DLL")
                    : file.ends_with(".so") || file.ends_with(".dylib");
}

std::string trimmed(const std::string& words) {
  const std::size_t first = words.find_first_not_of(" \t\r");
  return first == std::string::npos ? "" : words.substr(first, words.find_last_not_of(" \t\r") + 1 - first);
}

// Found as the library loads, because the loader's path may be relative, and the program may then change folder.
const std::string loaded_from = own_file();

const texelnet_plugin* table_of(void* entry) {
  if (entry != nullptr) return reinterpret_cast<decltype(&texelnet_get_plugin)>(entry)();
  fail(ErrorCode::invalid_file, "this library is not a texelnet plugin: it does not export texelnet_get_plugin");
}

}  // namespace

std::vector<PluginFile> plugins_at(const std::string& path) {
  const std::optional<std::vector<std::string>> names = names_in_folder(path);
  if (!names) return {{path}};
  std::vector<PluginFile> files;
  for (const std::string& name : *names) {
    if (is_library(name)) files.push_back({text(path, with_slashes(path).ends_with('/') ? "" : "/", name)});
  }
  if (files.empty()) fail(ErrorCode::io, path, ": there is no library in this folder");
  std::sort(files.begin(), files.end(), [](const PluginFile& a, const PluginFile& b) { return a.path < b.path; });
  return files;
}

std::vector<PluginFile> plugins_in_config(const std::string& path) {
  const std::vector<std::byte> bytes = read_file(path);
  std::string_view lines = view_of(bytes);
  if (lines.starts_with(byte_order_mark)) lines.remove_prefix(byte_order_mark.size());
  if (lines.find('\0') != std::string_view::npos) fail(ErrorCode::invalid_file, path, ": this is not UTF-8 text");

  std::vector<PluginFile> files;
  for (const std::string& raw : split(lines, "\r\n")) {
    const std::string line = trimmed(raw);
    if (line.empty() || line[0] == '#') continue;
    if (line.starts_with(config_header)) {
      require_support(line.substr(config_header.size()) == config_version, path, ": this texelnet reads version ",
                      config_version, " of this format, not \"", line.substr(0, 80), "\"");
      continue;
    }
    const std::size_t colon = line.find(':');
    if (colon == std::string::npos || colon == 0 || colon + 1 == line.size()) {
      fail(ErrorCode::invalid_file, path, ": the line \"", line.substr(0, 80), "\" is not of the form name:library");
    }
    const std::string library = trimmed(line.substr(colon + 1));
    files.push_back({is_absolute(library) ? library : folder_of(path) + library, trimmed(line.substr(0, colon))});
  }
  return files;
}

std::string own_plugin_folder() {
  if (loaded_from.empty()) return "";
  // A program that has texelnet linked in looks where the shared library would be. A DLL lies among the programs.
  const bool is_program =
      !is_library(loaded_from) && loaded_from.find(".so.", loaded_from.rfind('/')) == std::string::npos;
  return folder_of(loaded_from) + (is_program || on_windows ? "../lib/texelnet" : "texelnet");
}

const texelnet_plugin* open_plugin(const std::string& path) {
  // A bare name would be searched for in the system's folders.
  const std::string absolute = real_path(path);
  if (absolute.empty()) fail(ErrorCode::io, std::generic_category().message(errno));
  void* entry = nullptr;
  blaming("this cannot be loaded as a plugin", [&] { entry = load_symbol(absolute, "texelnet_get_plugin"); });
  return table_of(entry);
}

const texelnet_plugin* open_packaged_plugin([[maybe_unused]] const std::string& name) {
#ifdef __ANDROID__
  if (name.find('/') != std::string::npos) return nullptr;
  void* entry = nullptr;
  try {
    entry = load_symbol(text("libtexelnet_", name, ".so"), "texelnet_get_plugin");
  } catch (const Error&) {
    return nullptr;  // The app has no such library.
  }
  return table_of(entry);
#else
  return nullptr;
#endif
}

}  // namespace texelnet::backends

#endif
