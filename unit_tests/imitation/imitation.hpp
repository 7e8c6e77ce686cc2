#pragma once

#include <string>
#include <string_view>

// A layer over the real OpenGL ES driver that takes on the name and the faults of another driver.
namespace texelnet::test {

struct Imitation {
  std::string renderer = {};  // The real name, if empty.
  std::string lacks_extension = {};
  bool invalidating_clears_every_layer = false;
  bool mix_interpolates = false;  // mix(a, b, bvec) lets an infinity or NaN through from the side that is not selected.
  bool abs_of_int_is_wrong = false;
  bool drops_whole_uploads = false;  // Of an image from a pixel buffer.
};

// One of: chrome-android, chrome-mac, chrome-windows, safari, intel-mac, mali, adreno, adreno-4xx, powervr. Throws for
// other names.
Imitation imitation_of(std::string_view driver);

using GetProcAddress = void* (*)(const char*);

// From here on, imitated_function() gives the functions of `real` with these faults.
void imitate(const Imitation& imitation, GetProcAddress real);
void* imitated_function(const char* name);

}  // namespace texelnet::test
