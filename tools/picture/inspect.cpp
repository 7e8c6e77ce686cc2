#include "picture/inspect.hpp"

#include <array>
#include <stdexcept>
#include <string>

#include "picture/bytes.hpp"

namespace texelnet::picture {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view jpeg_signature = "\xFF\xD8";
constexpr std::string_view png_signature = "\x89PNG\r\n\x1A\n";
constexpr std::string_view exif_signature = "Exif\0\0"sv;

// Removes `count` bytes from the front of `rest`, and returns them.
std::string_view take(std::string_view& rest, std::size_t count) {
  if (count > rest.size()) throw std::runtime_error("the file is truncated");
  const std::string_view front = rest.substr(0, count);
  rest.remove_prefix(count);
  return front;
}

// ---- JPEG: a series of segments, each starting with 0xFF and a marker ----

constexpr std::uint32_t huffman_tables = 0xC4;
constexpr std::uint32_t end_of_image = 0xD9;
constexpr std::uint32_t start_of_scan = 0xDA;
constexpr std::uint32_t exif_or_xmp = 0xE1;

bool starts_frame(std::uint32_t marker) { return marker >> 4 == 0xC && marker != huffman_tables && marker != 0xCC; }

// Skips compressed data, in which 0xFF is followed only by a stuffed zero, a restart marker or more padding.
std::uint32_t next_marker(std::string_view& rest) {
  while (true) {
    take(rest, rest.find('\xFF'));
    take(rest, rest.find_first_not_of('\xFF'));
    const std::uint32_t marker = big_endian(take(rest, 1));
    if (marker != 0 && (marker < 0xD0 || marker > 0xD7)) return marker;
  }
}

void read_frame_header(std::uint32_t marker, std::string_view header, Description& description) {
  const auto unsupported = [](const std::string& kind) {
    return std::runtime_error(kind + " JPEG is not supported; save the picture as an ordinary JPEG or a PNG");
  };
  if (marker >= 0xC9) throw unsupported("arithmetic-coded");
  if (marker >= 0xC3) throw unsupported("lossless or hierarchical");
  if (const std::uint32_t bits = big_endian(take(header, 1)); bits != 8)
    throw unsupported(std::to_string(bits) + "-bit");
  description.height = big_endian(take(header, 2));
  description.width = big_endian(take(header, 2));
}

// stb 2.27 trusts the counts in these tables, and writes past its arrays if they are damaged.
void check_huffman_tables(std::string_view tables) {
  while (!tables.empty()) {
    std::size_t codes = 0;
    for (const char count : take(tables, 17).substr(1)) codes += static_cast<unsigned char>(count);
    if (codes > 256 || codes > tables.size()) throw std::runtime_error("the file is damaged (bad Huffman table)");
    take(tables, codes);
  }
}

Description inspect_jpeg(std::string_view rest) {
  Description description;
  bool has_scan = false;
  for (std::uint32_t marker = next_marker(rest); marker != end_of_image; marker = next_marker(rest)) {
    const std::uint32_t length = big_endian(take(rest, 2));
    if (length < 2) throw std::runtime_error("the file is damaged (bad segment length)");
    const std::string_view segment = take(rest, length - 2);

    if (starts_frame(marker) && description.width == 0) read_frame_header(marker, segment, description);
    if (marker == huffman_tables) check_huffman_tables(segment);
    if (marker == start_of_scan) has_scan = true;
    if (marker == exif_or_xmp && segment.starts_with(exif_signature) && description.exif.empty()) {
      description.exif = segment.substr(exif_signature.size());
    }
  }
  if (!has_scan) throw std::runtime_error("the file is damaged (no picture data)");
  return description;
}

// ---- PNG: a series of chunks, each a length, a type, data and a checksum ----

std::uint32_t crc32(std::string_view bytes) {
  static constexpr auto table = [] {
    std::array<std::uint32_t, 256> remainders{};
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t remainder = byte;
      for (int bit = 0; bit < 8; ++bit) remainder = (remainder >> 1) ^ (remainder & 1 ? 0xEDB88320 : 0);
      remainders[byte] = remainder;
    }
    return remainders;
  }();
  std::uint32_t crc = 0xFFFFFFFF;
  for (const char byte : bytes) crc = table[(crc ^ static_cast<unsigned char>(byte)) & 0xFF] ^ (crc >> 8);
  return ~crc;
}

Description inspect_png(std::string_view rest) {
  Description description;
  while (true) {
    const std::size_t length = big_endian(take(rest, 4));
    const std::string_view type = take(rest, 4);
    std::string_view data = take(rest, length);
    const std::uint32_t checksum = big_endian(take(rest, 4));

    const bool holds_pixels = type == "IHDR" || type == "PLTE" || type == "IDAT";
    if (holds_pixels && checksum != crc32({type.data(), type.size() + length})) {
      throw std::runtime_error("the file is damaged (wrong checksum)");
    }
    if (type == "IHDR" && description.width == 0) {
      description.width = big_endian(take(data, 4));
      description.height = big_endian(take(data, 4));
    }
    // Some writers copy JPEG's prefix, which does not belong here.
    if (type == "eXIf") description.exif = data.substr(data.starts_with(exif_signature) ? exif_signature.size() : 0);
    if (type == "IEND") return description;
  }
}

}  // namespace

Description inspect(std::string_view file) {
  if (file.empty()) throw std::runtime_error("the file is empty");
  if (file.starts_with(jpeg_signature)) return inspect_jpeg(file.substr(jpeg_signature.size()));
  if (file.starts_with(png_signature)) return inspect_png(file.substr(png_signature.size()));
  throw std::runtime_error("it is not a JPEG or PNG picture");
}

}  // namespace texelnet::picture
