// The operators are compared with LiteRT in unit_tests/programs/. These are about the ways in.

#include "formats/tflite/flatbuffers_library.hpp"
#include "support/support.hpp"
#include "texelnet/texelnet.h"

namespace texelnet::test {
namespace {

// A model that adds {10, 20} to an input of two numbers.
std::vector<std::byte> adding_tflite() {
  using flatbuffers::FieldIndexToOffset;
  using Offset = flatbuffers::Offset<void>;
  flatbuffers::FlatBufferBuilder builder;
  const auto table = [&](const std::map<int, Offset>& parts, const std::map<int, std::int32_t>& numbers = {}) {
    const auto start = builder.StartTable();
    for (const auto& [field, part] : parts) builder.AddOffset(FieldIndexToOffset(field), part);
    for (const auto& [field, number] : numbers) builder.AddElement(FieldIndexToOffset(field), number, 0);
    return Offset(builder.EndTable(start));
  };
  const auto tables = [&](const std::vector<Offset>& list) { return builder.CreateVector(list).Union(); };
  const auto numbers = [&](const std::vector<std::int32_t>& list) { return builder.CreateVector(list).Union(); };
  const auto tensor = [&](const char* name, int buffer) {
    return table({{0, numbers({2})}, {3, builder.CreateString(name).Union()}}, {{2, buffer}});
  };

  const std::vector<std::byte> addend = Tensor({2}, {10, 20}).to_bytes();
  const Offset data = builder.CreateVector(reinterpret_cast<const std::uint8_t*>(addend.data()), addend.size()).Union();
  const Offset graph = table({{0, tables({tensor("x", 0), tensor("addend", 1), tensor("y", 0)})},
                              {1, numbers({0})},
                              {2, numbers({2})},
                              {3, tables({table({{1, numbers({0, 1})}, {2, numbers({2})}})})}});
  const Offset buffers = tables({table({}), table({{0, data}})});
  builder.Finish(table({{1, tables({table({})})}, {2, tables({graph})}, {4, buffers}}, {{0, 3}}), "TFL3");
  const auto bytes = std::as_bytes(std::span(builder.GetBufferPointer(), builder.GetSize()));
  return {bytes.begin(), bytes.end()};
}

TEST(Tflite, LoadsFromMemoryAtAnyAddress) {
  std::vector<std::byte> shifted = adding_tflite();
  for (std::size_t offset = 0; offset < 8; ++offset, shifted.insert(shifted.begin(), std::byte{0})) {
    const Network network = load_model(std::span(shifted).subspan(offset));
    EXPECT_EQ(values_of(reference(network, {Tensor({2}, {1, 2})})[0]), (std::vector<float>{11, 22}));
  }
}

TEST(Tflite, LoadsThroughTheCApi) {
  const std::vector<std::byte> bytes = adding_tflite();
  texelnet_network* network = nullptr;
  ASSERT_EQ(texelnet_network_load_bytes(bytes.data(), bytes.size(), &network), TEXELNET_OK);
  EXPECT_EQ(texelnet_network_input_count(network), 1U);
  texelnet_network_destroy(network);
}

TEST(Tflite, EachImporterRefusesTheOthersFiles) {
  const std::string onnx = TEXELNET_SOURCE_DIR "/data/styles/stylenet3.onnx";
  EXPECT_EQ(load_model(onnx).inputs().size(), 1U);
  EXPECT_TRUE(fails_with(ErrorCode::invalid_file, {onnx, "no .tflite model"}, [&] { load_tflite(onnx); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_file, {"load_model()"}, [] { load_onnx(adding_tflite()); }));
}

// The sanitizers' build also shows that nothing is read outside the bytes.
TEST(Tflite, DamageGetsAnErrorOrAModel) {
  const std::vector<std::byte> whole = adding_tflite();
  for (std::size_t at = 0; at < whole.size(); ++at) {
    EXPECT_THROW(load_tflite(std::vector(whole.begin(), whole.begin() + at)), Error) << "cut at " << at;
    for (const int value : {0x01, 0x20, 0x7f, 0xff}) {
      std::vector<std::byte> damaged = whole;
      damaged[at] = static_cast<std::byte>(value);
      try {
        load_tflite(damaged);
        tflite_metadata(damaged);
      } catch (const Error& error) {
        EXPECT_NE(error.code(), ErrorCode::out_of_memory) << "byte " << at;
      }
    }
  }
}

TEST(Tflite, PortsAnswerToTheNamesOfTheirSignature) {
  const Network network = load_model(TEXELNET_SOURCE_DIR "/unit_tests/formats/signatures.tflite", "square");
  EXPECT_EQ(network.input_aliases(), std::vector<std::string>{"x"});
  Engine engine(network, Options().shape("x", {1, 2}).backends("reference"));
  const Tensor x({1, 2}, {3, -2});
  EXPECT_EQ(engine.run_by_name({{"x", x}}).at("y").floats()[0], 9);
  EXPECT_EQ(engine.run_by_name({{"square_x:0", x}}).size(), 1U);
  ASSERT_TRUE(engine.submit(Source().tensor(x).name("x"), Target().name("y")));
  EXPECT_EQ(engine.wait()[0].floats()[1], 4);
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"named twice"}, [&] {
    engine.run_by_name({{"x", x}, {"square_x:0", x}});
  }));
}

}  // namespace
}  // namespace texelnet::test
