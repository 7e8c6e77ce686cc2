#include "execution/course.hpp"

#include <algorithm>
#include <utility>

namespace texelnet::execution {

void Course::start(player::Checks& frame_checks) {
  checks = &frame_checks;
  has_drawn = false;
  turns = 0;
  path_.clear();
  readbacks_.clear();
  fence_.reset();
}

void Course::note(const Stage& stage, const std::shared_ptr<Build>& build) {
  const auto is_it = [&](const Step& step) { return step.build == build; };
  if (std::none_of(path_.begin(), path_.end(), is_it)) path_.push_back({&stage, build});
}

bool Course::is_built() const {
  return std::all_of(path_.begin(), path_.end(), [](const Step& step) { return step.build->ready(); });
}

bool Course::fetch(std::span<player::Datum> values, std::span<const int> ids) {
  if (!fence_) {
    const bool has_all =
        std::all_of(ids.begin(), ids.end(), [&](int id) { return static_cast<bool>(values[id].tensor); });
    if (has_all && (!ids.empty() || checks->size() == 0)) return true;
    for (const int id : ids) readbacks_.emplace_back(values[id], workshop.buffers);
    fence_.emplace(workshop.device());
  }
  if (!waits && !fence_->passed()) return false;
  fence_.reset();
  const std::vector<player::Readback> finished = std::exchange(readbacks_, std::vector<player::Readback>());
  checks->judge();
  for (std::size_t i = 0; i < ids.size(); ++i) values[ids[i]].tensor = finished[i].finish();
  return true;
}

}  // namespace texelnet::execution
