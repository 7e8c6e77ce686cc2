// libFuzzer's way into each parser. TEXELNET_FUZZ picks one. A refusal is a right answer; anything else that is thrown,
// and any crash, hang or huge allocation, is a fault.

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "backends/plugin_files.hpp"
#include "graph/resolve.hpp"
#include "picture/inspect.hpp"
#include "picture/orientation.hpp"
#include "runtime/plan.hpp"
#include "texelnet/texelnet.hpp"

namespace texelnet {
namespace {

using Bytes = std::span<const std::byte>;

void plan_onnx(Bytes bytes) {
  const Network network = load_onnx(bytes);
  Capabilities device;
  device.renders_half = true;
  const runtime::Plan plan(graph::resolve(graph::Access::graph(network), {}), device, Settings());
}

void inspect_picture(Bytes bytes) {
  const std::string_view file(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  picture::exif_orientation(file);
  try {
    picture::exif_orientation(picture::inspect(file).exif);
  } catch (const std::runtime_error&) {
    // The picture library's refusal.
  }
}

void read_plugin_config(Bytes bytes) {
  static const std::string path = text(std::filesystem::temp_directory_path().string(), "/texelnet-fuzz-", getpid());
  std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  backends::plugins_in_config(path);
}

void parse(Bytes bytes) {
  static const std::map<std::string, void (*)(Bytes)> parsers{
      {"config", read_plugin_config},
      {"onnx", plan_onnx},
      {"picture", inspect_picture},
      {"safetensors", [](Bytes file) { load_safetensors(file); }},
      {"tensor", [](Bytes file) { load_tensor(file); }},
  };
  static const char* const name = std::getenv("TEXELNET_FUZZ");
  parsers.at(name != nullptr ? name : "")(bytes);
}

}  // namespace
}  // namespace texelnet

extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, std::size_t size) {
  try {
    texelnet::parse({data, size});
  } catch (const texelnet::Error&) {
    // The library's refusal.
  }
  return 0;
}
