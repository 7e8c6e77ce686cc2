#include "formats/mistaken_file.hpp"

#include <algorithm>
#include <string_view>

#include "core/text.hpp"

namespace texelnet {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view tflite_mark = "TFL3";

bool is_web_page(std::string_view head) {
  if (head.starts_with(byte_order_mark)) head.remove_prefix(byte_order_mark.size());
  head.remove_prefix(std::min(head.find_first_not_of(" \t\r\n"), head.size()));
  std::string lower(head);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower.starts_with("<!doctype html") || lower.starts_with("<html") || lower.starts_with("<?xml");
}

bool has_at(std::string_view head, std::size_t offset, std::string_view mark) {
  return head.size() >= offset && head.substr(offset).starts_with(mark);
}

bool is_pickle(std::string_view head) {
  // A safetensors file starts with its header's size, which can look like a pickle's mark.
  return head.size() >= 2 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5 && !has_at(head, 4, "\0\0\0\0{"sv);
}

// A zip archive ends with the names of its files.
bool lists_file(std::string_view archive, std::string_view suffix) {
  constexpr std::size_t listing_bytes = 1 << 16;
  return contains(archive.substr(0, 256), suffix) ||
         contains(archive.substr(archive.size() - std::min(archive.size(), listing_bytes)), suffix);
}

const char* describe_mistake(std::string_view file) {
  const std::string_view head = file.substr(0, 256);
  if (head.empty()) return "the file is empty";
  if (head.starts_with("version https://git-lfs.github.com/spec/")) {
    return "this is a Git LFS pointer, not the file itself. Fetch the file with `git lfs pull`";
  }
  if (is_web_page(head))
    return "this is an HTML page, not a model. Check the address, and download the raw file, not the page about it";
  if (has_at(head, 4, tflite_mark)) return "this is a TensorFlow Lite model, which load_model() and load_tflite() read";
  if (head.starts_with("\x1f\x8b\x08") && !has_at(head, 4, "\0\0\0\0{"sv)) {
    return "this file is compressed with gzip. Unpack it with gunzip, or with tar -xf if it is a .tar.gz";
  }
  const bool is_zip = contains(head.substr(0, 8), "PK\x03\x04");
  if (is_zip && lists_file(file, ".tflite")) {
    return "this is a zip archive of .tflite models, such as a MediaPipe task. Unzip it, and load each of those";
  }
  if (is_zip && lists_file(file, ".onnx") && !lists_file(file, "data.pkl")) {
    return "this is a zip archive that holds an ONNX model. Unzip it, and load that";
  }
  if (head.starts_with("PK\x03\x04"sv) || is_pickle(head)) {
    return "this is a PyTorch checkpoint, or another zip archive or pickle. Convert a model to ONNX with "
           "torch.onnx.export(), or its weights with safetensors.torch.save_file()";
  }
  return nullptr;
}

}  // namespace

bool is_tflite(std::span<const std::byte> bytes) { return has_at(view_of(bytes), 4, tflite_mark); }

void refuse_mistaken_file(std::span<const std::byte> bytes, const std::string& source) {
  if (const char* mistake = describe_mistake(view_of(bytes))) fail(ErrorCode::invalid_file, source, ": ", mistake);
}

}  // namespace texelnet
