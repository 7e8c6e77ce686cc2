// All that the JavaScript module needs beyond the C API.

#include <emscripten.h>

#include "../../../engine/core/weight_store.hpp"
#include "../../c/handles.hpp"
#include "texelnet_web.hpp"

// clang-format off
EM_JS(int, call_store, (int store, const char* method, int piece, const std::byte* bytes, std::size_t size), {
  return Module["callStore"](store, UTF8ToString(method), piece, HEAPU8.subarray(bytes, bytes + size));
});
// clang-format on

namespace {

// Stands for one of the stores in src/weights.js.
class PageStore final : public texelnet::detail::WeightStore {
 public:
  explicit PageStore(int number) : number_(number) {}
  ~PageStore() override { call("close", 0); }

  void write(int piece, std::span<const std::byte> bytes) override { call("write", piece, bytes); }
  bool read(int piece, std::span<std::byte> bytes) override { return call("read", piece, bytes); }
  void spend(int piece) override { call("spend", piece); }
  void drop(int piece) override { call("drop", piece); }

 private:
  bool call(const char* method, int piece, std::span<const std::byte> bytes = {}) const {
    return call_store(number_, method, piece, bytes.data(), bytes.size()) != 0;
  }

  int number_;
};

}  // namespace

[[gnu::weak]] texelnet::Network texelnet::make_web_network(const std::string& name,
                                                           std::span<const std::byte> /*bytes*/) {
  throw Error(ErrorCode::invalid_argument, "this module has no hand-coded networks, so none called " + name);
}

extern "C" TEXELNET_API texelnet_status texelnet_web_loader(int store, texelnet_loader** loader) {
  return texelnet::c::create(
      loader, [&] { return new texelnet_loader{texelnet::ModelLoader(std::make_shared<PageStore>(store))}; });
}

extern "C" TEXELNET_API texelnet_status texelnet_web_network(const char* name, const std::byte* bytes, std::size_t size,
                                                             texelnet_network** network) {
  return texelnet::c::create(network, [&] {
    return texelnet::to_handle(texelnet::make_web_network(name, {bytes, size}));
  });
}
