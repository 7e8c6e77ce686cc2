#include "execution/sizing.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/data_type.hpp"
#include "core/elements.hpp"
#include "core/ranking.hpp"
#include "graph/feedback.hpp"

namespace texelnet::execution {
namespace {

// Room that costs little is taken unasked: up to these bounds for a size, and these elements for the largest tensor.
constexpr Index least_room = 128;
constexpr Index room_factor = 4;
constexpr double cheap_elements = 1 << 22;

// Room for the largest of each size at once could be far more than any frame has needed.
constexpr double most_waste = 8;

// The variants for this many or more are a poor choice for one.
constexpr Index fewest_unlike_one = 8;

enum class Elements { unknown, followed, fixed };

// Whether a plan may rely on an input's elements.
Elements elements_of(const graph::Graph& graph, const graph::Port& port, const Given& given) {
  if (given.tensor == nullptr || given.tensor->size() == 0) return Elements::unknown;
  const bool is_short_list = !is_floating(given.type) && std::ssize(*given.tensor) <= graph::most_followed_numbers;

  // Following a list fixes its length, which must then not be one that changes from frame to frame.
  const Sizes& declared = graph.values[port.value].sizes;
  const auto is_open = [](const Size& size) { return size.usual() == any_size; };
  const bool keeps_its_length = port.has_any_shape ? given.tensor->size() == 1 && given.shape->size() <= 1
                                                   : std::none_of(declared.begin(), declared.end(), is_open);
  if (!port.decides && !(port.is_inner && is_short_list && keeps_its_length)) return Elements::unknown;
  if (!is_short_list) return Elements::fixed;

  const Integers numbers = integers_of(*given.tensor);
  const auto is_small = [](Index number) { return number >= -max_exact_integer && number <= max_exact_integer; };
  return std::all_of(numbers.begin(), numbers.end(), is_small) ? Elements::followed : Elements::fixed;
}

void feed_if_appended(const graph::Graph& graph, int output, graph::Port& input) {
  feed(graph, output, input);
  if (!input.grows_along) input.fed_by = -1;
}

// any_size if there is none.
Index wish_for(const graph::Port& port, int axis, const std::map<std::string, Shape>& wishes) {
  const auto found = wishes.find(port.name);
  return port.is_inner || found == wishes.end() || axis >= rank_of(found->second) ? any_size : found->second[axis];
}

}  // namespace

void FrameSizes::describe(const graph::Graph& graph, std::span<const Given> inputs) {
  kinds.clear();
  variables.clear();
  whereabouts.clear();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Given& given = inputs[i];
    const Elements elements = elements_of(graph, graph.inputs[i], given);
    kinds.insert(kinds.end(), {static_cast<Index>(given.type), rank_of(*given.shape), static_cast<Index>(elements),
                               given.own_output});
    variables.insert(variables.end(), given.shape->begin(), given.shape->end());
    whereabouts.push_back(given.whereabouts);
    if (elements == Elements::unknown) continue;

    kinds.insert(kinds.end(), given.shape->begin(), given.shape->end());
    if (elements == Elements::followed) {
      const Integers numbers = integers_of(*given.tensor);
      variables.insert(variables.end(), numbers.begin(), numbers.end());
    } else {
      for (const std::byte byte : detail::TensorAccess::packed(*given.tensor))
        kinds.push_back(static_cast<Index>(byte));
    }
  }
}

void SizeHistory::note(std::span<const Index> values) {
  variables.resize(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    Variable& own = variables[i];
    own.was_empty = own.was_empty || values[i] == 0;
    if (values[i] > 1 && (own.least_above_one == 0 || values[i] < own.least_above_one)) own.least_above_one = values[i];
  }
}

Sizing::Sizing(graph::Graph& graph, std::span<const Given> inputs, const Settings& settings,
               std::shared_ptr<SizeHistory> history)
    : history_(std::move(history)) {
  graph.trace = trace_;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Given& given = inputs[i];
    graph::Port& port = graph.inputs[i];
    if (given.own_output >= 0) feed_if_appended(graph, given.own_output, port);
    const Elements elements = elements_of(graph, port, given);
    graph::Operand operand{{}, given.type};
    for (int axis = 0; axis < rank_of(*given.shape); ++axis) {
      const Index size = (*given.shape)[axis];
      operand.sizes.push_back(elements == Elements::unknown
                                  ? add_axis(port, graph.values[port.value], *given.shape, axis, settings)
                                  : add_variable(size, size, size, {}));
    }
    if (elements == Elements::fixed) operand.value = *given.tensor;
    if (elements == Elements::followed) {
      const Integers numbers = integers_of(*given.tensor);
      const auto most = static_cast<Index>(std::min<double>(range_of(given.type).highest, max_exact_integer));
      for (const Index number : numbers) {
        operand.numbers.push_back(add_variable(number, number < 0 ? std::min(room_factor * number, -least_room) : 0,
                                               most, {.needed = number}));
      }
    }
    input_sizes_.push_back(operand.sizes);
    graph.values[port.value] = std::move(operand);
  }
}

