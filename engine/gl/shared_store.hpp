#pragma once

#include <cstdint>
#include <map>
#include <memory>

namespace texelnet::gl {

// Things that the engines of one device share, for as long as one of them holds each.
template <class Thing>
class SharedStore {
 public:
  std::shared_ptr<const Thing> find(std::uint64_t key) const {
    const auto found = things_.find(key);
    return found == things_.end() ? nullptr : found->second.lock();
  }

  void add(std::uint64_t key, const std::shared_ptr<const Thing>& thing) { things_[key] = thing; }

  void forget_unheld() {
    std::erase_if(things_, [](const auto& entry) { return entry.second.expired(); });
  }

 private:
  std::map<std::uint64_t, std::weak_ptr<const Thing>> things_;
};

}  // namespace texelnet::gl
