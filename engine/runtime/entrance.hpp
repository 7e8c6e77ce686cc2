#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "gl/pictures.hpp"
#include "runtime/boundary.hpp"
#include "runtime/geometry.hpp"

namespace texelnet::runtime {

// Brings one input into its texture, without waiting. It makes the GL objects for a kind of source on first use.
class Entrance {
 public:
  Entrance(Player& player, std::size_t index);

  // Throws if `source` cannot be this input. It does not call GL.
  void check(const SourceData& source) const;

  void load(const SourceData& source);

  // Whether the source gives integers that the host does not see, and that may not suit the network.
  bool needs_watching(const SourceData& source) const;

  // The last step of load() for a tensor, which must have the input's shape. The caller checks for GL errors.
  void upload(const Tensor& tensor);

  // Fills the input from an output that graph::require_feedable() allows.
  void copy(const std::shared_ptr<const HeldOutput>& output);

 private:
  PictureValues values_of(const SourceData& source) const;
  void check_output(const SourceData& source) const;
  void draw_all(gl::Painter& painter, const BoundaryProgram& program);
  void look_at_texture(gl::Name texture);
  void upload_planes(const SourceData& source);
  void draw(const SourceData& source, std::span<const gl::Name> textures);
  const gl::PixelBuffer& fill_next_buffer(std::span<const std::byte> bytes);
  gl::LastRow last_row() const;

  Player& player_;
  std::size_t index_;
  const std::string& name_;
  const Shape& shape_;
  DataType type_;
  bool is_turned_;  // See compiler::TurnedPorts.
  const ir::Term& term_;
  const compiler::Location& location_;
  std::optional<PictureAxes> axes_;
  std::vector<compiler::Draw> draws_;
  CheckedUses checked_;
  std::set<gl::Name> grey_textures_;
  std::optional<gl::Object> framebuffer_;  // For asking about textures.

  std::map<std::pair<SourceData::Kind, bool>, BoundaryProgram> programs_;  // And by whether they antialias.
  std::map<std::weak_ptr<const HeldOutput>, BoundaryProgram, std::owner_less<>> copies_;
  std::map<bool, gl::PictureSampler> samplers_;  // By whether they are for external textures.
  std::vector<gl::PlaneTexture> planes_;
  std::vector<gl::PixelBuffer> buffers_;  // Used in turn, so that a write never waits for an earlier frame.
  std::size_t uploads_ = 0;
  ir::Texels texels_;
  std::vector<std::uint8_t> pixels_;
};

}  // namespace texelnet::runtime
