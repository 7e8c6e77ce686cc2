#include "formats/onnx/arrivals.hpp"

#include <algorithm>
#include <optional>

#include "core/data_type.hpp"
#include "core/elements.hpp"
#include "formats/onnx/external_data.hpp"
#include "formats/onnx/fields.hpp"
#include "formats/onnx/tensor_proto.hpp"

namespace texelnet::onnx {
namespace {

constexpr Index fewest_bytes_taken_out = 256;
constexpr std::size_t longest_field_header = 15;  // A key, and a number of 64 bits.
constexpr std::size_t most_open_messages = 64;

// A small model stays in memory, so that a lost context never has to fetch it again.
constexpr Index most_bytes_kept = 4 << 20;
constexpr Index fewest_bytes_stored = 1 << 14;

// Nothing if its last byte has yet to come.
std::optional<std::uint64_t> take_varint(std::string_view& bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < std::min<std::size_t>(bytes.size(), protozero::max_varint_length); ++i) {
    value |= std::uint64_t{bytes[i] & 0x7FU} << (7 * i);
    if ((bytes[i] & 0x80) != 0) continue;
    bytes.remove_prefix(i + 1);
    return value;
  }
  return std::nullopt;
}

// A varint may have leading zeros, so a smaller number fits in the place of a larger one.
void overwrite_varint(std::span<char> place, std::size_t value) {
  for (char& byte : place) {
    byte = static_cast<char>((value & 0x7F) | (&byte == &place.back() ? 0 : 0x80));
    value >>= 7;
  }
}

}  // namespace

void Arrivals::choose_place(Elements& elements) {
  const bool is_weights = is_floating(elements.type) || size_of(elements.type) == 1;
  if (!store_ || !is_weights || elements.length < fewest_bytes_stored) return;
  if (bytes_kept_ + elements.length <= most_bytes_kept) {
    bytes_kept_ += elements.length;
    return;
  }
  const Index pieces = ceil_div(elements.length, StoredElements::piece_bytes);
  if (pieces > INT32_MAX - piece_count_) return;  // The limit on elements will refuse this model.
  elements.first_piece = std::exchange(piece_count_, piece_count_ + static_cast<int>(pieces));
}

// A tensor's bytes come in order.
void Arrivals::fill(Elements& elements, Index position, std::span<const std::byte> bytes) {
  using detail::TensorAccess;
  const auto& [type, length, file, offset, first_piece, tensor] = elements;
  if (!tensor) {
    const Index count = length / static_cast<Index>(size_of(type));
    element_count_ += count;
    require_support(element_count_ <= max_constant_elements, "its constants are past the limit of ",
                    max_constant_elements, " elements");
    elements.tensor =
        first_piece < 0
            ? TensorAccess::filled_by(type, {count}, [](auto) {})
            : TensorAccess::of_stored(type, count, std::make_unique<StoredElements>(store_, first_piece, type, length));
  }
  if (StoredElements* stored = TensorAccess::stored(tensor)) return stored->append(bytes);
  std::copy(bytes.begin(), bytes.end(), const_cast<std::byte*>(&TensorAccess::packed(tensor)[position]));
}

Arrivals::Kind Arrivals::kind_inside(Kind kind, std::uint64_t field) {
  const auto is = [&](auto wanted) { return field == static_cast<std::uint64_t>(wanted); };
  if (kind == Kind::model && is(ModelField::graph)) return Kind::graph;
  if (kind == Kind::graph && is(GraphField::initializer)) return Kind::tensor;
  if (kind == Kind::graph && is(GraphField::node)) return Kind::node;
  if (kind == Kind::node && is(NodeField::attribute)) return Kind::attribute;
  if (kind == Kind::attribute && is(AttributeField::t)) return Kind::tensor;
  if (kind == Kind::attribute && is(AttributeField::g)) return Kind::graph;
  return Kind::other;
}

void Arrivals::append(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const bool is_header = payload_left_ == 0;
    const auto piece = bytes.first(is_header ? 1 : std::min<Index>(payload_left_, std::ssize(bytes)));
    if (filling_ == nullptr) {
      rest_ += view_of(piece);
    } else {
      fill(*filling_, filling_->length - payload_left_, piece);
      if (std::ssize(piece) == payload_left_) filling_ = nullptr;
    }
    bytes = bytes.subspan(piece.size());
    position_ += std::ssize(piece);
    if (is_header) {
      read_field_header();
    } else {
      payload_left_ -= std::ssize(piece);
      field_start_ = rest_.size();
    }
    if (payload_left_ == 0 && field_start_ == rest_.size()) close_finished_messages();
  }
}

