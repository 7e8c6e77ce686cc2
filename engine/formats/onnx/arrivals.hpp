#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/weight_store.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet::onnx {

// An ONNX model that arrives in pieces. The elements of each large tensor go straight into a Tensor, so that they never
// lie in memory twice. The rest stays a protocol buffer. Bytes that it cannot follow stay as they
// are, for an importer to judge.
class Arrivals {
 public:
  // With a store, all but the first few megabytes of weights go there.
  explicit Arrivals(std::shared_ptr<detail::WeightStore> store = nullptr) : store_(std::move(store)) {}

  void append(std::span<const std::byte> bytes);

  // The model so far, without the elements that were taken out.
  std::string_view rest() const { return rest_; }

  // The files that its tensors name, each once.
  std::vector<std::string> external_files() const;
  void append_external(const std::string& file, std::span<const std::byte> bytes);

  // The elements of a TensorProto in rest(), along one axis. Missing if they are still in that proto. Throws if their
  // file has not brought them.
  Tensor elements_of(std::string_view tensor_proto) const;

 private:
  enum class Kind { other, model, graph, node, attribute, tensor };

  struct OpenMessage {
    Kind kind;
    std::int64_t end;          // In the file.
    std::size_t length_start;  // In rest_.
    std::size_t start;         // Likewise, after its length.
  };

  struct Elements {
    DataType type;
    std::int64_t length;  // In bytes.
    std::string file = {};
    std::int64_t offset = 0;
    int first_piece = -1;  // If they go to the store.
    Tensor tensor = {};    // It is made when its first byte comes.
  };

  static Kind kind_inside(Kind kind, std::uint64_t field);
  void choose_place(Elements& elements);
  void fill(Elements& elements, std::int64_t position, std::span<const std::byte> bytes);
  void read_field_header();
  void start_payload(std::uint64_t field, std::int64_t length, std::size_t length_start);
  Elements* take_out(const OpenMessage& tensor, std::size_t end, std::int64_t raw_length);
  void close_finished_messages();
  void stop_following();

  std::string rest_;
  std::vector<OpenMessage> open_{{Kind::model, INT64_MAX, 0, 0}};
  std::int64_t position_ = 0;    // In the file.
  std::size_t field_start_ = 0;  // In rest_, of the field whose header is being read.
  std::int64_t payload_left_ = 0;
  Elements* filling_ = nullptr;     // Where the payload goes, if not to rest_.
  std::int64_t element_count_ = 0;  // Of the tensors that have been made.

  std::shared_ptr<detail::WeightStore> store_;
  std::int64_t bytes_kept_ = 0;  // Of weights that could have gone there.
  int piece_count_ = 0;

  std::map<std::size_t, Elements> taken_;        // By the start of their TensorProto in rest_.
  std::map<std::string, std::int64_t> arrived_;  // The bytes so far of each external file.
};

}  // namespace texelnet::onnx
