#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/normalization.hpp"
#include "texelnet/frame.hpp"

// What Source and Target objects hold.
namespace texelnet::player {

class Lender;
struct Datum;

// Pixels in the host's memory. Strides are in bytes.
struct Plane {
  const std::uint8_t* pixels = nullptr;
  int width = 0;
  int height = 0;
  int channels = 0;
  std::size_t row_stride = 0;
  std::size_t pixel_stride = 0;

  std::size_t packed_size() const { return static_cast<std::size_t>(width) * height * channels; }
};

struct SourceData {
  enum class Kind { none, tensor, output, texture, external_texture, pixels, yuv };

  Kind kind = Kind::none;
  std::string input;
  Tensor tensor;
  std::weak_ptr<Lender> lender;
  std::size_t output = 0;  // The lender's, by its position.
  std::string output_name;
  std::shared_ptr<const Datum> kept;  // In place of the latest. The lender holds it, so it must be alive.
  unsigned texture = 0;
  int width = 0;
  int height = 0;
  std::array<float, 16> matrix{};
  std::array<Plane, 3> all_planes;

  YuvColors yuv_colors = YuvColors::bt601_full;
  int input_width = 0;  // If the input leaves that open.
  int input_height = 0;
  bool flip = false;
  std::array<float, 4> region{};
  int quarter_turns = 0;
  double further_degrees = 0;  // From -45 to 45.
  bool antialias = false;
  bool mirror = false;
  Fit fit = Fit::stretch;
  std::array<float, 3> background{};
  bool bgr = false;
  std::optional<Normalization> normalization;

  bool is_texture() const { return kind == Kind::texture || kind == Kind::external_texture; }
  std::span<const Plane> planes() const {
    return {all_planes.data(), kind == Kind::yuv ? 3U : kind == Kind::pixels ? 1U : 0U};
  }

  // Copies the planes to `bytes`, one after the other and without gaps.
  void pack_planes(std::vector<std::uint8_t>& bytes) const;

  // Does that, and reads them from there from now on.
  void move_planes(std::vector<std::uint8_t>& bytes);
};

struct TargetData {
  enum class Kind { tensor, nowhere, texture, framebuffer };

  Kind kind = Kind::tensor;
  std::string output;
  unsigned name = 0;
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  bool flip = false;
  float scale = 1;
  float bias = 0;
  int channel = -1;
  bool blend = false;

  bool is_picture() const { return kind == Kind::texture || kind == Kind::framebuffer; }
};

struct Access {
  static const SourceData& data(const Source& source) { return *source.data_; }
  static SourceData& data(Source& source) { return *source.data_; }
  static const TargetData& data(const Target& target) { return *target.data_; }
};

// Whether the frame must be polled.
bool gives_tensors(std::span<const Target> targets);

}  // namespace texelnet::player
