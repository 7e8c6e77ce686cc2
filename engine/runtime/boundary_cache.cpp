#include "runtime/boundary_cache.hpp"

#include <algorithm>

#include "compiler/boundary_programs.hpp"

namespace texelnet::runtime {
namespace {

// Those of plans that are long gone must not pile up. Most differ only in their uniforms.
constexpr std::size_t most_programs = 1024;

}  // namespace

BoundaryCache::BoundaryCache(gl::Device& device, const Settings& settings)
    : device_(device),
      profile_(device.driver().profile.as_asked_by(settings)),
      cache_(profile_.stores_programs() ? settings.cache_folder : "") {}

player::BoundaryProgram& BoundaryCache::program_for(const plan::Crossing& crossing) {
  const auto found =
      std::find_if(programs_.begin(), programs_.end(), [&](const auto& entry) { return entry.first == crossing; });
  if (found != programs_.end()) {
    programs_.splice(programs_.begin(), programs_, found);
  } else {
    const int samplers = crossing.format == plan::PictureFormat::yuv ? 3 : 1;
    programs_.emplace_front(
        crossing, player::BoundaryProgram(device_, compiler::crossing_program(crossing, profile_), samplers, cache_));
    if (programs_.size() > most_programs) programs_.pop_back();
  }
  return programs_.front().second;
}

}  // namespace texelnet::runtime