void Arrivals::read_field_header() {
  std::string_view header = rest().substr(field_start_);
  if (header.size() > longest_field_header || position_ > open_.back().end) return stop_following();
  const std::optional<std::uint64_t> key = take_varint(header);
  if (!key) return;

  using Wire = protozero::pbf_wire_type;
  const auto wire = static_cast<Wire>(*key & 7);
  const std::size_t length_start = rest_.size() - header.size();
  if (wire == Wire::fixed32 || wire == Wire::fixed64) return start_payload(0, wire == Wire::fixed32 ? 4 : 8, 0);
  if (*key >> 3 == 0 || (wire != Wire::varint && wire != Wire::length_delimited)) return stop_following();
  const std::optional<std::uint64_t> number = take_varint(header);
  if (!number) return;
  if (wire == Wire::varint) return start_payload(0, 0, 0);
  if (*number > max_model_bytes) return stop_following();
  start_payload(*key >> 3, static_cast<Index>(*number), length_start);
}

void Arrivals::start_payload(std::uint64_t field, Index length, std::size_t length_start) {
  const OpenMessage around = open_.back();
  if (length > around.end - position_) return stop_following();
  const Kind kind = open_.size() < most_open_messages ? kind_inside(around.kind, field) : Kind::other;
  payload_left_ = kind == Kind::other ? length : 0;
  if (kind != Kind::other) open_.push_back({kind, position_ + length, length_start, rest_.size()});

  const bool is_raw_data = around.kind == Kind::tensor && field == static_cast<std::uint64_t>(TensorField::raw_data);
  if (is_raw_data && length >= fewest_bytes_taken_out) {
    filling_ = take_out(around, field_start_, length);
    if (filling_ != nullptr) rest_.resize(field_start_);
  }
  field_start_ = rest_.size();
}

// With a `raw_length` of -1, it takes a tensor whose elements are in another file. Null if the tensor is otherwise.
Arrivals::Elements* Arrivals::take_out(const OpenMessage& tensor, std::size_t end, Index raw_length) {
  const std::optional<PackedElements> packed = packed_elements(rest().substr(tensor.start, end - tensor.start));
  if (!packed || (raw_length < 0 ? packed->file.empty() : !packed->file.empty() || packed->length != raw_length))
    return nullptr;
  Elements& elements = taken_[tensor.start] = {packed->type, packed->length, packed->file, packed->offset};
  choose_place(elements);
  return &elements;
}

void Arrivals::close_finished_messages() {
  for (; open_.back().end == position_; open_.pop_back()) {
    const OpenMessage& message = open_.back();
    overwrite_varint({&rest_[message.length_start], message.start - message.length_start},
                     rest_.size() - message.start);
    if (message.kind == Kind::tensor) take_out(message, rest_.size(), -1);
  }
}

void Arrivals::stop_following() { payload_left_ = INT64_MAX; }

std::vector<std::string> Arrivals::external_files() const {
  std::vector<std::string> files;
  for (const auto& [start, elements] : taken_) {
    if (elements.file.empty() || std::count(files.begin(), files.end(), elements.file) != 0) continue;
    require_plain_location(elements.file);
    files.push_back(elements.file);
  }
  return files;
}

void Arrivals::append_external(const std::string& file, std::span<const std::byte> bytes) {
  const auto is_in_it = [&](const auto& entry) { return entry.second.file == file; };
  require(open_.size() == 1 && std::any_of(taken_.begin(), taken_.end(), is_in_it), "the file \"", file,
          "\" came before the end of the model, or is none of its external data");
  const Index first = std::exchange(arrived_[file], arrived_[file] + std::ssize(bytes));
  for (auto& [start, elements] : taken_) {
    if (elements.file != file || elements.offset >= arrived_[file]) continue;
    const Index from = std::max(first, elements.offset);
    const Index count = std::min(arrived_[file], elements.offset + elements.length) - from;
    if (count > 0) fill(elements, from - elements.offset, bytes.subspan(from - first, count));
  }
}

Tensor Arrivals::elements_of(std::string_view tensor_proto) const {
  const auto found = taken_.find(tensor_proto.data() - rest_.data());
  if (found == taken_.end()) return {};
  const Elements& elements = found->second;
  if (elements.file.empty()) return elements.tensor;
  const auto arrived = arrived_.find(elements.file);
  if (arrived == arrived_.end())
    fail(ErrorCode::io, "its data is in the file \"", elements.file, "\", which was not given");
  require_part_in_file(elements.file, arrived->second, elements.offset, elements.length);
  return elements.tensor ? elements.tensor : Tensor::from_bytes(elements.type, {0}, {});
}

}  // namespace texelnet::onnx
