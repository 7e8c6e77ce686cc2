// The conformance suite as C functions, for angle.test.js.

#include <emscripten.h>
#include <emscripten/html5.h>

#include <string>
#include <vector>

#include "conformance/suite.hpp"

namespace {

namespace tn = texelnet;

const std::vector<tn::conformance::Case>& suite() {
  static const std::vector<tn::conformance::Case> cases = tn::conformance::whole_suite();
  return cases;
}

tn::Context open_context() {
  EmscriptenWebGLContextAttributes attributes;
  emscripten_webgl_init_context_attributes(&attributes);
  attributes.majorVersion = 2;
  emscripten_webgl_make_context_current(emscripten_webgl_create_context("canvas", &attributes));
  return tn::Context::current();
}

}  // namespace

extern "C" {

EMSCRIPTEN_KEEPALIVE int case_count() { return static_cast<int>(suite().size()); }

// Returns what is wrong with that case under a renderer's plan, or an empty text.
EMSCRIPTEN_KEEPALIVE const char* check_case(int index, const char* renderer, bool in_fp16) {
  static const tn::Context context = open_context();
  static std::string fault;
  const tn::conformance::Case& test = suite().at(index);
  const tn::conformance::Result result =
      tn::conformance::check(test, {"gl", context, tn::Options().hint("device.renderer", renderer),
                                    in_fp16 ? tn::Precision::fp16 : tn::Precision::fp32});
  fault = result.outcome == tn::conformance::Outcome::passed ? "" : test.name + ": " + result.reason;
  return fault.c_str();
}

}  // extern "C"
