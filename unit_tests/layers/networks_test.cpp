#include "networks/stylenet.hpp"
#include "support/support.hpp"

namespace texelnet::test {
namespace {

using namespace std::string_literals;

TEST(Networks, BothStylesMatchReference) {
  for (const char* name : {"stylenet3", "stylenet9"}) {
    const Weights weights = load_safetensors(TEXELNET_SOURCE_DIR "/data/styles/"s + name + ".safetensors");
    // Errors add up over as many as 16 convolutions.
    expect_matches_reference(networks::stylenet(weights, 18, 23), {random_tensor({1, 3, 18, 23}, 0, 1)}, Options(),
                             {.fp32 = 1e-4, .fp16 = 2e-2});
  }
}

}  // namespace
}  // namespace texelnet::test
