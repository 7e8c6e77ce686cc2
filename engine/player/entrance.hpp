#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "gl/pictures.hpp"
#include "player/boundary.hpp"
#include "player/checks.hpp"
#include "player/player.hpp"

namespace texelnet::player {

// Brings one input into its texture, without waiting. It makes the GL objects for a kind of source on first use.
// What it is given must have the input's shape.
class Entrance {
 public:
  // The player and the settings must outlive it.
  Entrance(Player& player, std::size_t index, const Settings& settings)
      : player_(player), index_(index), settings_(settings) {}

  // The draw that loading this needs, if any. It throws for a picture that cannot be read, and does not call GL.
  std::optional<plan::Crossing> crossing_for(const Datum& datum) const;

  // `program` is that crossing's. If the host cannot see the values, it adds to `checks`.
  void load(const Datum& datum, BoundaryProgram* program, Checks& checks);

  void upload(const Tensor& tensor);

 private:
  const BoundPort& port() const { return *player_.input(index_); }
  bool has_already(const Held& held) const;
  ir::PictureAxes axes_of(const Picture& picture) const;
  Surface& claim();

  void copy(const Held& held, BoundaryProgram& program);
  void load_picture(const Picture& picture, BoundaryProgram& program);
  void look_at_texture(gl::Name texture);
  void upload_planes(const Picture& picture, BoundaryProgram& program);
  void draw(const Picture& picture, BoundaryProgram& program, std::span<const gl::Name> textures, const Extent& room);
  void draw_all(gl::Painter& painter, const BoundaryProgram& program, Surface& target);
  const gl::PixelBuffer& fill_next_buffer(std::span<const std::byte> bytes);
  gl::LastRow last_row() const;

  Player& player_;
  std::size_t index_;
  const Settings& settings_;

  // What the texture has, if a loop or another engine may well give that again.
  Held copied_;  // Without its surface.
  Tensor uploaded_;

  std::optional<ir::Grid> drawn_grid_;
  std::vector<plan::Draw> draws_;  // For that grid.

  CheckedUses checked_;
  std::set<gl::Name> grey_textures_;
  std::optional<gl::Object> framebuffer_;        // For asking about textures.
  std::map<bool, gl::PictureSampler> samplers_;  // By whether they are for external textures.
  std::vector<gl::PlaneTexture> planes_;
  Extent plane_room_{0, 0, 1};            // Of the first plane. It only grows.
  std::vector<gl::PixelBuffer> buffers_;  // Used in turn, so that a write never waits for an earlier frame.
  std::size_t uploads_ = 0;
  ir::Texels texels_;
  std::vector<std::uint8_t> pixels_;
};

}  // namespace texelnet::player
