// How the error of a frame that fails on the GPU reaches a caller who does not wait for it.

#include "embedding/host.hpp"

namespace texelnet::test {
namespace {

Tensor index_of(std::int64_t number) { return Tensor::from_integers({1}, {number}); }

Source source_of(std::int64_t number) { return Source().tensor(index_of(number)); }

// It looks up x + 1 among the numbers 0 to 9, and adds that to a total.
Network totalling() {
  Network network;
  const Value index = network.input("x", {1}, DataType::int64).then(Add().operand(1, index_of(1)));
  network.output("total", index.then(Gather(0).operand(0, ramp({10})).named("table")) + network.input("before", {1}));
  return network;
}

Network looking_up() {
  Network network;
  const Value index = network.input("x", {1}, DataType::int64);
  network.output("y", index.then(totalling(), {network.constant(filled({1}, 0))}));
  return network;
}

testing::AssertionResult names_the_table(const std::function<void()>& action) {
  return fails_with(ErrorCode::invalid_argument, {"\"table\"", "axis of 10"}, action);
}

class FailedFrames : public testing::Test {
 protected:
  Host host;
  Context adopted = Context::current();
  const Target nowhere = Target().discard();
};

TEST_F(FailedFrames, ThrowFromTheirOwnWaitAndLeaveTheOthersAlone) {
  Engine engine(looking_up(), adopted, Options().frames_in_flight(3));
  for (const std::int64_t x : {1, 50, 3}) ASSERT_TRUE(engine.submit(source_of(x)));
  EXPECT_EQ(engine.wait()[0].floats()[0], 2);
  EXPECT_TRUE(names_the_table([&] { engine.wait(); }));
  EXPECT_EQ(engine.wait()[0].floats()[0], 4);
}

TEST_F(FailedFrames, ThatGiveNoTensorThrowOnceFromALaterCall) {
  Engine engine(looking_up(), adopted);
  const std::vector<std::function<void()>> calls{[&] { engine.submit(source_of(1), nowhere); }, [&] { engine.poll(); },
                                                 [&] { engine.wait(); }, [&] { engine.run({index_of(1)}); }};
  for (const std::function<void()>& call : calls) {
    ASSERT_TRUE(engine.submit(source_of(50), nowhere));
    glFinish();
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"earlier frame", "\"table\""}, call));
    EXPECT_EQ(engine.run({index_of(6)})[0].floats()[0], 7);
  }
}

TEST_F(FailedFrames, SpoilTheStateUntilItIsReset) {
  Engine engine(totalling(), adopted, Options().state("total", "before"));
  ASSERT_TRUE(engine.submit(source_of(50)));
  // This one starts only if the engine has not yet heard of the failure.
  bool is_started = false;
  const bool is_refused =
      fails_with(ErrorCode::invalid_argument, {"reset"}, [&] { is_started = engine.submit(source_of(1)); });
  EXPECT_NE(is_started, is_refused);
  EXPECT_TRUE(names_the_table([&] { engine.wait(); }));
  if (is_started) {
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"reset"}, [&] { engine.wait(); }));
  }
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"reset"}, [&] { engine.run({index_of(1)}); }));

  engine.reset_state();
  EXPECT_EQ(engine.run({index_of(1)})[0].floats()[0], 2);
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"\"x\""}, [&] { engine.run({index_of(1 << 30)}); }));
  EXPECT_EQ(engine.run({index_of(1)})[0].floats()[0], 4) << "what the host refuses never reaches the state";
}

TEST_F(FailedFrames, IncludeACounterThatPassesTheLimit) {
  Network network;
  network.output("next", network.input("count", {1}, DataType::int64) + network.input("x", {1}, DataType::int64));
  Engine engine(network, adopted, Options().state("next", "count", index_of((1 << 24) - 1)));
  ASSERT_TRUE(engine.submit(source_of(1), nowhere));
  ASSERT_TRUE(engine.submit(source_of(1), nowhere));
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"16777216"}, [&] { engine.wait(); }));
}

TEST_F(FailedFrames, IncludeThoseWhoseIndicesComeFromAnotherEngine) {
  Engine first(network_of(Add().operand(1, index_of(1)), {index_of(0)}), adopted);
  Engine second(network_of(Gather(0).operand(0, ramp({10})).named("table"), {index_of(0)}), adopted);
  const auto chained = [&](std::int64_t x) {
    first.submit(source_of(x), nowhere);
    second.submit(Source().output(first, first.outputs()[0].name));
    return second.wait()[0].floats()[0];
  };
  EXPECT_EQ(chained(8), 9);
  EXPECT_TRUE(names_the_table([&] { chained(9); }));
}

#ifdef TEXELNET_THREADS
TEST_F(FailedFrames, OfAWorkerThrowForThatFrame) {
  Worker worker(looking_up(), adopted);
  worker.submit({source_of(50)}, {nowhere});
  worker.submit({source_of(2)});
  EXPECT_TRUE(names_the_table([&] { worker.wait(); }));
  EXPECT_EQ(worker.wait().outputs()[0].floats()[0], 3);
}
#endif

}  // namespace
}  // namespace texelnet::test
