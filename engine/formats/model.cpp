#include "texelnet/model.hpp"

#include "core/system/files.hpp"
#include "core/text.hpp"
#include "formats/mistaken_file.hpp"
#include "formats/onnx/importer.hpp"
#include "texelnet/tflite.hpp"

namespace texelnet {
namespace {

template <class File>
Network load_either(const File& file, bool has_tflite_mark, const std::string& signature) {
  if (has_tflite_mark) return load_tflite(file, signature);
  Network network = load_onnx(file);
  onnx::require_no_signature(signature);
  return network;
}

}  // namespace

Network load_model(const std::string& path) { return load_model(path, ""); }

Network load_model(std::span<const std::byte> bytes) { return load_model(bytes, ""); }

Network load_model(const std::string& path, const std::string& signature) {
  constexpr std::int64_t marked_bytes = 8;
  const bool has_mark = file_size(path) >= marked_bytes && is_tflite(read_file_part(path, 0, marked_bytes));
  return load_either(path, has_mark, signature);
}

Network load_model(std::span<const std::byte> bytes, const std::string& signature) {
  return load_either(bytes, is_tflite(bytes), signature);
}

}  // namespace texelnet
