#pragma once

#include <string>
#include <vector>

#include "models/metadata.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet::models {

// Where a layout's order of corners comes from.
enum class Evidence {
  stated,      // The user or the model's file gives it.
  tensorflow,  // The outputs look like TensorFlow's, whose boxes are fractions of the picture.
  usual,       // Such outputs mostly have x first.
};

// What the names, shapes, types and metadata of a detector's outputs tell of their layout.
struct LayoutGuess {
  // As BoxLayout reads them. With two, only the values can tell the classes from the scores. With none, see `doubt`.
  std::vector<std::string> layouts;
  Evidence evidence = Evidence::usual;
  std::string doubt = {};
  std::string example = "x1,y1,x2,y2,score,class";
};

LayoutGuess guess_layout(const std::vector<TensorInfo>& outputs, const Metadata& metadata);

// Whether an output of this name comes from TensorRT's kind of suppression, as in YOLOv6 and YOLOv7, and not from
// TensorFlow's.
bool is_named_as_yolo(const std::string& output);

}  // namespace texelnet::models
