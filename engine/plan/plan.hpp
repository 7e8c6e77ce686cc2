#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/formulas.hpp"
#include "core/normalization.hpp"
#include "core/range.hpp"
#include "device/profile.hpp"
#include "ir/layout.hpp"
#include "texelnet/error.hpp"

// What the compiler gives the player. It is flat data: its parts refer to each other by index, and to nothing else.
namespace texelnet::plan {

// How a tensor lies in its texture, at any size.
struct Form {
  ir::Layout room;  // Its layout at full capacity.
  Extent texture;
  bool is_open = false;
  bool keeps_pitch = false;  // Its elements stay where they are as it grows. Other tensors shrink into a corner.
  bool is_turned = false;    // Its channels are second here, and last outside: see compiler::TurnedPorts.

  ir::Layout layout_for(const ir::Grid& grid) const { return keeps_pitch ? room : room.shrunk_to(grid); }
  bool operator==(const Form&) const = default;
};

struct Place {
  int texture = -1;
  Form form = {};
  std::vector<Number> shape = {};  // As it is stored.
};

// A program's text, without the version line.
struct Shaders {
  std::string vertex;
  std::string fragment;
};

// What a program is given.
struct Arguments {
  // One of `sizes` that follows the frame's. With a divisor it is the bits of a float, which is the ratio.
  struct Open {
    std::size_t position;
    Number value;
    std::optional<Number> divisor;
  };

  std::vector<int> sizes_for(const Numbers& numbers) const;

  std::vector<int> textures;  // For the samplers tn_texture0, tn_texture1 and so on.
  std::vector<int> sizes;     // For `uniform ivec4 tn_sizes[]`.
  std::vector<Open> open;
};

// How a pass's work is shared among draws.
struct Sharing {
  Index steps = 0;           // Of a sum.
  Index steps_per_draw = 0;  // If that is fewer, later draws blend onto the first.
  Index tiles_per_draw = 0;  // Set if a draw covers only the tiles whose weights are in its uniform block.
  Index uniform_stride = 0;  // The bytes of such a draw's weights.

  Index partial_sums() const { return steps == 0 ? 1 : ceil_div(steps, steps_per_draw); }
};

// One program, drawn over one stored tensor.
struct Pass {
  std::string label;
  int program = 0;
  Arguments arguments;
  Place target;
  Sharing sharing;
  Index uniform_bytes = 0;
  double work_of_fragment = 0;  // At most, in the unit of the device's prices.
  Number is_needed = {1};
  std::optional<std::vector<Number>> kept_shape = {};  // If it appends: the shape of what the target holds already.
};

struct Failure {
  ErrorCode code;
  std::string message;
};

// What the host must make sure of in an input's values.
struct InputCheck {
  Range allowed;
  ErrorCode code;
  std::string meaning;  // It goes on from "the input holds 5, ".
};

struct Port {
  std::string name;
  DataType type = DataType::float32;
  Place place = {};
  Range bounds = {};                     // Of its values.
  double exact_up_to = Range().highest;  // An output's integers are exact if they are no larger.
  // Of an input.
  std::vector<InputCheck> checks = {};
  std::string nan_loser = {};  // A layer that could turn a NaN in it into a number, if there is one.
  DeclaredNormalization normalization = {};
  bool is_state = false;
  bool may_repeat = false;  // It is often given the very same tensor again, as in a loop.
};

struct Texture {
  Storage storage;
  Extent extent;
};

struct Plan {
  DeviceProfile device;
  Formulas formulas = {};
  std::vector<Texture> textures = {};
  std::vector<Shaders> programs = {};
  std::vector<Port> inputs = {};
  std::vector<Pass> passes = {};
  std::vector<Port> outputs = {};
  std::optional<Port> verdicts = {};   // A vector of zeros if all of the GPU's checks hold.
  std::vector<Failure> failures = {};  // What each of its elements means otherwise.
};

}  // namespace texelnet::plan
