#include "execution/states.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

#include "core/elements.hpp"
#include "execution/ports.hpp"
#include "graph/evaluate.hpp"
#include "graph/feedback.hpp"
#include "graph/resolve.hpp"

namespace texelnet::execution {
namespace {

using detail::TensorAccess;

std::optional<int> growing_axis(const graph::Port& port, std::size_t rank) {
  if (!port.grows_along || rank == 0) return std::nullopt;
  return static_cast<int>(floor_mod(*port.grows_along, static_cast<Index>(rank)));
}

Tensor first_along(const Tensor& whole, int axis, Index length) {
  Shape shape = whole.shape();
  shape[axis] = length;
  return TensorAccess::filled_by(whole.type(), shape, [&](std::span<std::byte> kept) {
    const std::span<const std::byte> all = TensorAccess::packed(whole);
    const auto runs = static_cast<std::size_t>(kept.empty() ? 0 : element_count(shape, 0, axis));
    for (std::size_t run = 0; run < runs; ++run) {
      std::memcpy(&kept[kept.size() / runs * run], &all[all.size() / runs * run], kept.size() / runs);
    }
  });
}

// What is appended to in place is cut back there too.
player::Datum truncated(const player::Datum& state, int axis, Index length) {
  if (!state.held || !state.held.port->form().keeps_pitch) return {first_along(on_host(state), axis, length)};
  Shape shape = state.shape();
  shape[axis] = length;
  return {.held = {std::make_shared<player::BoundPort>(state.held.port->port, shape), state.held.surface,
                   state.held.stamp}};
}

}  // namespace

States::States(const graph::Graph& graph, const Settings& settings)
    : graph_(graph), ports_(std::span(graph.inputs).subspan(given_inputs(graph).size())) {
  for (const graph::Port& port : ports_) initial_.push_back(initial_of(port, settings));
  size_by_what_is_appended(settings);
  reset();
}

Tensor States::initial_of(const graph::Port& port, const Settings& settings) const {
  const graph::Operand& declared = graph_.values[port.value];
  const auto given = settings.shapes.find(port.name);
  const Shape wanted = given != settings.shapes.end() ? given->second : declared.sizes.usual();
  const bool has_no_rank = port.has_any_rank && given == settings.shapes.end();
  if (const Tensor& initial = settings.states.at(port.name).initial) {
    const auto fits = [](Index size, Index own) { return size == any_size || size == own; };
    require(
        has_no_rank || std::equal(wanted.begin(), wanted.end(), initial.shape().begin(), initial.shape().end(), fits),
        "the state \"", port.name, "\" has shape ", wanted, ", but its initial value has ", initial.shape());
    return graph::fitted(initial, declared.type, port.name);
  }
  require(!has_no_rank, "the model does not say how many axes the state \"", port.name, "\" has, so give its shape");
  Shape shape = starting_shape(graph_, port, settings);
  const std::optional<int> axis = growing_axis(port, shape.size());
  if (axis && wanted[*axis] == any_size) shape[*axis] = 0;
  std::replace(shape.begin(), shape.end(), any_size, Index{1});
  return Tensor(shape, std::vector<float>(element_count(shape))).cast(declared.type);
}

// A cache may leave the size of its heads open too. A trial with one of everything shows that.
void States::size_by_what_is_appended(const Settings& settings) {
  const auto is_in_doubt = [&](std::size_t state) {
    const Shape declared = graph_.values[ports_[state].value].sizes.usual();
    return initial_[state].size() == 0 && growing_axis(ports_[state], declared.size()) &&
           std::count(declared.begin() + 1, declared.end(), any_size) > 1 &&
           settings.shapes.count(ports_[state].name) == 0;
  };
  std::optional<graph::Resolution> trial;
  for (std::size_t i = 0; i < ports_.size(); ++i) {
    if (!is_in_doubt(i)) continue;
    if (!trial) {
      graph::Graph sized = graph_;
      for (const graph::Port& port : given_inputs(graph_)) {
        Shape shape = starting_shape(graph_, port, settings);
        std::replace(shape.begin(), shape.end(), any_size, Index{1});
        sized.values[port.value].sizes = shape;
      }
      for (std::size_t k = 0; k < ports_.size(); ++k) {
        sized.values[ports_[k].value].sizes = initial_[k].shape();
      }
      trial.emplace(std::move(sized));
    }
    Shape shape = trial->graph.values[trial->graph.outputs[ports_[i].fed_by].value].sizes.usual();
    if (shape.size() != initial_[i].shape().size()) continue;
    shape[growing_axis(ports_[i], shape.size()).value_or(0)] = 0;
    initial_[i] = initial_[i].reshaped(shape);
  }
}

void States::spoil(std::uint64_t era) {
  if (!std::all_of(ports_.begin(), ports_.end(), std::mem_fn(&graph::Port::counts_frames))) spoiled_era_ = era;
}

void States::require_sound(std::uint64_t era) const {
  require(spoiled_era_ != era, "the state comes from a frame that failed: reset it");
}

void States::hand_to(Run& run) const {
  require_sound(era_);
  for (std::size_t i = 0; i < ports_.size(); ++i)
    run.input(graph_.inputs.size() - ports_.size() + i) = current_[i] ? current_[i] : player::Datum{initial_[i]};
}

void States::give_up_for(const Run& run) {
  for (const graph::Port& port : ports_) {
    const player::Datum& next = run.output(port.fed_by);
    require_feedable(graph_.outputs[port.fed_by].name, next.shape(), next.type(), graph_, port);
  }
  std::fill(current_.begin(), current_.end(), player::Datum());
}

void States::take_from(const Run& run) {
  for (std::size_t i = 0; i < ports_.size(); ++i) {
    player::Datum& state = current_[i] = run.output(ports_[i].fed_by);
    if (state.tensor) state.tensor = state.tensor.cast(graph_.values[ports_[i].value].type);
  }
}

void States::reset() {
  current_.clear();
  for (const Tensor& initial : initial_) current_.push_back({initial});
  ++era_;
}

Tensor States::read(const std::string& input) const {
  const std::size_t state = position_of(input, ports_, "state");
  require_sound(era_);
  return on_host(current_[state]).cast(graph_.values[ports_[state].value].type);
}

void States::write(const std::string& input, const Tensor& tensor) {
  const std::size_t state = position_of(input, ports_, "state");
  require_sound(era_);
  current_[state] = {conform_input(graph_, ports_[state], tensor)};
}

void States::truncate(Index length) {
  require_sound(era_);
  std::vector<player::Datum> shorter = current_;
  bool any_grows = false;
  for (std::size_t i = 0; i < ports_.size(); ++i) {
    const Shape& shape = current_[i].shape();
    const std::optional<int> axis = growing_axis(ports_[i], shape.size());
    if (!axis || (!ports_[i].has_any_rank && graph_.values[ports_[i].value].sizes[*axis].usual() != any_size)) continue;
    require(length >= 0 && length <= shape[*axis], "the state \"", ports_[i].name, "\" has a length of ", shape[*axis],
            ", so it cannot be cut back to ", length);
    shorter[i] = truncated(current_[i], *axis, length);
    any_grows = true;
  }
  require(any_grows, "the network appends to none of its states, so there is nothing to cut back");
  current_ = std::move(shorter);
}

}  // namespace texelnet::execution
