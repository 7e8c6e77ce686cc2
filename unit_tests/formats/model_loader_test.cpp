#include "core/system/files.hpp"
#include "formats/onnx/arrivals.hpp"
#include "onnx_writer.hpp"
#include "support/support.hpp"

namespace texelnet::test {
namespace {

constexpr Index length = 3000;

void give_in_pieces(ModelLoader& loader, const std::string& file, std::string_view bytes, std::size_t piece) {
  for (std::size_t at = 0; at < bytes.size(); at += piece) loader.append(file, onnx::bytes_of(bytes.substr(at, piece)));
}

// y = x * scales + offsets + shorts, where offsets is a node's attribute, and negated where `flips` is true.
OnnxWriter model_of_large_tensors() {
  std::vector<std::byte> truths(2 * length);
  for (std::size_t i = 0; i < truths.size(); ++i) truths[i] = static_cast<std::byte>(i % 3 * 7);
  OnnxWriter writer;
  writer.input("x", {length}).initializer("scales", ramp({length}));
  writer.initializer("shorts", ramp({length}).cast(DataType::int16));
  writer.encoded_initializer(tensor_proto_header("flips", {2, length}, DataType::boolean) +
                             OnnxWriter::field(9, std::string(view_of(truths))));
  writer.node("Constant", {}, {"offsets"}, {{"value", filled({length}, 0.5F)}});
  writer.node("Cast", {"shorts"}, {"floats"}, {{"to", Index{1}}}).node("Mul", {"x", "scales"}, {"scaled"});
  writer.node("Sum", {"scaled", "offsets", "floats"}, {"sum"}).node("Neg", {"sum"}, {"negated"});
  return writer.node("Where", {"flips", "negated", "sum"}, {"y"}).output("y");
}

TEST(ModelLoader, GivesTheSameNetworkForPiecesOfAnySize) {
  const OnnxWriter model = model_of_large_tensors();
  const std::vector<float> expected = values_of(reference(model.load(), {filled({length}, 2)})[0]);
  for (const std::size_t piece : {1, 7, 4096, 1 << 20}) {
    ModelLoader loader;
    give_in_pieces(loader, "", model.bytes(), piece);
    EXPECT_EQ(values_of(reference(loader.network(), {filled({length}, 2)})[0]), expected) << piece;
  }
}

TEST(ModelLoader, KeepsNoSecondCopyOfTheWeights) {
  onnx::Arrivals arrivals;
  arrivals.append(onnx::bytes_of(model_of_large_tensors().bytes()));
  EXPECT_LT(arrivals.rest().size(), 500U);
}

TEST(ModelLoader, RefusesWhatIsCutShortAnywhere) {
  const std::string whole = model_of_large_tensors().bytes();
  for (std::size_t size = 0; size < whole.size(); size += size < 100 ? 1 : 997) {
    ModelLoader loader;
    give_in_pieces(loader, "", whole.substr(0, size), 64);
    EXPECT_TRUE(fails_with(ErrorCode::invalid_file, {}, [&] { loader.network(); })) << size;
  }
  ModelLoader page;
  give_in_pieces(page, "", "<!doctype html><html>", 5);
  EXPECT_TRUE(fails_with(ErrorCode::invalid_file, {"HTML page"}, [&] { page.network(); }));
}

OnnxWriter model_of_external_data(const std::string& location) {
  OnnxWriter writer;
  writer.input("x", {3}).external_initializer("a", {3}, location, 6).external_initializer("b", {3}, location, 10);
  return writer.node("Sum", {"x", "a", "b"}, {"y"}).output("y");
}

TEST(ModelLoader, TakesExternalDataAtAnyOffset) {
  const std::string weights = "??" + std::string(view_of(ramp({5}).to_bytes()));
  for (const std::size_t piece : {1, 5, 100}) {
    ModelLoader loader;
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"before the end"},
                           [&] { give_in_pieces(loader, "parts/w.bin", weights, piece); }));
    give_in_pieces(loader, "", model_of_external_data("parts/w.bin").bytes(), piece);
    EXPECT_EQ(loader.external_files(), std::vector<std::string>{"parts/w.bin"});
    EXPECT_TRUE(fails_with(ErrorCode::io, {"parts/w.bin", "not given"}, [&] { loader.network(); }));
    give_in_pieces(loader, "parts/w.bin", weights.substr(0, 20), piece);
    EXPECT_TRUE(fails_with(ErrorCode::invalid_file, {"parts/w.bin", "cut short"}, [&] { loader.network(); }));
    give_in_pieces(loader, "parts/w.bin", weights.substr(20), piece);
    const Network network = loader.constant("x", filled({3}, 10)).network();
    EXPECT_EQ(values_of(reference(network, {})[0]), (std::vector<float>{13, 15, 17}));
  }
}

TEST(ModelLoader, NeverAsksForAFileOutsideTheFolder) {
  for (const char* location : {"../w.bin", "/w.bin", "//host/w.bin", "a/../../w.bin"}) {
    ModelLoader loader;
    loader.append(onnx::bytes_of(model_of_external_data(location).bytes()));
    EXPECT_TRUE(fails_with(ErrorCode::invalid_file, {"outside the model's folder"}, [&] { loader.external_files(); }));
  }
}

TEST(ModelLoader, ReadsTfliteToo) {
  ModelLoader loader;
  give_in_pieces(loader, "", view_of(read_file(TEXELNET_SOURCE_DIR "/unit_tests/formats/signatures.tflite")), 9);
  EXPECT_EQ(loader.network("square").output_names(), std::vector<std::string>{"square_y:0"});
  loader.constant("x", ramp({1, 2}));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"only an ONNX"}, [&] { loader.network("square"); }));
}

}  // namespace
}  // namespace texelnet::test
