// libFuzzer's way in. TEXELNET_FUZZ picks the parser.

#include "core/system/process.hpp"
#include "parsers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, std::size_t size) {
  static const std::string parser = texelnet::environment("TEXELNET_FUZZ");
  texelnet::test::parse(parser, {data, size});
  return 0;
}
