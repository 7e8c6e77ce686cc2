// Models whose weights go to a store as they arrive, as a page's go to the GPU.

#include <map>

#include "core/elements.hpp"
#include "formats/onnx_writer.hpp"
#include "support/support.hpp"

namespace texelnet::test {
namespace {

// It deletes what is spent, as a page's does for its only engine.
struct StoreInMemory final : detail::WeightStore {
  void write(int piece, std::span<const std::byte> bytes) override { pieces[piece] = {bytes.begin(), bytes.end()}; }

  bool read(int piece, std::span<std::byte> bytes) override {
    if (pieces.count(piece) == 0) return false;
    std::copy(pieces[piece].begin(), pieces[piece].end(), bytes.begin());
    bytes_read += bytes.size();
    return true;
  }

  void spend(int piece) override { pieces.erase(piece); }
  void drop(int piece) override { pieces.erase(piece); }

  std::size_t size() const {
    std::size_t bytes = 0;
    for (const auto& [number, piece] : pieces) bytes += piece.size();
    return bytes;
  }

  std::map<int, std::vector<std::byte>> pieces;
  std::size_t bytes_read = 0;
};

class WeightStore : public testing::Test {
 protected:
  // Its first tensor takes the room that a small model has in memory, so all later ones are stored.
  static OnnxWriter large_model() { return OnnxWriter().initializer("filler", filled({1 << 20}, 0)); }

  // With all their digits, so that no narrow form fits.
  static Tensor weights(const Shape& shape, float phase = 0) {
    std::vector<float> values(element_count(shape));
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::sin(static_cast<float>(i) + phase) / 8;
    return {shape, std::move(values)};
  }

  static Tensor ids(Index count) { return ramp({1, count}).cast(DataType::int64); }

  // y = table[ids] · matrix
  static OnnxWriter lookup_and_product(Index count) {
    OnnxWriter model = large_model();
    model.initializer("table", weights({2000, 96})).initializer("matrix", weights({96, 800}, 1));
    model.input("ids", {1, count}, DataType::int64).node("Gather", {"table", "ids"}, {"rows"});
    return model.node("MatMul", {"rows", "matrix"}, {"y"});
  }

