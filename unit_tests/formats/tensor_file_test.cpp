#include "onnx_writer.hpp"
#include "support/support.hpp"

namespace texelnet::test {
namespace {

using namespace std::string_literals;

Tensor load_npy(const std::string& dictionary, const std::string& elements) {
  return load_tensor(
      onnx::bytes_of("\x93NUMPY\1\0"s + static_cast<char>(dictionary.size()) + '\0' + dictionary + elements));
}

TEST(Npy, KeepsEveryTypeAndShape) {
  for (int number : {1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13}) {
    for (const Shape& shape : {Shape{}, Shape{5}, Shape{2, 0}, Shape{2, 3, 4}}) {
      const Tensor tensor = ramp(shape).cast(static_cast<DataType>(number));
      EXPECT_TRUE(is_close(load_tensor(to_npy(tensor)), tensor, 0)) << number;
    }
  }
}

TEST(Npy, ReadsFortranOrderAndBigEndian) {
  const Tensor tensor =
      load_npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2L, 3L), }", "\0\0\0\3\0\1\0\4\0\2\1\5"s);
  EXPECT_EQ(tensor.shape(), (Shape{2, 3}));
  EXPECT_EQ(values_of(tensor), (std::vector<float>{0, 1, 2, 3, 4, 261}));
}

TEST(Npy, NamesWhatItCannotRead) {
  const auto refuses = [](ErrorCode code, const char* cause, const std::string& type, const std::string& shape) {
    return fails_with(code, {cause}, [&] {
      load_npy("{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + "}", "1234");
    });
  };
  EXPECT_TRUE(refuses(ErrorCode::unsupported, "<c8", "'<c8'", "(1,)"));
  EXPECT_TRUE(refuses(ErrorCode::unsupported, "|O", "'|O'", "(1,)"));
  EXPECT_TRUE(refuses(ErrorCode::unsupported, "structured", "[('a', '<f4')]", "(1,)"));
  EXPECT_TRUE(refuses(ErrorCode::unsupported, "limit", "'<f4'", "(1000000, 1000000)"));
  EXPECT_TRUE(refuses(ErrorCode::invalid_file, "needs 4000000000 bytes", "'<f4'", "(1000000000,)"));
  EXPECT_TRUE(refuses(ErrorCode::invalid_file, "shape", "'<f4'", "(-1,)"));
  EXPECT_TRUE(refuses(ErrorCode::invalid_file, "shape", "'<f4'", "(1"));
}

TEST(Npy, RefusesEveryTruncation) {
  const std::vector<std::byte> bytes = to_npy(ramp({2, 3}));
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_TRUE(fails_with(ErrorCode::invalid_file, {}, [&] { load_tensor({bytes.data(), size}); })) << size;
  }
}

TEST(OnnxTensor, ReadsRawAndListedElements) {
  EXPECT_TRUE(is_close(load_tensor(onnx::bytes_of(tensor_proto("t", ramp({2, 3})))), ramp({2, 3}), 0));

  const std::string bytes =
      tensor_proto_header("t", {2}, DataType::int8) + OnnxWriter::number(5, -7) + OnnxWriter::number(5, 9);
  EXPECT_EQ(values_of(load_tensor(onnx::bytes_of(bytes))), (std::vector<float>{-7, 9}));

  const std::string halves = tensor_proto_header("t", {1}, DataType::float16) + OnnxWriter::number(5, 0xc100);
  EXPECT_EQ(values_of(load_tensor(onnx::bytes_of(halves))), std::vector<float>{-2.5F});
}

}  // namespace
}  // namespace texelnet::test
