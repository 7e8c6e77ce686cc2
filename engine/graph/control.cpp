#include "graph/control.hpp"

#include "core/data_type.hpp"
#include "core/elements.hpp"
#include "core/text.hpp"
#include "graph/evaluate.hpp"
#include "graph/feedback.hpp"
#include "graph/resolve.hpp"

namespace texelnet::graph {

void require_turns_within_limit(Index turns) {
  require_support(turns < max_loop_turns, "it has not ended within the limit of ", max_loop_turns, " turns in a frame");
}

bool is_true(const Operand& condition) {
  require(element_count(condition.sizes) == 1, "its condition must have one element");
  return condition.value ? integers_of(condition.value.cast(DataType::boolean))[0] != 0 : condition.numbers[0] != 0;
}

Index most_turns(const Tensor& count) {
  require(count.size() == 1, "its count of turns must have one element");
  return count.cast(DataType::int64).integers()[0];
}

std::vector<Operand> Branch::infer(const Call& call) const { return {*call.inputs[is_true(*call.inputs[0]) ? 1 : 2]}; }

std::vector<Tensor> Branch::reference(const Call& call, const std::vector<Operand>& /*outputs*/) const {
  return {infer(call)[0].value};
}

Loop::Loop(Graph body) : body_(std::move(body)) {
  for (Port& port : body_.inputs) port.is_inner = port.has_any_shape = true;
  for (Port& port : body_.outputs) port.is_inner = port.goes_on = true;
  for (int position = 1; position < std::ssize(body_.outputs); ++position)
    feed(body_, position, body_.inputs[position]);
  problems_ = find_problems(body_);
}

Signature Loop::signature() const {
  return {.min_inputs = first_carried,
          .max_inputs = Signature::many,
          .constant_inputs = {0, 1},
          .max_outputs = Signature::many,
          .is_heavy = true};
}

void Loop::check(const Attributes& /*attributes*/) const {
  require_support(problems_.empty(), "in its body, ", join_lines(problems_, "; "));
}

std::vector<Operand> Loop::infer(const Call& /*call*/) const {
  fail(ErrorCode::unsupported, "its sizes are known only once it has run");
}

std::vector<Tensor> Loop::reference(const Call& call, const std::vector<Operand>& /*outputs*/) const {
  std::vector<Tensor> values;  // The body's inputs. The turn's number takes the place of the condition.
  for (int i = 1; i < call.count(); ++i) values.push_back(call.value(i));
  for (Index turn = 0; turn < most_turns(call.value(0)) && is_true(operand_of(values[0])); ++turn) {
    require_turns_within_limit(turn);
    values[0] = Tensor::from_integers({}, {turn});
    const std::vector<Tensor> next = evaluate_outputs(body_, values);
    std::copy(next.begin(), next.end(), values.begin());
  }
  return {values.begin() + 1, values.begin() + 1 + static_cast<Index>(carried())};
}

}  // namespace texelnet::graph
