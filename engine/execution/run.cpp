#include "execution/run.hpp"

#include <algorithm>
#include <utility>

#include "execution/loop_run.hpp"
#include "graph/evaluate.hpp"

namespace texelnet::execution {
namespace {

using graph::Whereabouts;
using player::Datum;

// A state is on the host only at first, which is not worth a plan of its own.
Whereabouts whereabouts_of(const Datum& datum, const graph::Port& port) {
  if (datum.picture != nullptr) return Whereabouts::fleeting;
  const bool stays_on_host = datum.tensor && (!port.is_fed() || port.decides);
  return stays_on_host ? Whereabouts::host : Whereabouts::device;
}

}  // namespace

Run::Run(Course& course, Owner* owner) : course_(course), owner_(owner) {}
Run::~Run() = default;

void Run::start(Stage& stage) {
  clear();
  stage_ = &stage;
  step_ = Step::choose;
  has_told_owner_ = false;
  values_.resize(std::max(values_.size(), stage.graph().values.size()));
}

void Run::clear() {
  for (Datum& value : values_) {
    if (value) value = {};
  }
  if (loop_) loop_->clear();
}

bool Run::advance() {
  for (;;) {
    if (step_ == Step::choose) choose_build();
    if (step_ == Step::draw && !draw_head()) return false;
    if (step_ == Step::host && !run_host_step()) return false;
    if (step_ == Step::loop && !run_loop()) return false;
    if (!build_->rest) break;
    keep_only_inputs_of(*build_->rest);
    stage_ = build_->rest.get();
    step_ = Step::choose;
  }
  tell_owner();
  return true;
}

void Run::choose_build() {
  const graph::Graph& graph = stage_->graph();
  given_.clear();
  for (const graph::Port& port : graph.inputs) {
    const Datum& input = values_[port.value];
    given_.push_back({&input.shape(), port.has_any_shape ? input.type() : graph.values[port.value].type,
                      whereabouts_of(input, port),
                      input.tensor && (!input.held || port.decides) ? &input.tensor : nullptr,
                      input.held && !port.is_inner ? input.own_output : -1});
  }
  build_ = stage_->build_for(given_);
  course_.note(*stage_, build_);
  step_ = Step::draw;
}

bool Run::draw_head() {
  const graph::Division& division = build_->division;
  const std::optional<Head>& head = build_->head;
  if (head && (course_.waits || course_.workshop.settings.wait_for_build)) head->finish_building();
  if (!build_->ready()) return false;
  if (head && course_.observer) course_.observer(*stage_, build_, values_);

  if (head) head->load(values_, *course_.checks);
  for (std::size_t i = 0; i < stage_->graph().inputs.size(); ++i) {
    if (!build_->outlasts_head(i)) input(i) = {};
  }
  for (std::size_t i = 0; i < division.known.size(); ++i) values_[division.known[i].value] = {build_->known()[i]};

  const bool is_last = !division.rest && !division.loop && (division.host.graph.nodes.empty() || leaves_tail());
  if (is_last) tell_owner();
  if (head) head->draw(values_, *course_.checks);
  course_.has_drawn = course_.has_drawn || head;

  // Each plan keeps only its own jobs short.
  if (head && head->drawn() != nullptr && (!is_last || owner_ == nullptr)) course_.workshop.device().flush();
  step_ = is_last ? Step::next : Step::host;
  return true;
}

bool Run::leaves_tail() const {
  const graph::Division& division = build_->division;
  if (!division.host.is_tail || owner_ == nullptr) return false;
  for (std::size_t i = 0; i < division.outputs.size(); ++i) {
    if (division.gives_from_tail(i) && !owner_->may_leave_to_tail(i)) return false;
  }
  return true;
}

bool Run::run_host_step() {
  const graph::HostStep& host = build_->division.host;
  build_->stops_at_tail = host.is_tail;
  if (!host.reads.empty() && !course_.fetch(values_, host.reads)) return false;
  if (!host.results.empty()) {
    std::vector<Tensor> inputs;
    for (std::size_t i = 0; i < host.graph.inputs.size(); ++i) inputs.push_back(values_[host.reads[i]].tensor);
    const std::vector<Tensor> results = evaluate_outputs(host.graph, inputs);
    for (std::size_t i = 0; i < results.size(); ++i) values_[host.results[i]] = {results[i]};
  }
  step_ = build_->division.loop ? Step::loop : Step::next;
  return true;
}

bool Run::run_loop() {
  if (!loop_) loop_ = std::make_unique<LoopRun>(course_);
  if (!loop_->advance(*build_, values_)) return false;
  step_ = Step::next;
  return true;
}

void Run::keep_only_inputs_of(const Stage& next) {
  const std::vector<graph::Port>& inputs = next.graph().inputs;
  for (int id = 0; id < std::ssize(values_); ++id) {
    const auto is_it = [&](const graph::Port& port) { return port.value == id; };
    if (values_[id] && std::none_of(inputs.begin(), inputs.end(), is_it)) values_[id] = {};
  }
}

void Run::tell_owner() {
  if (owner_ != nullptr && !std::exchange(has_told_owner_, true)) owner_->before_last_draws(*this);
}

}  // namespace texelnet::execution
