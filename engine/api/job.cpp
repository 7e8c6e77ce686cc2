#include "api/job.hpp"

#include "core/text.hpp"
#include "player/ends.hpp"

namespace texelnet::api {

using player::Access;
using player::TargetData;

Job::Job(std::vector<Source> sources, std::vector<Target> targets, gl::Device& host)
    : sources_(std::move(sources)), targets_(std::move(targets)), pixels_(sources_.size()) {
  bool has_textures = false;
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    Access::data(sources_[i]).move_planes(pixels_[i]);
    has_textures = has_textures || Access::data(sources_[i]).is_texture();
  }
  for (const Target& target : targets_) {
    require(Access::data(target).kind != TargetData::Kind::framebuffer,
            "a worker cannot draw to a framebuffer, since contexts do not share them. Give it a texture");
    has_textures = has_textures || Access::data(target).is_picture();
  }
  if (!has_textures || host.host_relation() != gl::HostRelation::adopted) return;
  const gl::Device::Scope scope(host, gl::Entry::looking);
  handover_.emplace(host);
}

std::vector<Tensor> Job::run(Engine& engine, gl::Device& device) const {
  const gl::Device::Scope scope(device);
  if (handover_) handover_->precede(device);
  std::vector<Tensor> outputs = engine.run_frame(sources_, targets_);
  device.wait();
  device.check("running the network");
  return outputs;
}

}  // namespace texelnet::api
