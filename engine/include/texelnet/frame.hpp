#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>

#include "texelnet/export.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet {

class Engine;

namespace player {
struct SourceData;
struct TargetData;
struct Access;
}  // namespace player

/// How a picture is made to fill an input of another shape.
enum class Fit {
  stretch,    ///< All of it is shown, distorted.
  crop,       ///< Its middle fills the input.
  letterbox,  ///< All of it is shown, between bars.
};

/// How YUV becomes RGB: a colour matrix and a range.
enum class YuvColors {
  bt601_full,      ///< JPEG, and Android's cameras.
  bt601_limited,   ///< Standard-definition video, and most webcams.
  bt709_full,      ///< Some screen recordings.
  bt709_limited,   ///< High-definition video.
  bt2020_full,     ///< Wide-gamut stills.
  bt2020_limited,  ///< Ultra-high-definition video.
};

/// Where one input of a frame comes from: a tensor, or a picture that the GPU fits to the input. The calls that give
/// the content replace one another, and the other settings stay, so one source can serve every frame. Memory is read
/// during submit(), and not kept. See docs/embedding.md.
class TEXELNET_API Source {
 public:
  /// A source with no content yet.
  Source();
  ~Source();
  Source(const Source& other);             ///< Copies the settings, but not the pixels.
  Source& operator=(const Source& other);  ///< Copies the settings, but not the pixels.

  /// A tensor that suits the input, taken as it is.
  Source& tensor(Tensor tensor);

  /// The output called `name` of the latest frame that `engine` has started, taken as it is and never read back.
  /// Both engines must have been built with the same Context, and the output must suit the input.
  Source& output(const Engine& engine, const std::string& name);

  /// The same, but later frames of `engine` leave it as it is now. It holds GPU memory until this source and its copies
  /// have other content or are destroyed.
  Source& kept_output(const Engine& engine, const std::string& name);

  /// Reads a kept_output() back, and waits for that.
  Tensor read() const;

  /// Level 0 of a GL_TEXTURE_2D that holds 8-bit or floating-point colours, or one channel of grey. Its first row is
  /// the top of the picture.
  Source& texture(unsigned name, int width, int height);

  /// A GL_TEXTURE_EXTERNAL_OES, and the column-major matrix that Android's SurfaceTexture gives with each frame.
  /// The size is the picture's after that matrix.
  Source& external_texture(unsigned name, int width, int height, const std::array<float, 16>& matrix);

  /// Three bytes a pixel, top row first. Strides are in bytes, and 0 means that there are no gaps.
  Source& rgb(const std::uint8_t* pixels, int width, int height, int row_stride = 0);

  /// Four bytes a pixel, top row first.
  Source& rgba(const std::uint8_t* pixels, int width, int height, int row_stride = 0);

  /// YUV 4:2:0 in three planes, which may interleave: I420 has a chroma pixel stride of 1, NV12 and NV21 of 2.
  Source& yuv420(const std::uint8_t* y, const std::uint8_t* u, const std::uint8_t* v, int width, int height,
                 int y_row_stride = 0, int chroma_row_stride = 0, int chroma_pixel_stride = 1);

  /// Says which input it is for. If one source of a frame has a name, all must, and their order is then free.
  Source& name(const std::string& input);

  /// Sets how YUV becomes RGB. The default is bt601_full.
  Source& yuv_colors(YuvColors colors);

  /// Says that the last row is the top of the picture, as in a texture that GL has drawn to.
  Source& flip(bool flip = true);

  /// Takes only this rectangle, in pixels from the top left. A size of 0 by 0 takes the whole picture again.
  Source& region(float x, float y, float width, float height);

  /// Then turns it clockwise about its centre. Its size is that of the nearest quarter turn. At other angles the
  /// corners show what lies around the region, so this also cuts out a rotated box.
  Source& rotate(double degrees);

  /// Then swaps left and right.
  Source& mirror(bool mirror = true);

  /// Then resizes it, with bilinear filtering. The default is stretch.
  Source& fit(Fit fit);

  /// Sets the size of the input, where the network leaves that open. Without this call, or after 0 by 0, it is that of
  /// Options::shape(), or else the picture's own.
  Source& size(int width, int height);

  /// Averages all the pixels that fall into one when it shrinks. That reads the whole picture, so it is off by default.
  Source& antialias(bool antialias = true);

  /// Sets the red, green and blue, from 0 to 1, of what lies outside the picture. The default is black.
  Source& background(const std::array<float, 3>& color);

  /// Gives the network blue first.
  Source& bgr(bool bgr = true);

  /// Gives the network (colour - mean) / deviation, for each of its channels. Colours run from 0 to 1, so
  /// numbers on the scale of bytes are refused. Without this call, a .tflite model's metadata gives them. With neither,
  /// an input of floats gets 0 to 1, and one of integers 0 to 255.
  Source& normalize(const std::array<float, 3>& mean, const std::array<float, 3>& deviation);

  /// Undoes normalize().
  Source& clear_normalization();

  /// Maps a point of an input of this size back onto the picture: (x, y) came from (t[0] x + t[1] y + t[2],
  /// t[3] x + t[4] y + t[5]). Both are in pixels from the top left corner.
  std::array<float, 6> transform(int input_width, int input_height) const;

 private:
  friend struct player::Access;

  std::unique_ptr<player::SourceData> data_;
};

/// Where one output of a frame goes: to a tensor, or resized into a picture. One channel is drawn as grey, and alpha
/// is 1 unless there is a fourth. See docs/embedding.md.
class TEXELNET_API Target {
 public:
  /// A target that is a tensor.
  Target();
  ~Target();
  Target(const Target& other);             ///< Copies the settings.
  Target& operator=(const Target& other);  ///< Copies the settings.

  /// A tensor that poll() returns, as the network made it.
  Target& tensor();

  /// Nowhere: the output is not needed.
  Target& discard();

  /// Level 0 of a GL_TEXTURE_2D of 8-bit or floating-point colours. Its first row gets the top of the picture.
  Target& texture(unsigned name, int width, int height);

  /// A rectangle of a framebuffer, as glViewport takes it; 0 is the window. The picture is upright on the screen.
  Target& framebuffer(unsigned name, int x, int y, int width, int height);

  /// Says which output it is for. If one target of a frame has a name, all must, and the other outputs are discarded.
  Target& name(const std::string& output);

  /// Draws the picture the other way up.
  Target& flip(bool flip = true);

  /// Draws value * scale + bias, where 0 is black and 1 is white.
  Target& scale(float scale, float bias = 0);

  /// Draws only this channel, as a mask. -1 draws them all again.
  Target& channel(int channel);

  /// Lays the picture over what is there. A fourth channel is its alpha, and a mask is the alpha of white.
  Target& blend(bool blend = true);

 private:
  friend struct player::Access;
  std::unique_ptr<player::TargetData> data_;
};

}  // namespace texelnet
