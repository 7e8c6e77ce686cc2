#include <gtest/gtest.h>

#include <filesystem>

#include "core/system/files.hpp"
#include "parsers.hpp"

namespace texelnet::test {
namespace {

// Each file's extension names its parser, and the rest of its name says what it holds.
TEST(Fuzz, InputsThatOnceFoundAFaultGetAnAnswer) {
  int count = 0;
  for (const auto& file : std::filesystem::directory_iterator(TEXELNET_SOURCE_DIR "/unit_tests/fuzz/regressions")) {
    EXPECT_NO_THROW(parse(file.path().extension().string().substr(1), read_file(file.path()))) << file.path();
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace texelnet::test