  Network load(const OnnxWriter& model) const {
    const std::string bytes = model.bytes();
    ModelLoader loader(store);
    for (std::size_t at = 0; at < bytes.size(); at += 100'003)
      loader.append(onnx::bytes_of(std::string_view(bytes).substr(at, 100'003)));
    return loader.network();
  }

  Tensor stored(const Tensor& tensor) const {
    const std::vector<std::byte> bytes = tensor.to_bytes();
    auto elements = std::make_unique<StoredElements>(store, 0, tensor.type(), std::ssize(bytes));
    elements->append(bytes);
    return detail::TensorAccess::of_stored(tensor.type(), std::ssize(tensor), std::move(elements));
  }

  static constexpr std::size_t table_bytes = std::size_t{2000} * 96 * 4;
  static constexpr std::size_t matrix_bytes = std::size_t{96} * 800 * 4;

  std::shared_ptr<StoreInMemory> store = std::make_shared<StoreInMemory>();
};

TEST_F(WeightStore, TakesEachPieceAsSoonAsItHasArrived) {
  const std::string bytes = lookup_and_product(3).output("y").bytes();
  {
    ModelLoader loader(store);
    loader.append(onnx::bytes_of(std::string_view(bytes).substr(0, (4 << 20) + 600'000)));
    EXPECT_EQ(store->size(), 2 * StoredElements::piece_bytes);
  }
  EXPECT_EQ(store->size(), 0U);

  const Network network = load(lookup_and_product(3).output("y"));
  EXPECT_EQ(store->size(), table_bytes + matrix_bytes);
  EXPECT_EQ(store->bytes_read, 0U);
}

TEST_F(WeightStore, TakesNothingOfASmallModel) {
  OnnxWriter model;
  model.input("x", {1, 96}).initializer("matrix", weights({96, 800})).node("MatMul", {"x", "matrix"}, {"y"});
  const Network network = load(model.output("y"));
  EXPECT_EQ(store->size(), 0U);
}

TEST_F(WeightStore, TakesExternalDataThatOverlaps) {
  OnnxWriter model = large_model();
  model.input("x", {100'000}).external_initializer("a", {100'000}, "w", 8).external_initializer("b", {100'000}, "w", 0);
  ModelLoader loader(store);
  loader.append(onnx::bytes_of(model.node("Sum", {"x", "a", "b"}, {"y"}).output("y").bytes()));
  const std::vector<std::byte> data = ramp({100'002}).to_bytes();
  for (const auto part : {std::span(data).first(5), std::span(data).subspan(5)}) loader.append("w", part);
  EXPECT_EQ(store->size(), 800'000U);
  const std::vector<float> sums = values_of(reference(loader.network(), {filled({100'000}, 0)})[0]);
  for (const int i : {0, 65'535, 65'536, 99'999}) EXPECT_EQ(sums[i], 2 * i + 2);
}

TEST_F(WeightStore, GivesEachTypeItsOwnElements) {
  for (const DataType type : {DataType::float32, DataType::float16, DataType::float64, DataType::int8}) {
    const Tensor plain = random_tensor({300'001}, -100, 100).cast(type);
    const Tensor tensor = stored(plain);
    const FloatReader reader(tensor);
    const std::vector<float> expected = values_of(plain);
    for (const Index i : {300'000, 0, 262'143, 262'144}) EXPECT_EQ(reader[i], expected[i]) << to_string(type);
    EXPECT_EQ(summarise(tensor).largest, summarise(plain).largest);
    EXPECT_EQ(summarise(tensor).set_bits, summarise(plain).set_bits);

    EXPECT_EQ(tensor.to_bytes(), plain.to_bytes());
    EXPECT_EQ(store->size(), 0U) << "elements that were asked for all at once are held twice";
    EXPECT_EQ(reader[123'456], expected[123'456]);
  }
}

TEST_F(WeightStore, IsReadOnceAlongRowsOrDownColumns) {
  constexpr Index side = 1024;
  const Tensor matrix = stored(ramp({side * side}));
  const FloatReader reader(matrix);
  const auto bytes_to_sweep = [&](Index outer_step, Index inner_step) {
    Index wrong = 0;
    for (Index i = 0; i < side * side; ++i) {
      const Index position = i / side * outer_step + i % side * inner_step;
      wrong += reader[position] == static_cast<float>(position) ? 0 : 1;
    }
    EXPECT_EQ(wrong, 0);
    return std::exchange(store->bytes_read, 0);
  };
  EXPECT_EQ(bytes_to_sweep(side, 1), 4U * side * side);
  EXPECT_GT(bytes_to_sweep(side, 1), 0U) << "one sweep along the rows keeps all that it has read";
  EXPECT_EQ(bytes_to_sweep(side, 1), 0U);
  detail::TensorAccess::stored(matrix)->free_fetched();
  EXPECT_EQ(bytes_to_sweep(1, side), 4U * side * side);
}

TEST_F(WeightStore, IsEmptyOnceAnEngineOfFixedSizesIsBuilt) {
  const OnnxWriter model = lookup_and_product(3).output("y");
  for (const Mode& mode : default_modes()) {
    const Network network = load(model);
    Engine engine(network, context(), mode.options);
    EXPECT_EQ(store->size(), 0U) << mode.name;
    EXPECT_EQ(values_of(engine.run({ids(3)})[0]),
              values_of(Engine(model.load(), context(), mode.options).run({ids(3)})[0]));
  }
}

TEST_F(WeightStore, KeepsOnlyWhatAnotherSizeMayLayOutAnew) {
  const OnnxWriter model = lookup_and_product(any_size).output("y");
  for (const Options& options : {Options(), fp16_options()}) {
    Engine engine(load(model), context(), options);
    Engine plain(model.load(), context(), options);
    for (const Index count : {3, 1, 700}) {
      EXPECT_EQ(values_of(engine.run({ids(count)})[0]), values_of(plain.run({ids(count)})[0])) << count;
      EXPECT_EQ(store->size(), matrix_bytes);
    }
    EXPECT_GT(builds_of(engine), 1);
  }
}

TEST_F(WeightStore, KeepsAllThatMayBeReadAfterAStop) {
  OnnxWriter model = lookup_and_product(3);
  model.node("NonZero", {"ids"}, {"found"}).node("Gather", {"y", "found"}, {"z"}, {{"axis", Index{1}}});
  Engine engine(load(model.output("y").output("z")), context());
  EXPECT_TRUE(is_close(engine.run({ids(3)})[1], reference(model.load(), {ids(3)})[1], 1e-4));
  EXPECT_EQ(store->size(), table_bytes + matrix_bytes);
}

TEST_F(WeightStore, OutlastsTheTrialsOfAutomaticPrecision) {
  const OnnxWriter model = lookup_and_product(3).output("y");
  Engine engine(load(model), context(), Options().precision(Precision::automatic).sample({ids(3)}));
  EXPECT_TRUE(is_close(engine.run({ids(3)})[0], reference(model.load(), {ids(3)})[0], 1e-2));
}

TEST_F(WeightStore, FailsABuildThatMissesAPieceUntilThatIsBack) {
  const OnnxWriter model = lookup_and_product(any_size).output("y");
  Engine engine(load(model), context());
  const auto pieces = std::exchange(store->pieces, {});
  EXPECT_TRUE(fails_with(ErrorCode::context_lost, {"weights"}, [&] { engine.run({ids(3)}); }));
  store->pieces = pieces;
  EXPECT_TRUE(is_close(engine.run({ids(3)})[0], reference(model.load(), {ids(3)})[0], 1e-4));
}

TEST(Recipes, TellApartTheShapesOfOneTensor) {
  const Tensor shared = random_tensor({48});
  Network network;
  std::vector<Tensor> inputs;
  for (const Shape& shape : {Shape{1, 8, 2, 3}, Shape{1, 8, 3, 2}, Shape{2, 4, 2, 3}, Shape{1, 4, 4, 3}}) {
    const Value x = network.input("x" + to_string(shape), shape);
    network.output("y" + to_string(shape), x * network.constant(shared.reshaped(shape)));
    inputs.push_back(random_tensor(shape));
  }
  expect_matches_reference(network, inputs);
}

}  // namespace
}  // namespace texelnet::test
