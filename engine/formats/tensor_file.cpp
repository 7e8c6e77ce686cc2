#include "texelnet/tensor_file.hpp"

#include "core/system/files.hpp"
#include "core/text.hpp"
#include "formats/mistaken_file.hpp"
#include "formats/npy.hpp"
#include "formats/onnx/tensor_proto.hpp"

namespace texelnet {
namespace {

Tensor decode_tensor_file(std::span<const std::byte> bytes, const std::string& source) {
  if (!is_npy(bytes)) refuse_mistaken_file(bytes, source);
  try {
    Tensor tensor;
    blaming(source, [&] { tensor = is_npy(bytes) ? decode_npy(bytes) : onnx::decode_tensor(view_of(bytes), {}); });
    return tensor;
  } catch (const protozero::exception&) {
    fail(ErrorCode::invalid_file, source, ": this is neither a .npy file nor an ONNX tensor");
  }
}

}  // namespace

Tensor load_tensor(const std::string& path) { return decode_tensor_file(read_file(path), path); }
Tensor load_tensor(std::span<const std::byte> bytes) { return decode_tensor_file(bytes, "the tensor in memory"); }

}  // namespace texelnet
