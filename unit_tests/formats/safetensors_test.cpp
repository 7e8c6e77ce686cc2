#include <cstring>

#include "support/support.hpp"

namespace texelnet::test {
namespace {

using namespace std::string_literals;

std::string safetensors_file(const std::string& header, const std::string& data) {
  std::string file(8, '\0');
  const std::uint64_t size = header.size();
  std::memcpy(file.data(), &size, sizeof size);
  return file + header + data;
}

Weights weights_from(const std::string& file) { return load_safetensors(std::as_bytes(std::span(file))); }

testing::AssertionResult weights_are_refused(const std::string& file, const std::string& cause,
                                             ErrorCode code = ErrorCode::invalid_file) {
  return fails_with(code, {"the weights in memory", cause}, [&] { weights_from(file); });
}

std::string mixed_weights() {
  return safetensors_file(R"({"__metadata__": {"dtype": "none"},
      "single": {"dtype": "F32", "shape": [], "data_offsets": [0, 4]},
      "half": {"dtype": "F16", "shape": [2, 1], "data_offsets": [4, 8]},
      "brain": {"data_offsets": [8, 10], "shape": [1], "dtype": "BF16"},
      "none": {"dtype": "F32", "shape": [0, 3], "data_offsets": [10, 10]},
      "count": {"dtype": "I8", "shape": [1], "data_offsets": [10, 11]}}   )",
                          "\0\0\xc0\x3f\0\x3c\0\xc0\x20\x40\xfd"s);
}

TEST(Safetensors, ReadsEachElementType) {
  const Weights weights = weights_from(mixed_weights());
  EXPECT_EQ(weights.names(), (std::vector<std::string>{"brain", "count", "half", "none", "single"}));
  EXPECT_TRUE(is_close(weights["single"], Tensor({}, {1.5F}), 0));
  EXPECT_TRUE(is_close(weights["half"], Tensor({2, 1}, {1, -2}).cast(DataType::float16), 0));
  EXPECT_TRUE(is_close(weights["brain"], Tensor({1}, {2.5F}).cast(DataType::bfloat16), 0));
  EXPECT_EQ(weights["none"].shape(), (Shape{0, 3}));
  EXPECT_EQ(weights["count"].cast(DataType::int64).integers()[0], -3);
}

TEST(Safetensors, ReadsAFile) {
  const std::string path = TEXELNET_SOURCE_DIR "/data/styles/stylenet9.safetensors";
  const Weights weights = load_safetensors(path);
  EXPECT_EQ(weights["conv1.weight"].shape(), (Shape{12, 3, 9, 9}));
  EXPECT_TRUE(
      fails_with(ErrorCode::invalid_argument, {path, "res6.conv1.bias"}, [&] { weights.scope("res6")["conv1.bias"]; }));
  EXPECT_TRUE(fails_with(ErrorCode::io, {"absent.safetensors"}, [] { load_safetensors("absent.safetensors"); }));
}

TEST(Safetensors, RefusesEveryTruncation) {
  const std::string file = mixed_weights();
  for (std::size_t size = 0; size < file.size(); ++size) {
    EXPECT_TRUE(weights_are_refused(file.substr(0, size), size > 8 ? "truncated" : "")) << size;
  }
}

TEST(Safetensors, RefusesDamagedHeaders) {
  for (const std::string& header : {"{"s, R"({"a": 1})"s, R"({"a": [1]})"s, R"({"a": {"shape": [-1]}})"s,
                                    R"({"a": {"shape": [1.5]}})"s, R"({"a": {"shape": )" + std::string(100000, '[')}) {
    EXPECT_TRUE(weights_are_refused(safetensors_file(header, ""), "damaged")) << header.substr(0, 40);
  }
}

TEST(Safetensors, RefusesEntriesThatDoNotFitTheData) {
  const auto with = [](const std::string& type, const std::string& shape, const std::string& offsets,
                       const std::string& second_name = "") {
    const std::string entry = R"({"dtype": ")" + type + R"(", "shape": )" + shape + R"(, "data_offsets": )" + offsets;
    const std::string second = second_name.empty() ? "" : ", \"" + second_name + "\": " + entry + "}";
    return safetensors_file("{\"a\": " + entry + "}" + second + "}", std::string(8, '\0'));
  };
  EXPECT_TRUE(weights_are_refused(with("F32", "[3]", "[0, 8]"), "needs 12 bytes"));
  EXPECT_TRUE(weights_are_refused(with("F32", "[1]", "[8, 4]"), "offsets"));
  EXPECT_TRUE(weights_are_refused(with("F32", "[1]", "[0]"), "offsets"));
  EXPECT_TRUE(weights_are_refused(with("F32", "[2]", "[0, 8]", "b"), "overlap"));
  EXPECT_TRUE(weights_are_refused(with("F32", "[1]", "[0, 4]", "a"), "two tensors"));
  EXPECT_TRUE(weights_are_refused(with("F8_E4M3", "[8]", "[0, 8]"), "F8_E4M3", ErrorCode::unsupported));
  EXPECT_TRUE(weights_are_refused(with("F32", "[4294967296, 4294967296]", "[0, 0]"), "\"a\"", ErrorCode::unsupported));
}

TEST(Safetensors, RefusesAHugeHeader) {
  EXPECT_TRUE(
      weights_are_refused(safetensors_file("{}" + std::string(16 << 20, ' '), ""), "16 MiB", ErrorCode::unsupported));
}

TEST(Safetensors, IsNotMistakenForAPickle) {
  for (const std::size_t size : {0x280, 0x10280}) {
    EXPECT_TRUE(weights_from(safetensors_file("{}" + std::string(size - 2, ' '), "")).names().empty());
  }
}

TEST(MistakenFile, SaysWhatItIsAndWhatToDo) {
  EXPECT_TRUE(weights_are_refused("", "empty"));
  EXPECT_TRUE(weights_are_refused("version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "git lfs pull"));
  EXPECT_TRUE(weights_are_refused("\xef\xbb\xbf\n\n<!DOCTYPE html>\n<html>", "HTML page"));
  EXPECT_TRUE(weights_are_refused("\x1c\0\0\0TFL3\0\0"s, "TensorFlow Lite"));
  EXPECT_TRUE(weights_are_refused("PK\x03\x04\0\0\x08\x08"s, "torch.onnx.export"));
  EXPECT_TRUE(weights_are_refused("\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20", "torch.onnx.export"));
}

}  // namespace
}  // namespace texelnet::test
