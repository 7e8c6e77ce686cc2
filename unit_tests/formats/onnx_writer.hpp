#pragma once

#include <map>
#include <protozero/pbf_writer.hpp>
#include <string>
#include <vector>

#include "formats/onnx/message.hpp"
#include "texelnet/texelnet.hpp"

namespace texelnet::test {

// A TensorProto with no elements yet.
inline std::string tensor_proto_header(const std::string& name, const Shape& shape, DataType type) {
  std::string bytes;
  protozero::pbf_writer writer(bytes);
  for (std::int64_t size : shape) writer.add_int64(1, size);
  writer.add_int64(2, static_cast<int>(type));
  writer.add_string(8, name);
  return bytes;
}

inline std::string tensor_proto(const std::string& name, const Tensor& tensor) {
  std::string bytes = tensor_proto_header(name, tensor.shape(), tensor.type());
  protozero::pbf_writer(bytes).add_string(9, std::string(view_of(tensor.to_bytes())));
  return bytes;
}

// Writes ONNX models, valid or not. The numbers are those of the fields in onnx.proto.
class OnnxWriter {
 public:
  using Names = std::vector<std::string>;

  explicit OnnxWriter(int opset = 18) : opset_(opset) {}

  OnnxWriter& input(const std::string& name, const Shape& shape, DataType type = DataType::float32) {
    std::string sizes;
    for (std::int64_t size : shape) sizes += field(1, size == any_size ? field(2, "n") : number(1, size));
    graph_ += field(11, field(1, name) + field(2, field(1, number(1, static_cast<int>(type)) + field(2, sizes))));
    return *this;
  }

  OnnxWriter& output(const std::string& name) {
    graph_ += field(12, field(1, name));
    return *this;
  }

  OnnxWriter& initializer(const std::string& name, const Tensor& tensor) {
    return encoded_initializer(tensor_proto(name, tensor));
  }

  OnnxWriter& encoded_initializer(const std::string& bytes) {
    graph_ += field(5, bytes);
    return *this;
  }

  OnnxWriter& external_initializer(const std::string& name, const Shape& shape, const std::string& location,
                                   int offset = 0) {
    return encoded_initializer(tensor_proto_header(name, shape, DataType::float32) + number(14, 1) +
                               field(13, field(1, "location") + field(2, location)) +
                               field(13, field(1, "offset") + field(2, std::to_string(offset))));
  }

  OnnxWriter& node(const std::string& op, const Names& inputs, const Names& outputs,
                   const std::map<std::string, Attribute>& attributes = {}, const std::string& domain = "") {
    std::string bytes = field(4, op) + field(7, domain);
    for (const std::string& name : inputs) bytes += field(1, name);
    for (const std::string& name : outputs) bytes += field(2, name);
    for (const auto& [name, value] : attributes) bytes += field(5, field(1, name) + attribute(value));
    graph_ += field(1, bytes);
    return *this;
  }

  std::string bytes() const { return number(1, 8) + field(7, graph_) + field(8, number(2, opset_)); }
  Network load(const OnnxOptions& options = OnnxOptions()) const { return load_onnx(onnx::bytes_of(bytes()), options); }

  static std::string field(int tag, const std::string& content) {
    std::string bytes;
    protozero::pbf_writer(bytes).add_string(tag, content);
    return bytes;
  }

  static std::string number(int tag, std::int64_t value) {
    std::string bytes;
    protozero::pbf_writer(bytes).add_int64(tag, value);
    return bytes;
  }

 private:
  static std::string attribute(const Attribute& value) {
    std::string bytes;
    protozero::pbf_writer writer(bytes);
    if (const auto* real = std::get_if<float>(&value)) writer.add_float(2, *real);
    if (const auto* integer = std::get_if<std::int64_t>(&value)) writer.add_int64(3, *integer);
    if (const auto* words = std::get_if<std::string>(&value)) writer.add_string(4, *words);
    if (const auto* tensor = std::get_if<Tensor>(&value)) writer.add_string(5, tensor_proto("", *tensor));
    if (const auto* reals = std::get_if<std::vector<float>>(&value))
      writer.add_packed_float(7, reals->begin(), reals->end());
    if (const auto* list = std::get_if<Integers>(&value)) writer.add_packed_int64(8, list->begin(), list->end());
    return bytes;
  }

  int opset_;
  std::string graph_;
};

}  // namespace texelnet::test
