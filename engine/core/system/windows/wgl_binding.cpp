#include <windows.h>

#include "core/system/wgl_binding.hpp"

namespace texelnet {

WglBinding WglBinding::current() { return {wglGetCurrentDC(), wglGetCurrentContext()}; }

void WglBinding::restore() const {
  if (context != wglGetCurrentContext()) wglMakeCurrent(static_cast<HDC>(surface), static_cast<HGLRC>(context));
}

}  // namespace texelnet