Size Sizing::add_axis(const graph::Port& port, const graph::Operand& declared, const Shape& shape, int axis,
                      const Settings& settings) {
  const Index size = shape[axis];
  const Index reserved = wish_for(port, axis, settings.reserved);
  const Index needed = std::max(size, reserved);
  const bool has_no_rank_yet =
      port.has_any_shape && shape == Shape{0};  // As what a loop stacks, before its first turn.
  const bool grows = port.grows_along && !has_no_rank_yet && floor_mod(*port.grows_along, rank_of(shape)) == axis;
  const bool counts_up = grows || (size > 0 && history_->variables[variables_.size()].was_empty);

  // Most sizes of 0 or 1 stay so, as a batch does, and a plan that knows it is simpler.
  const bool is_left_open = port.has_any_shape || port.has_any_rank || declared.sizes[axis].usual() == any_size;
  const bool is_wanted_open = port.is_inner || settings.is_resizable || needed > size;
  const bool is_open = is_left_open && (grows || (is_wanted_open && size > 0 && (needed > 1 || counts_up)));
  if (!is_open) return add_variable(size, size, size, {});
  return add_variable(size, grows ? 0 : 1, max_elements,
                      {.may_become_one = !counts_up && reserved == any_size,
                       .has_wish = reserved >= size || (!grows && wish_for(port, axis, settings.shapes) == size),
                       .needed = needed});
}

Size Sizing::add_variable(Index value, Index least, Index most, Variable variable) {
  variable.is_offered = least < most;
  variable.size = trace_->variable(value, least, most);
  return variables_.emplace_back(variable).size;
}

void Sizing::set_capacity(Group& group, Index capacity) {
  group.capacity = capacity;
  trace_->set_capacity(group.leader, capacity);
}

double Sizing::largest_tensor() const {
  double largest = 0;
  for (const Size& count : counts_) largest = std::max(largest, SizeTrace::range(count).highest);
  return largest;
}

void Sizing::fit_exactly(std::span<const Size> counts) {
  std::set<int> seen;
  for (const Size& count : counts) {
    if (seen.insert(count.number().formula).second) counts_.push_back(count);
  }

  std::map<std::size_t, Group> by_leader;
  std::map<std::size_t, Index> widest;
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    const auto leader = static_cast<std::size_t>(variables_[i].size.number().formula);
    if (leader >= variables_.size()) continue;  // It is fixed, or follows from others.
    Group& group = by_leader.try_emplace(leader, Group{leader}).first->second;
    group.members.push_back(i);
    group.needed = std::max(group.needed, variables_[i].needed);
    widest[leader] = static_cast<Index>(SizeTrace::range(variables_[i].size).highest);
  }
  for (auto& [leader, group] : by_leader) set_capacity(groups_.emplace_back(group), std::max<Index>(group.needed, 1));

  // A number that sizes no tensor, such as the turn of a loop, needs no capacity.
  const double needed = largest_tensor();
  for (Group& group : groups_) {
    trace_->set_capacity(group.leader, widest[group.leader]);
    group.costs_room = largest_tensor() > needed;
    if (group.costs_room) set_capacity(group, group.capacity);
  }
  std::erase_if(groups_, [](const Group& group) { return !group.costs_room; });
  history_->largest_tensor = std::max(history_->largest_tensor, needed);
}

void Sizing::grow_from_history() {
  const auto had = [&](const Group& group) {
    Index capacity = 0;
    for (const std::size_t member : group.members) capacity = std::max(capacity, history_->variables[member].capacity);
    return capacity;
  };
  const auto is_outgrown = [&](const Group& group) { return had(group) > 0 && had(group) < group.needed; };
  const bool several_grow = std::count_if(groups_.begin(), groups_.end(), is_outgrown) > 1;
  for (Group& group : groups_) {
    const Index grown = !is_outgrown(group) ? had(group) : several_grow ? had(group) * 3 / 2 : had(group) * 2;
    set_capacity(group, std::max(group.capacity, grown));
  }
  if (largest_tensor() <= most_waste * history_->largest_tensor + cheap_elements) return;
  for (Group& group : groups_) set_capacity(group, std::max<Index>(group.needed, 1));
}

void Sizing::add_cheap_room(Group& group, double budget) {
  const Index least = group.capacity;
  for (Index room = std::max(least_room, room_factor * group.needed); room > least; room = room * 3 / 4) {
    set_capacity(group, room);
    if (largest_tensor() <= budget) return;
  }
  set_capacity(group, least);
}

void Sizing::make_room(std::span<const Size> counts) {
  fit_exactly(counts);
  grow_from_history();

  // What many inputs share is the likeliest to change, as the length of a decoder's cache. Then come the last axes.
  groups_ = cheapest_first(std::move(groups_), [](const Group& group) {
    return std::pair(-std::ssize(group.members), -static_cast<Index>(group.leader));
  });
  const double budget = largest_tensor() + cheap_elements;
  for (Group& group : groups_) {
    const auto has_wish = [&](std::size_t member) { return variables_[member].has_wish; };
    if (std::none_of(group.members.begin(), group.members.end(), has_wish)) add_cheap_room(group, budget);
  }
}

void Sizing::note_capacities() const {
  for (const Group& group : groups_) {
    for (const std::size_t member : group.members) history_->variables[member].capacity = group.capacity;
  }
}

bool Sizing::has_spare_room() const {
  return std::any_of(groups_.begin(), groups_.end(),
                     [](const Group& group) { return group.capacity > std::max<Index>(group.needed, 1); });
}

bool Sizing::is_too_general_for(std::span<const Index> values) const {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const SizeHistory::Variable& seen = history_->variables[i];
    if (values[i] == 1 && variables_[i].may_become_one && !seen.was_empty && seen.least_above_one >= fewest_unlike_one)
      return true;
  }
  return false;
}

std::vector<bool> Sizing::pattern() const {
  std::vector<bool> flags;
  for (const Variable& variable : variables_) flags.push_back(variable.is_offered);
  return flags;
}

Shape Sizing::capacity_of(std::size_t input) const {
  Shape largest;
  for (const Size& size : input_sizes_[input]) largest.push_back(static_cast<Index>(SizeTrace::range(size).highest));
  return largest;
}

}  // namespace texelnet::execution
