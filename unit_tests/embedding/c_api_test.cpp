#include <cstring>
#include <thread>

#include "picture/picture.hpp"
#include "support/support.hpp"
#include "texelnet/texelnet.h"

extern "C" texelnet_status style_in_c(const char* model, const uint8_t* rgb, int width, int height, float* planes);

namespace texelnet::test {
namespace {

testing::AssertionResult gives(texelnet_status actual, texelnet_status expected, const std::string& word) {
  const std::string message = texelnet_last_error();
  if (actual == expected && message.find(word) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << actual << ": " << message;
}

// An engine that doubles six int32 numbers. It outlives the handles that it was built from.
class CEngine : public testing::Test {
 protected:
  CEngine() {
    Network doubling;
    const Value in = doubling.input("in", {any_size, 3}, DataType::int32);
    doubling.output("twice", in + in);
    texelnet_network* network = to_handle(std::move(doubling));
    texelnet_context* headless = nullptr;
    texelnet_options* options = nullptr;
    const int64_t* open_shape = nullptr;
    EXPECT_EQ(texelnet_network_input(network, 0, nullptr, nullptr, &open_shape, nullptr), TEXELNET_OK);
    EXPECT_EQ(open_shape[0], -1);
    texelnet_context_headless(TEXELNET_API_ANY, &headless);
    texelnet_options_create(&options);
    texelnet_options_shape(options, "in", shape.data(), 2);
    texelnet_options_frames_in_flight(options, 1);
    EXPECT_EQ(texelnet_engine_create(network, headless, options, &engine), TEXELNET_OK) << texelnet_last_error();
    texelnet_context_destroy(headless);
    texelnet_network_destroy(network);
    texelnet_options_destroy(options);
    texelnet_tensor_create(TEXELNET_INT16, shape.data(), 2, numbers.data(), sizeof numbers, &input);
  }

  ~CEngine() override {
    texelnet_tensor_destroy(input);
    texelnet_tensor_destroy(output);
    texelnet_engine_destroy(engine);
  }

  void expect_doubled() const {
    ASSERT_EQ(texelnet_tensor_type(output), TEXELNET_INT32);
    ASSERT_EQ(texelnet_tensor_byte_size(output), 24);
    const int64_t* sizes = texelnet_tensor_shape(output);
    EXPECT_EQ(Shape(sizes, sizes + texelnet_tensor_rank(output)), shape);
    for (int i = 0; i < 6; ++i)
      EXPECT_EQ(static_cast<const int32_t*>(texelnet_tensor_data(output))[i], 2 * numbers.at(i));
  }

  const Shape shape{2, 3};
  const std::array<int16_t, 6> numbers{1, -2, 3, 4, 5, 30001};
  texelnet_engine* engine = nullptr;
  texelnet_tensor* input = nullptr;
  texelnet_tensor* output = nullptr;
};

TEST(COptions, AreSetAndReadByName) {
  texelnet_options* options = nullptr;
  texelnet_options_create(&options);
  const char* value = nullptr;
  texelnet_options_get(options, "sizes_kept", &value);
  EXPECT_STREQ(value, "4");
  EXPECT_EQ(texelnet_options_set(options, "precision", "fp16"), TEXELNET_OK);
  texelnet_options_get(options, "precision", &value);
  EXPECT_STREQ(value, "fp16");
  EXPECT_TRUE(gives(texelnet_options_set(options, "presision", "fp16"), TEXELNET_ERROR_INVALID_ARGUMENT, "precision"));
  EXPECT_TRUE(gives(texelnet_options_set(options, "threads", "2x"), TEXELNET_ERROR_INVALID_ARGUMENT, "whole number"));
  texelnet_options_destroy(options);
}

TEST(CState, GrowsAndIsReadSetAndCut) {
  Network appending;
  const Value past = appending.input("past", {any_size});
  appending.output("present", past.then(Concat(0), {appending.input("x", {any_size})}));
  texelnet_network* network = to_handle(std::move(appending));
  texelnet_options* options = nullptr;
  texelnet_options_create(&options);
  texelnet_options_state(options, "present", "past", nullptr);
  const int64_t room = 64;
  const int64_t size = 3;
  EXPECT_EQ(texelnet_options_reserve(options, "past", &room, 1), TEXELNET_OK);
  texelnet_context* headless = nullptr;
  texelnet_context_headless(TEXELNET_API_ANY, &headless);
  texelnet_engine* engine = nullptr;
  ASSERT_EQ(texelnet_engine_create(network, headless, options, &engine), TEXELNET_OK) << texelnet_last_error();

  const std::array<float, 3> numbers{1, 2, 3};
  texelnet_tensor* three = nullptr;
  texelnet_tensor* present = nullptr;
  texelnet_tensor* state = nullptr;
  texelnet_tensor_create(TEXELNET_FLOAT32, &size, 1, numbers.data(), sizeof numbers, &three);
  EXPECT_EQ(texelnet_engine_write_state(engine, "past", three), TEXELNET_OK);
  EXPECT_EQ(texelnet_engine_run(engine, &three, 1, &present, 1), TEXELNET_OK);
  EXPECT_EQ(texelnet_engine_truncate_state(engine, 4), TEXELNET_OK);
  ASSERT_EQ(texelnet_engine_read_state(engine, "past", &state), TEXELNET_OK);
  const auto* kept = static_cast<const float*>(texelnet_tensor_data(state));
  EXPECT_EQ(std::vector(kept, kept + texelnet_tensor_shape(state)[0]), std::vector<float>({1, 2, 3, 1}));
  EXPECT_TRUE(gives(texelnet_engine_write_state(engine, "x", three), TEXELNET_ERROR_INVALID_ARGUMENT, "past"));

  for (texelnet_tensor* tensor : {three, present, state}) texelnet_tensor_destroy(tensor);
  texelnet_engine_destroy(engine);
  texelnet_context_destroy(headless);
  texelnet_options_destroy(options);
  texelnet_network_destroy(network);
}

TEST(CPrecision, IsFoundFromASampleAndAppliedAgain) {
  Network squaring;
  const Value in = squaring.input("in", {1});
  squaring.output("square", in.then(Mul().named("loud"), {in}));
  texelnet_network* network = to_handle(std::move(squaring));
  const float number = 1000;
  const int64_t size = 1;
  texelnet_tensor* sample = nullptr;
  texelnet_tensor_create(TEXELNET_FLOAT32, &size, 1, &number, sizeof number, &sample);
  texelnet_options* options = nullptr;
  texelnet_options_create(&options);
  texelnet_options_precision(options, TEXELNET_PRECISION_AUTO);
  texelnet_engine* engine = nullptr;
  EXPECT_TRUE(
      gives(texelnet_engine_create(network, nullptr, options, &engine), TEXELNET_ERROR_INVALID_ARGUMENT, "sample"));

  texelnet_options_sample(options, &sample, 1);
  texelnet_tensor_destroy(sample);
  ASSERT_EQ(texelnet_engine_create(network, nullptr, options, &engine), TEXELNET_OK) << texelnet_last_error();
  const char* choice = nullptr;
  texelnet_engine_precision_choice(engine, &choice);
  EXPECT_STREQ(choice, R"({"version":1,"tensors":["loud"],"weights":[]})");
  EXPECT_EQ(texelnet_options_precision_choice(options, choice), TEXELNET_OK);
  EXPECT_TRUE(gives(texelnet_options_precision_choice(options, "[]"), TEXELNET_ERROR_INVALID_FILE, "object"));
  texelnet_engine_destroy(engine);
  texelnet_options_destroy(options);
  texelnet_network_destroy(network);
}

TEST_F(CEngine, DescribesItself) {
  const char* name = nullptr;
  int32_t type = 0;
  const int64_t* sizes = nullptr;
  size_t rank = 0;
  EXPECT_EQ(texelnet_engine_input_count(engine), 1);
  EXPECT_EQ(texelnet_engine_output_count(engine), 1);
  ASSERT_EQ(texelnet_engine_output(engine, 0, &name, &type, &sizes, &rank), TEXELNET_OK);
  EXPECT_STREQ(name, "twice");
  EXPECT_EQ(type, TEXELNET_INT32);
  EXPECT_EQ(Shape(sizes, sizes + rank), shape);
  const char* report = nullptr;
  ASSERT_EQ(texelnet_engine_report(engine, &report), TEXELNET_OK);
  EXPECT_NE(std::strstr(report, "\"version\""), nullptr);
}

TEST_F(CEngine, VerifiesAndProfiles) {
  const char* text = "unset";
  ASSERT_EQ(texelnet_engine_verify(engine, &input, 1, &text), TEXELNET_OK) << texelnet_last_error();
  EXPECT_EQ(text, nullptr);
  ASSERT_EQ(texelnet_engine_profile(engine, &input, 1, &text), TEXELNET_OK) << texelnet_last_error();
  EXPECT_NE(std::strstr(text, "\"ms\""), nullptr);
  EXPECT_TRUE(gives(texelnet_engine_verify(engine, &input, 0, &text), TEXELNET_ERROR_INVALID_ARGUMENT, "input"));
  EXPECT_TRUE(gives(texelnet_engine_profile(engine, &input, 1, nullptr), TEXELNET_ERROR_INVALID_ARGUMENT, "profile"));
}

TEST(CVerify, NamesTheLayerThatOverflows) {
  Network squaring;
  const Value in = squaring.input("in", {1});
  squaring.output("square", in.then(Mul().named("loud"), {in}));
  texelnet_network* network = to_handle(std::move(squaring));
  const float number = 1000;
  const int64_t size = 1;
  texelnet_tensor* input = nullptr;
  texelnet_tensor_create(TEXELNET_FLOAT32, &size, 1, &number, sizeof number, &input);
  texelnet_engine* engine = nullptr;
  texelnet_options* options = nullptr;
  texelnet_options_create(&options);
  texelnet_options_precision(options, TEXELNET_PRECISION_FP16);
  ASSERT_EQ(texelnet_engine_create(network, nullptr, options, &engine), TEXELNET_OK) << texelnet_last_error();
  texelnet_options_destroy(options);
  const char* problem = nullptr;
  EXPECT_EQ(texelnet_engine_verify(engine, &input, 1, &problem), TEXELNET_OK);
  EXPECT_TRUE(problem != nullptr && std::strstr(problem, "loud") != nullptr);
  texelnet_engine_destroy(engine);
  texelnet_tensor_destroy(input);
  texelnet_network_destroy(network);
}

TEST_F(CEngine, RunsTensors) {
  ASSERT_EQ(texelnet_engine_run(engine, &input, 1, &output, 1), TEXELNET_OK) << texelnet_last_error();
  expect_doubled();
}

TEST_F(CEngine, SubmitsAndPolls) {
  texelnet_source* source = nullptr;
  texelnet_source_create(&source);
  texelnet_source_tensor(source, input);
  for (const int expected : {1, 0}) {
    int accepted = -1;
    EXPECT_EQ(texelnet_engine_submit(engine, &source, 1, nullptr, 0, &accepted), TEXELNET_OK);
    EXPECT_EQ(accepted, expected);
  }
  texelnet_source_destroy(source);
  for (int done = 0; done == 0;) ASSERT_EQ(texelnet_engine_poll(engine, &output, 1, &done), TEXELNET_OK);
  expect_doubled();
}

TEST_F(CEngine, RefusesBadArgumentsWithTheCause) {
  constexpr texelnet_status wrong = TEXELNET_ERROR_INVALID_ARGUMENT;
  texelnet_tensor* made = input;
  EXPECT_TRUE(gives(texelnet_engine_run(nullptr, &input, 1, &made, 1), wrong, "the engine is NULL"));
  EXPECT_EQ(made, nullptr);
  EXPECT_TRUE(gives(texelnet_engine_run(engine, &input, 1, nullptr, 0), wrong, "room for 1"));
  EXPECT_TRUE(gives(texelnet_engine_run(engine, nullptr, 0, &made, 1), wrong, "1 input"));
  EXPECT_TRUE(gives(texelnet_engine_wait(engine, &made, 1), wrong, "no frame"));
  EXPECT_TRUE(gives(texelnet_engine_input(engine, 1, nullptr, nullptr, nullptr, nullptr), wrong, "index 1"));
  EXPECT_TRUE(
      gives(texelnet_tensor_create(TEXELNET_FLOAT32, shape.data(), 2, numbers.data(), 12, &made), wrong, "24 bytes"));
  EXPECT_NE(texelnet_tensor_create(8, shape.data(), 2, numbers.data(), 12, &made), TEXELNET_OK);
  texelnet_context* none = nullptr;
  EXPECT_TRUE(gives(texelnet_context_headless(7, &none), wrong, "cannot be 7"));
  EXPECT_TRUE(gives(texelnet_source_rotate(nullptr, 90), wrong, "the source is NULL"));
}

TEST(CApi, StylesAPictureFromC) {
  const char* model = TEXELNET_SOURCE_DIR "/data/styles/stylenet3.onnx";
  const picture::Picture photo = picture::resize(picture::load(TEXELNET_SOURCE_DIR "/data/photos/cat.jpg"), 32, 24);
  std::vector<float> planes(3 * 24 * 32);
  ASSERT_EQ(style_in_c(model, photo.rgb.data(), 32, 24, planes.data()), TEXELNET_OK) << texelnet_last_error();
  Engine engine(load_onnx(model), context(), fp16_options().shape("image", {1, 3, 24, 32}));
  const Tensor expected = engine.run({Tensor({1, 3, 24, 32}, picture::to_planes(photo))})[0];
  EXPECT_TRUE(is_close(Tensor({1, 3, 24, 32}, planes), expected, 0));
}

TEST(CApi, KeepsAMessageForEachThread) {
  texelnet_network* network = nullptr;
  EXPECT_TRUE(gives(texelnet_network_load("missing.onnx", &network), TEXELNET_ERROR_IO, "missing.onnx"));
  std::thread([&] {
    EXPECT_STREQ(texelnet_last_error(), "");
    EXPECT_EQ(texelnet_network_load_bytes("not a model", 11, &network), TEXELNET_ERROR_INVALID_FILE);
  }).join();
  EXPECT_NE(std::strstr(texelnet_last_error(), "missing.onnx"), nullptr);
}

TEST(CApi, LetsNoForeignExceptionThrough) {
  texelnet_context* none = nullptr;
  const auto throwing = +[](const char*, void*) -> void* { throw std::logic_error("from the host"); };
  EXPECT_TRUE(gives(texelnet_context_current(throwing, nullptr, &none), TEXELNET_ERROR_INTERNAL, "from the host"));
}

}  // namespace
}  // namespace texelnet::test
