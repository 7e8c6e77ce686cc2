#include "parsers.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "backends/plugin_files.hpp"
#include "compiler/compilation.hpp"
#include "graph/resolve.hpp"
#include "picture/inspect.hpp"
#include "picture/orientation.hpp"
#include "texelnet/texelnet.hpp"

namespace texelnet::test {
namespace {

using Bytes = std::span<const std::byte>;

void plan_network(const Network& network, Bytes bytes) {
  constexpr std::array renderers{"llvmpipe", "Mali-G57", "Adreno (TM) 630"};
  const DeviceProfile device(renderers.at(bytes.size() % renderers.size()),
                             {.renders_half = true, .renders_float = true, .blends_float = true});
  const graph::Graph resolved = graph::resolve(graph::Access::graph(network), {});
  // An engine divides a graph at its stops, and never compiles a layer that still waits for a value.
  if (!graph::Resolution(resolved).waiting.empty()) return;
  const compiler::Compilation compiled(std::make_shared<compiler::Outline>(resolved, device, Settings()));
}

void load_in_pieces(Bytes bytes) {
  ModelLoader loader;
  loader.append(bytes.first(bytes.size() / 3));
  loader.append(bytes.subspan(bytes.size() / 3));
  for (const std::string& file : loader.external_files()) loader.append(file, bytes);
  loader.onnx_metadata();
  loader.network();
}

void inspect_picture(Bytes bytes) {
  const std::string_view file = view_of(bytes);
  picture::exif_orientation(file);
  try {
    picture::exif_orientation(picture::inspect(file).exif);
  } catch (const std::runtime_error&) {
    // The picture library's refusal.
  }
}

void read_plugin_config(Bytes bytes) {
  static const std::string path = text(std::filesystem::temp_directory_path().string(), "/texelnet-fuzz-", getpid());
  std::ofstream(path, std::ios::binary) << view_of(bytes);
  backends::plugins_in_config(path);
}

}  // namespace

void parse(const std::string& parser, Bytes bytes) {
  static const std::map<std::string, void (*)(Bytes)> parsers{
      {"config", read_plugin_config},
      {"metadata", [](Bytes file) { tflite_metadata(file); }},
      {"onnx", [](Bytes file) { plan_network(load_onnx(file), file); }},
      {"pieces", load_in_pieces},
      {"picture", inspect_picture},
      {"precision", [](Bytes file) { Options().precision_choice(std::string(view_of(file))); }},
      {"safetensors", [](Bytes file) { load_safetensors(file); }},
      {"tensor", [](Bytes file) { load_tensor(file); }},
      {"tflite", [](Bytes file) { plan_network(load_tflite(file), file); }},
  };
  try {
    parsers.at(parser)(bytes);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::out_of_memory) throw;
  }
}

}  // namespace texelnet::test
