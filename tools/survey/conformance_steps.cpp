#include "survey/conformance_steps.hpp"

#include "conformance/suite.hpp"
#include "texelnet/layers.hpp"

namespace texelnet::survey {
namespace {

// The suite is walked in strides, so that a survey which is quick or runs out of time still tries all kinds of layer.
constexpr std::size_t case_stride = 12;

// The suite calls any error a wrong result. This throws if the cause is that the context can no longer draw.
void require_working(const Context& context) {
  Network network;
  network.output("y", network.input("x", {1}).then(Relu()));
  Engine(network, context, gl_options()).run({Tensor({1}, {1})});
}

void check_case(const conformance::Case& test, Precision precision, const std::string& name, const Turn& turn) {
  const conformance::Result result = conformance::check(test, {"gl", turn.context, gl_options(), precision});
  Json& tally = turn.report["conformance"];
  if (result.outcome == conformance::Outcome::wrong) {
    require_working(turn.context);
    throw WrongResult(result.reason);
  }
  if (result.outcome == conformance::Outcome::declined) {
    tally["declined"].push_back({{"step", name}, {"reason", result.reason}});
  } else {
    tally["passed"] = tally["passed"].get<int>() + 1;
  }
}

}  // namespace

Steps conformance_steps(Precision precision, bool quick) {
  const std::vector<conformance::Case> cases = conformance::whole_suite();
  const bool is_half = precision == Precision::fp16;
  Steps steps;
  for (std::size_t walk = 0; walk < (quick ? 1 : case_stride); ++walk) {
    // The two precisions start on different cases.
    for (std::size_t i = (walk + (is_half ? 0 : case_stride / 2)) % case_stride; i < cases.size(); i += case_stride) {
      const std::string name = cases[i].name + (is_half ? " in fp16" : " in fp32");
      steps.push_back({name, [=, test = cases[i]](const Turn& turn) { check_case(test, precision, name, turn); }});
    }
  }
  return steps;
}

}  // namespace texelnet::survey
