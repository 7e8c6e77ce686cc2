#include "models/files.hpp"

#include <array>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "picture/files.hpp"
#include "system/path.hpp"

namespace texelnet::models {
namespace {

constexpr std::size_t max_model_bytes = std::size_t{1} << 31;

bool is_tflite_file(const std::string& path) {
  std::error_code ignored;  // Loading the model reports it.
  if (!std::filesystem::is_regular_file(os::path(path), ignored)) return false;
  std::array<char, 8> head{};
  std::ifstream(path, std::ios::binary).read(head.data(), head.size());
  return is_tflite({head.data(), head.size()});
}

}  // namespace

Metadata read_metadata(const std::string& model, const std::string& signature) {
  if (!is_tflite_file(model)) return {};
  Metadata metadata = parse_metadata(picture::read_file(model, max_model_bytes), signature);
  for (const std::string& fault : metadata.faults) std::cerr << "texelnet: warning: " << fault << '\n';
  return metadata;
}

LabelFile load_labels(const std::string& path) {
  return parse_labels(picture::read_file(path, max_label_file_bytes), path);
}

}  // namespace texelnet::models
