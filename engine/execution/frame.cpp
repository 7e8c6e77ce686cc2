#include "execution/frame.hpp"

#include <algorithm>
#include <map>

#include "graph/evaluate.hpp"

namespace texelnet::execution {

void Frame::restart(std::size_t input_count) {
  phase = Phase::queued;
  inputs.assign(input_count, {});
  pictures.resize(input_count);
  checks.clear();
  error.reset();
  last_build_.reset();
  wanted_.clear();
  needs_tail_ = false;
  fence_.reset();
}

void Frame::keep_pixels() {
  pixels_.resize(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].picture != nullptr) pictures[i].source.move_planes(pixels_[i]);
  }
}

bool Frame::is_polled() const {
  return std::any_of(targets.begin(), targets.end(),
                     [](const player::TargetData& target) { return target.kind == player::TargetData::Kind::tensor; });
}

void Frame::start_reading(const Run& run, bool is_awaited) {
  const graph::Division& division = run.last_build()->division;
  bool reads_gpu = checks.size() != 0;
  const auto want = [&](int id) {
    if (std::any_of(wanted_.begin(), wanted_.end(), [&](const Wanted& known) { return known.id == id; })) return;
    const player::Datum& value = run.value(id);
    wanted_.push_back(is_awaited ? Wanted{id, value} : Wanted{id, {}, player::Readback(value, workshop_.buffers)});
    reads_gpu = reads_gpu || value.held;
  };
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (wants(i) && run.output(i)) want(division.outputs[i]);
    needs_tail_ = needs_tail_ || (wants(i) && !run.output(i));
  }
  if (needs_tail_) std::for_each(division.host.reads.begin(), division.host.reads.end(), want);
  if (is_polled()) last_build_ = run.last_build();
  if (reads_gpu && !is_awaited) fence_.emplace(workshop_.device());
}

std::vector<Tensor> Frame::collect() const {
  const graph::Division& division = last_build_->division;
  std::map<int, Tensor> values;
  for (const Wanted& wanted : wanted_) values[wanted.id] = wanted.get();
  if (needs_tail_) {
    std::vector<Tensor> read;
    for (const int id : division.host.reads) read.push_back(values[id]);
    const std::vector<Tensor> results = evaluate_outputs(division.host.graph, read);
    for (std::size_t i = 0; i < results.size(); ++i) values[division.host.results[i]] = results[i];
  }
  std::vector<Tensor> outputs(targets.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (wants(i)) outputs[i] = values[division.outputs[i]];
  }
  return outputs;
}

}  // namespace texelnet::execution
