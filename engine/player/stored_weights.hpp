#pragma once

#include <map>

#include "core/settings.hpp"
#include "core/stored_elements.hpp"
#include "plan/contents.hpp"

namespace texelnet::player {

// Follows the weights that lie in a store while a plan is loaded, and spends each once its last table is on the GPU.
class StoredWeights {
 public:
  StoredWeights(const plan::Contents& contents, SpentWeights spent);

  void note_uploaded(const ir::Origin& origin);

 private:
  struct Use {
    int tables_left = 0;
    bool is_read_by_each_build = false;
  };

  void add(const ir::Origin& origin);

  SpentWeights spent_;
  std::map<StoredElements*, Use> uses_;
};

}  // namespace texelnet::player
