#pragma once

#include <functional>

#include "formats/importing/builder.hpp"

namespace texelnet::importing {

// Adds the layers of one turn, given its number and the carried values. It gives whether to go on, and then the next
// carried values. It may read any value from before the loop.
using Turn = std::function<Symbols(const Symbol& number, const Symbols& carried)>;

// Adds a loop, and gives the carried values after its last turn. The first two symbols may be left out.
Symbols add_loop(Builder& builder, const Symbol& most_turns, const Symbol& condition, const Symbols& carried,
                 const Turn& turn);

Symbol truth();

}  // namespace texelnet::importing
