#include "core/system/libraries.hpp"
#include "core/system/files.hpp"
#include "core/system/windows/wide_text.hpp"
#include "core/text.hpp"

namespace texelnet {

namespace {

std::string why_not_loaded(DWORD error) {
  if (error == ERROR_BAD_EXE_FORMAT) return "it is not a DLL for this processor";
  if (error == ERROR_MOD_NOT_FOUND) return "it, or a DLL that it needs, is missing";
  return text("Windows gives error ", std::int64_t{error});
}

}  // namespace

std::string own_file() {
  static const wchar_t anchor = 0;
  constexpr DWORD by_address = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
  HMODULE self = nullptr;
  if (!GetModuleHandleExW(by_address, &anchor, &self)) return "";
  return real_path(to_utf8(text_from([&](wchar_t* to, DWORD size) { return GetModuleFileNameW(self, to, size); })));
}

void* load_symbol(const std::string& library, const char* symbol) {
  // The DLLs that it needs may lie beside it or the program, but not in the current folder.
  constexpr DWORD where = LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
  const std::wstring native = native_path(library);
  DWORD mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);  // Or a damaged file would bring up a dialogue.
  const HMODULE handle = LoadLibraryExW(native.c_str(), nullptr, where);
  const DWORD error = GetLastError();
  SetThreadErrorMode(mode, nullptr);
  if (handle == nullptr) fail(ErrorCode::invalid_file, why_not_loaded(error));
  void* const address = reinterpret_cast<void*>(GetProcAddress(handle, symbol));
  if (address == nullptr) FreeLibrary(handle);
  return address;
}

}  // namespace texelnet
