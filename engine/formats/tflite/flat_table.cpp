#include "formats/tflite/flat_table.hpp"

#include <limits>

#include "core/data_type.hpp"
#include "core/elements.hpp"
#include "core/text.hpp"
#include "formats/tflite/flatbuffers_library.hpp"

namespace texelnet::tflite {
namespace {

using flatbuffers::uoffset_t;

// Tables may share a list or a string, so a small file could otherwise be read for hours.
constexpr Index reads_per_byte = 16;
constexpr Index reads_of_any_file = Index{1} << 20;

void require_sound(bool is_verified) {
  if (!is_verified) fail(ErrorCode::invalid_file, "the file is damaged or cut short");
}

flatbuffers::voffset_t slot_of(int field) { return flatbuffers::FieldIndexToOffset(field); }

const flatbuffers::Table& library_table(const std::uint8_t* start) {
  return *reinterpret_cast<const flatbuffers::Table*>(start);
}

std::vector<std::byte> copy_if_misaligned(Bytes bytes) {
  if (reinterpret_cast<std::uintptr_t>(bytes.data()) % sizeof(std::int64_t) == 0) return {};
  return {bytes.begin(), bytes.end()};
}

}  // namespace

struct Table::Buffer {
  explicit Buffer(Bytes bytes)
      : aligned_copy(copy_if_misaligned(bytes)),
        start(reinterpret_cast<const std::uint8_t*>(aligned_copy.empty() ? bytes.data() : aligned_copy.data())),
        verifier(start, bytes.size(), {.max_tables = std::numeric_limits<uoffset_t>::max()}),
        most_read(reads_of_any_file + reads_per_byte * std::ssize(bytes)) {}

  // Where the offset that is stored at `place` leads.
  const std::uint8_t* follow(const std::uint8_t* place) const {
    const uoffset_t distance = verifier.VerifyOffset(place - start);
    require_sound(distance != 0);
    return place + distance;
  }

  std::vector<std::byte> aligned_copy;  // The library reads numbers in place.
  const std::uint8_t* start;
  flatbuffers::Verifier verifier;
  Index most_read;
  Index read = 0;
};

Table::Table(std::shared_ptr<Buffer> buffer, const std::uint8_t* start) : buffer_(std::move(buffer)), start_(start) {
  require_sound(buffer_->verifier.VerifyTableStart(start) && buffer_->verifier.EndTable());
}

Table Table::root_of(Bytes bytes) {
  require_sound(bytes.size() < FLATBUFFERS_MAX_BUFFER_SIZE);
  const auto buffer = std::make_shared<Buffer>(bytes);
  return {buffer, buffer->follow(buffer->start)};
}

template <class Number>
Number Table::scalar(int field, Number fallback) const {
  if (start_ == nullptr) return fallback;
  require_sound(library_table(start_).VerifyField<Number>(buffer_->verifier, slot_of(field), sizeof(Number)));
  return library_table(start_).GetField(slot_of(field), fallback);
}

int Table::byte(int field, std::uint8_t fallback) const { return scalar(field, fallback); }
Index Table::integer(int field, std::int32_t fallback) const { return scalar(field, fallback); }
Index Table::long_integer(int field) const { return scalar<std::int64_t>(field, 0); }
float Table::real(int field) const { return scalar<float>(field, 0); }

const std::uint8_t* Table::target_of(int field) const {
  if (start_ == nullptr) return nullptr;
  require_sound(library_table(start_).VerifyOffset(buffer_->verifier, slot_of(field)));
  return library_table(start_).GetPointer<const std::uint8_t*>(slot_of(field));
}

Bytes Table::elements(int field, std::size_t element_size) const {
  const std::uint8_t* list = target_of(field);
  if (list == nullptr) return {};
  require_sound(buffer_->verifier.VerifyVectorOrString(list, element_size));
  return std::as_bytes(std::span(list + sizeof(uoffset_t), flatbuffers::ReadScalar<uoffset_t>(list) * element_size));
}

Bytes Table::counted(Bytes read) const {
  if (read.empty()) return read;
  buffer_->read += std::ssize(read);
  if (buffer_->read > buffer_->most_read) {
    fail(ErrorCode::invalid_file, "its lists and names are used over and over, past the limit of ", buffer_->most_read,
         " bytes");
  }
  return read;
}

std::string_view Table::string(int field) const { return view_of(counted(bytes(field))); }
Bytes Table::bytes(int field) const { return elements(field, 1); }

Tensor Table::list(int field, DataType type) const {
  const Bytes packed = counted(elements(field, size_of(type)));
  return Tensor::from_bytes(type, {static_cast<Index>(packed.size() / size_of(type))}, packed);
}

Integers Table::integers(int field, DataType type) const { return integers_of(list(field, type)); }

Table Table::table(int field) const {
  const std::uint8_t* start = target_of(field);
  return start == nullptr ? Table() : Table(buffer_, start);
}

Index Table::count(int field) const {
  return static_cast<Index>(elements(field, sizeof(uoffset_t)).size() / sizeof(uoffset_t));
}

Table Table::table(int field, Index position) const {
  require_sound(position >= 0 && position < count(field));
  return {buffer_, buffer_->follow(target_of(field) + (1 + position) * sizeof(uoffset_t))};
}

}  // namespace texelnet::tflite
