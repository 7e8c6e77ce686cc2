// The format: eight bytes that give the header's size, a JSON header that lists the tensors, and then their data.

#include <algorithm>
#include <cstring>
#include <functional>
#include <limits>
#include <nlohmann/json.hpp>

#include "core/shape.hpp"
#include "core/system/files.hpp"
#include "core/text.hpp"
#include "formats/mistaken_file.hpp"
#include "texelnet/weights.hpp"

namespace texelnet {
namespace {

constexpr Index safetensors_prefix_bytes = 8;
constexpr std::size_t safetensors_max_header_bytes = std::size_t{16} << 20;
constexpr std::size_t safetensors_max_rank = 32;

struct SafetensorsEntry {
  std::string name;
  std::string type = {};
  Shape shape = {};
  Shape offsets = {};
};

// Collects the entries as they are parsed, and stops at whatever has no place in a header.
class SafetensorsHeader {
 public:
  std::vector<SafetensorsEntry> entries;

  bool start_object(std::size_t /*size*/) { return enter(depth_ < 2); }
  bool start_array(std::size_t /*size*/) { return enter(depth_ == 2); }
  bool end_object() { return leave(); }
  bool end_array() { return leave(); }

  bool key(std::string& name) {
    if (depth_ == 1) entries.push_back({name});
    field_ = name;
    return true;
  }

  bool string(std::string& value) {
    if (depth_ == 2 && field_ == "dtype") entries.back().type = value;
    return depth_ == 2;
  }

  bool number_unsigned(std::uint64_t value) {
    if (depth_ != 3 || value > std::numeric_limits<std::int64_t>::max()) return false;
    if (field_ != "shape" && field_ != "data_offsets") return true;
    Shape& list = field_ == "shape" ? entries.back().shape : entries.back().offsets;
    list.push_back(static_cast<std::int64_t>(value));
    return list.size() <= safetensors_max_rank;
  }

  bool null() const { return depth_ == 1 && field_ == "__metadata__"; }
  static bool boolean(bool /*value*/) { return false; }
  static bool number_integer(std::int64_t /*value*/) { return false; }
  static bool number_float(double /*value*/, const std::string& /*text*/) { return false; }
  static bool binary(nlohmann::json::binary_t& /*value*/) { return false; }
  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const std::exception& /*error*/) {
    return false;
  }

 private:
  bool enter(bool allowed) {
    ++depth_;
    return allowed;
  }

  bool leave() {
    --depth_;
    return true;
  }

  int depth_ = 0;
  std::string field_;
};

DataType safetensors_type(const std::string& name) {
  static constexpr std::pair<const char*, DataType> types[] = {
      {"F32", DataType::float32}, {"F16", DataType::float16}, {"BF16", DataType::bfloat16}, {"F64", DataType::float64},
      {"I8", DataType::int8},     {"I16", DataType::int16},   {"I32", DataType::int32},     {"I64", DataType::int64},
      {"U8", DataType::uint8},    {"U16", DataType::uint16},  {"U32", DataType::uint32},    {"U64", DataType::uint64},
      {"BOOL", DataType::boolean}};
  for (const auto& [known, type] : types) {
    if (name == known) return type;
  }
  fail(name.empty() ? ErrorCode::invalid_file : ErrorCode::unsupported, "the element type \"", name, "\" is unknown");
}

// Reads one tensor at a time, so that a file is never in memory beside its decoded copy.
class SafetensorsReader {
 public:
  using Read = std::function<std::vector<std::byte>(Index offset, Index count)>;

  SafetensorsReader(std::string source, Index size, Read read)
      : source_(std::move(source)), size_(size), read_(std::move(read)) {}

  Weights load() {
    refuse_mistaken_file(read_(0, std::min<Index>(size_, 256)), source_);
    std::map<std::string, Tensor> tensors;
    for (const SafetensorsEntry& entry : read_header()) {
      if (entry.name == "__metadata__") continue;
      expect(tensors.emplace(entry.name, read_tensor(entry)).second, "two tensors are called \"", entry.name, "\"");
    }
    return Weights(std::move(tensors), source_);
  }

 private:
  template <class... Parts>
  void expect(bool condition, const Parts&... parts) const {
    if (!condition) fail(ErrorCode::invalid_file, source_, ": ", parts...);
  }

  std::vector<SafetensorsEntry> read_header() {
    expect(size_ > safetensors_prefix_bytes && read_(safetensors_prefix_bytes, 1)[0] == std::byte{'{'},
           "not a safetensors file");
    std::uint64_t length = 0;
    std::memcpy(&length, read_(0, sizeof length).data(), sizeof length);
    expect(length <= static_cast<std::uint64_t>(size_ - safetensors_prefix_bytes),
           "the file is truncated within its header");
    require_support(length <= safetensors_max_header_bytes, source_, ": its header is past the 16 MiB limit");
    data_start_ = safetensors_prefix_bytes + length;

    const std::vector<std::byte> json = read_(safetensors_prefix_bytes, length);
    const auto* first = reinterpret_cast<const char*>(json.data());
    SafetensorsHeader header;
    expect(nlohmann::json::sax_parse(first, first + json.size(), &header), "its safetensors header is damaged");
    return std::move(header.entries);
  }

  Tensor read_tensor(const SafetensorsEntry& entry) {
    const Index available = size_ - data_start_;
    const Shape& offsets = entry.offsets;
    expect(offsets.size() == 2 && offsets[0] <= offsets[1], "the tensor \"", entry.name, "\" has no valid offsets");
    expect(offsets[1] <= available, "the file is truncated: the tensor \"", entry.name, "\" lies past its end");
    // Otherwise a small file could claim any amount of memory.
    claimed_ += offsets[1] - offsets[0];
    expect(claimed_ <= available, "its tensors overlap");

    const std::vector<std::byte> bytes = read_(data_start_ + offsets[0], offsets[1] - offsets[0]);
    try {
      return Tensor::from_bytes(safetensors_type(entry.type), entry.shape, bytes);
    } catch (const Error& error) {
      const ErrorCode code = error.code() == ErrorCode::unsupported ? error.code() : ErrorCode::invalid_file;
      fail(code, source_, ": the tensor \"", entry.name, "\": ", error.what());
    }
  }

  std::string source_;
  Index size_;
  Read read_;
  Index data_start_ = 0;
  Index claimed_ = 0;
};

}  // namespace

Weights load_safetensors(const std::string& path) {
  const auto read = [&](Index offset, Index count) { return read_file_part(path, offset, count); };
  return SafetensorsReader(path, file_size(path), read).load();
}

Weights load_safetensors(std::span<const std::byte> bytes) {
  const auto read = [&](Index offset, Index count) {
    return std::vector<std::byte>(bytes.data() + offset, bytes.data() + offset + count);
  };
  return SafetensorsReader("the weights in memory", bytes.size(), read).load();
}

}  // namespace texelnet
