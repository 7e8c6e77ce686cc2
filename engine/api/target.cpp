#include <cmath>

#include "core/text.hpp"
#include "player/ends.hpp"

namespace texelnet {
namespace {

using player::TargetData;

void set_rectangle(TargetData& data, TargetData::Kind kind, unsigned name, int x, int y, int width, int height) {
  require(width > 0 && height > 0, "a target cannot be ", width, " by ", height, " pixels");
  data.kind = kind;
  data.name = name;
  data.x = x;
  data.y = y;
  data.width = width;
  data.height = height;
}

}  // namespace

Target::Target() : data_(std::make_unique<TargetData>()) {}
Target::~Target() = default;
Target::Target(const Target& other) : data_(std::make_unique<TargetData>(*other.data_)) {}

Target& Target::operator=(const Target& other) {
  if (this != &other) *data_ = *other.data_;
  return *this;
}

Target& Target::tensor() {
  data_->kind = TargetData::Kind::tensor;
  return *this;
}

Target& Target::discard() {
  data_->kind = TargetData::Kind::nowhere;
  return *this;
}

Target& Target::texture(unsigned name, int width, int height) {
  require(name != 0, "0 is not the name of a texture");
  set_rectangle(*data_, TargetData::Kind::texture, name, 0, 0, width, height);
  return *this;
}

Target& Target::framebuffer(unsigned name, int x, int y, int width, int height) {
  set_rectangle(*data_, TargetData::Kind::framebuffer, name, x, y, width, height);
  return *this;
}

Target& Target::name(const std::string& output) {
  data_->output = output;
  return *this;
}

Target& Target::blend(bool blend) {
  data_->blend = blend;
  return *this;
}

Target& Target::flip(bool flip) {
  data_->flip = flip;
  return *this;
}

Target& Target::scale(float scale, float bias) {
  require(std::isfinite(scale) && std::isfinite(bias), "a scale and a bias must be finite");
  data_->scale = scale;
  data_->bias = bias;
  return *this;
}

Target& Target::channel(int channel) {
  require(channel >= -1, "there is no channel ", channel);
  data_->channel = channel;
  return *this;
}

}  // namespace texelnet
