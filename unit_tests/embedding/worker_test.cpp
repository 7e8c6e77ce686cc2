#include <atomic>
#include <future>
#include <set>
#include <thread>

#include "embedding/host.hpp"

namespace texelnet::test {
namespace {

#ifdef TEXELNET_THREADS

TEST(Workers, TradeTexturesWithTheHost) {
  for (const Api api : {Api::gles, Api::desktop}) {
    const Host host(api);
    Worker worker(passing({1, 3, 6, 10}), Context::current());
    const std::array from{texture_of(random_image(10, 6)), texture_of(random_image(10, 6))};
    const std::array to{texture_of(random_image(10, 6)), texture_of(random_image(10, 6))};
    for (unsigned frame = 1; frame <= 20; ++frame) {
      glBindTexture(GL_TEXTURE_2D, from.at(frame % 2));
      glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 10, 6, GL_RGBA, GL_UNSIGNED_BYTE, random_image(10, 6, frame).rgba.data());
      ASSERT_EQ(
          worker.submit({Source().texture(from.at(frame % 2), 10, 6)}, {Target().texture(to.at(frame % 2), 10, 6)}),
          frame);
      if (frame == 1) continue;
      const Worker::Result result = worker.wait();
      ASSERT_EQ(result.frame(), frame - 1);
      EXPECT_FALSE(result.dropped());
      EXPECT_EQ(read_texture(to.at(result.frame() % 2), 10, 6).rgba, random_image(10, 6, frame - 1).rgba);
    }
    EXPECT_TRUE(worker.ready());
    EXPECT_EQ(eglGetCurrentContext(), host.context);
  }
}

TEST(Workers, BuildElsewhereAndLetTheNewestFrameReplaceAWaitingOne) {
  const Host host;
  std::promise<void> may_finish;
  const Options held = exact_options().progress([gate = may_finish.get_future().share()](double) { gate.wait(); });
  Worker worker(passing({1, 3, 6, 10}), Context::current(), held);
  const auto submit = [&](unsigned seed, Worker::Waiting waiting) {
    return worker.submit({Source().rgba(random_image(10, 6, seed).rgba.data(), 10, 6)}, {}, waiting);
  };
  EXPECT_FALSE(worker.ready());
  EXPECT_EQ(submit(1, Worker::Waiting::keep), 1);
  EXPECT_EQ(submit(2, Worker::Waiting::keep), 2);
  EXPECT_EQ(submit(3, Worker::Waiting::keep), 0);
  EXPECT_EQ(submit(3, Worker::Waiting::replace), 3);
  const Worker::Result replaced = worker.wait();
  EXPECT_TRUE(replaced.frame() == 2 && replaced.dropped());
  EXPECT_FALSE(worker.poll());
  may_finish.set_value();
  for (const unsigned frame : {1, 3}) {
    const Worker::Result result = worker.wait();
    EXPECT_EQ(result.frame(), frame);
    EXPECT_TRUE(is_within(result.outputs().at(0), random_image(10, 6, frame).planes(), 1e-5));
  }
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"no frame"}, [&] { worker.wait(); }));
}

// Calls `action` on four threads at once, with each one's number.
void on_four_threads(const std::function<void(int)>& action) {
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) threads.emplace_back(action, i);
  for (std::thread& thread : threads) thread.join();
}

TEST(Workers, TakeCallsFromAnyThread) {
  Worker worker(passing({4}), context(), Options().frames_in_flight(3));
  std::mutex mutex;
  std::map<std::uint64_t, float> given;
  std::map<std::uint64_t, float> returned;
  on_four_threads([&](int thread) {
    for (int i = 0; i < 25; ++i) {
      const auto value = static_cast<float>(100 * thread + i);
      std::uint64_t frame = 0;
      while ((frame = worker.submit({Source().tensor(filled({4}, value))})) == 0) std::this_thread::yield();
      const Worker::Result result = worker.wait();
      const std::lock_guard lock(mutex);
      given[frame] = value;
      returned[result.frame()] = result.outputs().at(0).floats()[0];
    }
  });
  EXPECT_EQ(given.size(), 100);
  EXPECT_EQ(returned, given);
}

TEST(Workers, AreNotNeededToShareAHeadlessEngine) {
  Engine engine(passing({4}), context(), Options().frames_in_flight(4));
  std::atomic<int> sum = 0;
  on_four_threads([&](int thread) {
    for (int i = 0; i < 25; ++i) {
      EXPECT_TRUE(engine.submit(Source().tensor(filled({4}, thread))));
      sum += static_cast<int>(engine.wait()[0].floats()[0]);
    }
  });
  EXPECT_EQ(sum, 25 * (0 + 1 + 2 + 3));
}

TEST(Workers, HandBackTheirErrors) {
  constexpr ErrorCode wrong = ErrorCode::invalid_argument;
  const Host host;
  Worker unbuildable(passing({2}), Context::current(), Options().shape("in", {3}));
  EXPECT_TRUE(fails_with(wrong, {"\"in\""}, [&] {
    while (!unbuildable.ready()) std::this_thread::yield();
  }));

  Worker worker(passing({4}), Context::current());
  const Source good = Source().tensor(ramp({4}));
  EXPECT_TRUE(
      fails_with(wrong, {"framebuffer"}, [&] { worker.submit({good}, {Target().framebuffer(0, 0, 0, 1, 1)}); }));
  std::thread([&] {
    EXPECT_TRUE(
        fails_with(ErrorCode::wrong_thread, {"not current"}, [&] { worker.submit({Source().texture(1, 1, 1)}); }));
  }).join();
  worker.submit({Source().tensor(ramp({5}))});
  worker.submit({good});
  EXPECT_TRUE(fails_with(wrong, {"shape 4"}, [&] { worker.wait(); }));
  EXPECT_TRUE(is_within(worker.wait().outputs().at(0), ramp({4}), 0));
}

#else

TEST(Workers, NeedThreads) {
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"USE_MULTITHREADING"}, [] { Worker(passing({4}), context()); }));
}

#endif

}  // namespace
}  // namespace texelnet::test
