#include "device/workarounds.hpp"

#include "core/text.hpp"
#include "device/family.hpp"

namespace texelnet {

void Workarounds::add_for(std::string_view renderer) {
  const Family family = family_of(renderer);
  const auto mentions = [&](std::string_view word) { return contains(renderer, word); };

  // Safari runs on ANGLE too, but does not say so.
  const bool is_translated = mentions("ANGLE") || mentions("Apple") || mentions("D3D") || is_stand_in(renderer);

  never_invalidate |= is_translated || adreno_model(renderer) / 100 == 4;
  avoid_timer_queries |= family == Family::adreno || family == Family::mali_valhall || mentions("Mali-G");
  flush_often |= family == Family::adreno;
  avoid_program_binaries |= family == Family::powervr;
  upload_last_row_apart |= family == Family::powervr;
  avoid_vector_shifts |= family == Family::swiftshader;
}

}  // namespace texelnet
