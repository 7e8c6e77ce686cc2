#include "device/family.hpp"

#include <array>
#include <charconv>
#include <utility>

#include "core/text.hpp"

namespace texelnet {

namespace {

Family mali_family(std::string_view renderer) {
  // Firefox goes by the number alone. Its G51 is any with two digits, and its T628, T760, T880 and 400 are by now
  // nearly all Valhalls with three, such as the G610 and the G715.
  if (is_stand_in(renderer)) return contains(renderer, "Mali-G51") ? Family::mali_bifrost : Family::mali_valhall;
  const std::size_t series = renderer.find("Mali-G");
  if (series == std::string_view::npos) return Family::mali_early;
  const std::string_view rest = renderer.substr(series + 6);
  const std::string_view model = rest.substr(0, rest.find_first_not_of("0123456789"));
  if (model == "31" || model == "51" || model == "71") return Family::mali_early;
  return model == "52" || model == "72" || model == "76" ? Family::mali_bifrost : Family::mali_valhall;
}

}  // namespace

bool is_stand_in(std::string_view renderer) { return renderer.ends_with(", or similar"); }

int adreno_model(std::string_view renderer) {
  // Mesa calls an Adreno 630 "FD630".
  for (const std::string_view mark : {"Adreno (TM) ", "Adreno ", "FD"}) {
    const std::size_t at = renderer.find(mark);
    if (at == std::string_view::npos || (at > 0 && renderer[at - 1] != ' ' && renderer[at - 1] != '(')) continue;
    const std::string_view rest = renderer.substr(at + mark.size());
    int model = 0;
    std::from_chars(rest.data(), rest.data() + rest.size(), model);
    if (model >= 100) return model;
  }
  return 0;
}

Family family_of(std::string_view renderer) {
  if (adreno_model(renderer) != 0) return Family::adreno;
  if (contains(renderer, "Mali")) return mali_family(renderer);
  static constexpr auto marks = std::to_array<std::pair<std::string_view, Family>>({
      {"SwiftShader", Family::swiftshader},
      {"llvmpipe", Family::llvmpipe},
      {"softpipe", Family::llvmpipe},
      {"Software Renderer", Family::llvmpipe},
      {"Basic Render Driver", Family::llvmpipe},
      {"Immortalis", Family::mali_valhall},
      {"Adreno", Family::adreno},
      {"V3D", Family::videocore},
      {"VideoCore", Family::videocore},
      {"PowerVR", Family::powervr},
      {"NVIDIA", Family::desktop},
      {"GeForce", Family::desktop},
      {"Quadro", Family::desktop},
      {"AMD", Family::desktop},
      {"Radeon", Family::desktop},
      {"Intel", Family::desktop},
      {"Apple M", Family::apple_m},
      {"Apple", Family::apple},
  });
  for (const auto& [mark, family] : marks) {
    if (contains(renderer, mark)) return family;
  }
  return Family::other;
}

}  // namespace texelnet
