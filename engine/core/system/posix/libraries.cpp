#include <dlfcn.h>

#include "core/system/files.hpp"
#include "core/system/libraries.hpp"
#include "core/text.hpp"

namespace texelnet {

std::string own_file() {
  static const char anchor = 0;
  Dl_info info{};
  const std::string name = dladdr(&anchor, &info) != 0 && info.dli_fname != nullptr ? info.dli_fname : "";
  // A bare name says nothing of where the file is, and is never looked up.
  return real_path(folder_of(name).empty() ? "/proc/self/exe" : name);
}

void* load_symbol(const std::string& library, const char* symbol) {
  void* const handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    std::string reason = dlerror();
    if (reason.starts_with(library + ": ")) reason.erase(0, library.size() + 2);
    fail(ErrorCode::invalid_file, reason);
  }
  void* const address = dlsym(handle, symbol);
  if (address == nullptr) dlclose(handle);
  return address;
}

}  // namespace texelnet
