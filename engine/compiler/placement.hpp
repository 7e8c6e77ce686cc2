#pragma once

#include <vector>

#include "compiler/schedule.hpp"
#include "plan/contents.hpp"

namespace texelnet::compiler {

struct TextureSpec {
  Storage storage = Storage::half;
  Extent extent = {};
  plan::TextureContents contents = {};
};

TextureSpec texture_holding(ir::Table table, const ir::Layout& layout);

// Where a term lies, if it is stored.
struct Location {
  ir::Layout layout = {};
  int texture = -1;
  bool keeps_pitch = false;  // As in plan::Form.

  bool is_stored() const { return texture >= 0; }

  // The grid that the term's addresses follow. The layout's own is its capacity.
  ir::OpenGrid pitch_of(const ir::Term& term) const { return keeps_pitch ? as_open(layout.grid) : term.grid(); }
};

// The textures of inputs, constants and results, and each term's place in them.
struct Placement {
  ir::PerTerm<Location> locations;
  std::vector<TextureSpec> textures = {};
  Index drawn_bytes = 0;  // Of the textures that passes draw to.
  Index peak_live_bytes = 0;
};

Placement place(const Outline& outline, const Schedule& schedule);

}  // namespace texelnet::compiler
