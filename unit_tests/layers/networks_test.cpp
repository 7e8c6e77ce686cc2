#include <cstdlib>

#include "networks/stylenet.hpp"
#include "support/support.hpp"

namespace texelnet::test {
namespace {

// Without this, a run of the tests on desktop OpenGL could quietly use OpenGL ES.
TEST(TestContext, HasTheApiThatWasAskedFor) {
  const char* kind = std::getenv("TEXELNET_TEST_CONTEXT");
  const std::string api = kind == nullptr ? "\"api\"" : kind == std::string("gles") ? "\"gles\"" : "\"desktop\"";
  EXPECT_NE(context().report().find(api), std::string::npos) << context().report();
}

TEST(Networks, StyleNetMatchesReference) {
  const Weights weights = load_safetensors(TEXELNET_SOURCE_DIR "/data/styles/stylenet3.safetensors");
  // Errors add up over ten convolutions.
  expect_matches_reference(networks::stylenet(weights, 18, 23), {random_tensor({1, 3, 18, 23}, 0, 1)}, Options(),
                           {.fp32 = 1e-4, .fp16 = 2e-2});
}

}  // namespace
}  // namespace texelnet::test
