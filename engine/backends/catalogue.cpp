// The backends that the process has.

#include "backends/catalogue.hpp"

#include <algorithm>
#include <mutex>

#include "backends/plugin_backend.hpp"
#include "backends/plugin_files.hpp"
#include "backends/reference_backend.hpp"
#include "core/log.hpp"
#include "core/system/process.hpp"
#include "texelnet/backends.hpp"

namespace texelnet {
namespace backends {
namespace {

class Catalogue {
 public:
  // Never destroyed, as its plugins are never unloaded: their threads may outlive the last engine.
  static Catalogue& instance() {
    static auto* const catalogue = new Catalogue();
    return *catalogue;
  }

  void add(const texelnet_plugin* table, const std::string& origin, const std::string& expected_name = "") {
    auto backend = std::make_shared<PluginBackend>(table);
    require(expected_name.empty() || expected_name == backend->name, "its backend is called \"", backend->name,
            "\", not \"", expected_name, "\"");
    const std::lock_guard lock(mutex_);
    for (const Entry& entry : entries_) {
      if (entry.table == table) return;
      require(entry.name != backend->name, "there is already a backend called \"", entry.name, "\" (", entry.origin,
              ")");
    }
    entries_.push_back({backend->name, origin, backend, table});
    write_log(LogTag::backend, "added ", backend->name, " (", origin, ")");
  }

  std::shared_ptr<Backend> find(const std::string& name) {
    const std::lock_guard lock(mutex_);
    for (const Entry& entry : entries_) {
      if (entry.name == name) return entry.backend;
    }
    return nullptr;
  }

  std::vector<std::string> names() {
    const std::lock_guard lock(mutex_);
    std::vector<std::string> all;
    for (const Entry& entry : entries_) all.push_back(entry.name);
    return all;
  }

 private:
  struct Entry {
    std::string name;
    std::string origin;
    std::shared_ptr<Backend> backend = {};
    const texelnet_plugin* table = nullptr;
  };

  std::mutex mutex_;
  std::vector<Entry> entries_{{"gl", "built in"}, {"reference", "built in", std::make_shared<ReferenceBackend>()}};
};

#ifdef __EMSCRIPTEN__

Lines discover(const std::string& /*wanted*/) { return {}; }

#else

void load_all(const std::vector<PluginFile>& files) {
  std::vector<std::string> problems;
  ErrorCode code{};
  for (const PluginFile& file : files) {
    try {
      Catalogue::instance().add(open_plugin(file.path), file.path, file.name);
    } catch (const Error& error) {
      code = error.code();
      problems.push_back(text(file.path, ": ", error.what()));
    }
  }
  if (!problems.empty()) fail(code, join_lines(problems, "\n"));
}

// Looks in the usual places, in order, until it has the `wanted` backend. Returns a line for each failure.
Lines discover(const std::string& wanted) {
  Lines problems;
  const auto look = [&](bool applies, const auto& load) {
    try {
      if (applies && !Catalogue::instance().find(wanted)) load();
    } catch (const Error& error) {
      write_log(LogTag::backend, "skipped ", error.what());
      problems.text += text("\n", error.what());
    }
  };
  const std::string config = environment("TEXELNET_PLUGIN_CONFIG");
  const std::string folder = own_plugin_folder();
  look(!config.empty(), [&] { load_plugin_config(config); });
  look(!wanted.empty(), [&] {
    if (const texelnet_plugin* table = open_packaged_plugin(wanted)) Catalogue::instance().add(table, "in the app");
  });
  look(!folder.empty(), [&] { load_plugin(folder); });
  return problems;
}

#endif

}  // namespace

std::vector<std::string> preferred_backends(const Settings& settings) {
  const std::string list = settings.backends.empty() ? environment("TEXELNET_BACKENDS") : settings.backends;
  std::vector<std::string> names;
  for (const std::string& name : split(list.empty() ? "gl" : list, ":, ")) {
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
  }
  require(!names.empty(), "the list of backends \"", list, "\" names none");
  return names;
}

std::shared_ptr<Backend> find_backend(const std::string& name) {
  const Lines problems = discover(name);
  if (std::shared_ptr<Backend> backend = Catalogue::instance().find(name)) return backend;
  fail(ErrorCode::invalid_argument, "there is no backend called \"", name,
       "\"; the backends are: ", join(Catalogue::instance().names(), ", "), problems);
}

}  // namespace backends

#ifdef __EMSCRIPTEN__

void load_plugin(const std::string& path) {
  fail(ErrorCode::unsupported, path, ": a browser cannot load plugins; link the backend in, and register it");
}

void load_plugin_config(const std::string& path) { load_plugin(path); }

#else

void load_plugin(const std::string& path) { backends::load_all(backends::plugins_at(path)); }

void load_plugin_config(const std::string& path) { backends::load_all(backends::plugins_in_config(path)); }

#endif

void register_plugin(const texelnet_plugin* table) { backends::Catalogue::instance().add(table, "linked in"); }

std::vector<std::string> available_backends() {
  backends::discover("");
  return backends::Catalogue::instance().names();
}

}  // namespace texelnet
