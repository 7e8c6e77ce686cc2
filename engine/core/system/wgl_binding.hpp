#pragma once

namespace texelnet {

// The thread's current WGL context. GLFW gives back only those that it made, and on Windows the host's is seldom one.
#ifdef _WIN32
struct WglBinding {
  static WglBinding current();
  void restore() const;

  void* surface = nullptr;
  void* context = nullptr;
};
#else
struct WglBinding {
  static WglBinding current() { return {}; }
  void restore() const {}
};
#endif

}  // namespace texelnet
