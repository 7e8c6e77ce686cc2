#pragma once

#include <optional>
#include <vector>

#include "picture/picture.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet::program {

enum class Layout { any, nchw, nhwc };

// How pictures become tensors and back.
struct PictureFlags {
  std::vector<float> mean;  // None, one, or one for each channel.
  std::vector<float> deviation;
  bool bgr = false;
  Layout layout = Layout::any;
};

// Resizes the picture along the axes whose size `input` fixes.
Tensor picture_to_tensor(const picture::Picture& picture, const TensorInfo& input, const PictureFlags& flags);

// Nothing unless the tensor is one picture of one or three channels. The range of its values is guessed.
std::optional<picture::Picture> tensor_to_picture(const Tensor& tensor, const PictureFlags& flags);

}  // namespace texelnet::program
