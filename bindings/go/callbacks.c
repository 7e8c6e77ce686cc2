// Go cannot hand C a function, so these stand between. Each `user` pointer is a cgo.Handle.

#include <texelnet/texelnet.h>

#include "_cgo_export.h"

static void forward_log(const char* tag, const char* message, void* user) {
  texelnetGoLog((char*)tag, (char*)message, (uintptr_t)user);
}

static void forward_progress(double done, void* user) { texelnetGoProgress(done, (uintptr_t)user); }

texelnet_status texelnet_go_send_log(uintptr_t handle) {
  return texelnet_set_log_sink(handle != 0 ? forward_log : NULL, (void*)handle);
}

texelnet_status texelnet_go_send_progress(texelnet_options* options, uintptr_t handle) {
  return texelnet_options_progress(options, forward_progress, (void*)handle);
}
