#include "formats/mistaken_file.hpp"
#include "formats/onnx/arrivals.hpp"
#include "formats/onnx/importer.hpp"
#include "texelnet/model.hpp"
#include "texelnet/tflite.hpp"

namespace texelnet {

ModelLoader::ModelLoader() : ModelLoader(nullptr) {}
ModelLoader::ModelLoader(std::shared_ptr<detail::WeightStore> store)
    : arrivals_(std::make_unique<onnx::Arrivals>(std::move(store))) {}
ModelLoader::~ModelLoader() = default;

void ModelLoader::append(std::span<const std::byte> bytes) { append("", bytes); }

void ModelLoader::append(const std::string& file, std::span<const std::byte> bytes) try {
  if (file.empty()) return arrivals_->append(bytes);
  arrivals_->append_external(file, bytes);
} catch (const std::bad_alloc&) {
  fail(ErrorCode::out_of_memory, "there is too little memory to load the model");
}

std::vector<std::string> ModelLoader::external_files() const { return arrivals_->external_files(); }

ModelLoader& ModelLoader::constant(const std::string& input, Tensor value) {
  options_.constant(input, std::move(value));
  has_constants_ = true;
  return *this;
}

std::string ModelLoader::onnx_metadata() const {
  const std::span<const std::byte> bytes = onnx::bytes_of(arrivals_->rest());
  require(!is_tflite(bytes), "this is a .tflite model, where an ONNX one is needed");
  return texelnet::onnx_metadata(bytes);
}

Network ModelLoader::network(const std::string& signature) const {
  const std::span<const std::byte> bytes = onnx::bytes_of(arrivals_->rest());
  if (is_tflite(bytes)) {
    require(!has_constants_, "only an ONNX model's inputs can be made constants");
    return load_tflite(bytes, signature);
  }
  Network network = onnx::import_model(bytes, {.arrivals = arrivals_.get()}, options_);
  onnx::require_no_signature(signature);
  return network;
}

}  // namespace texelnet
