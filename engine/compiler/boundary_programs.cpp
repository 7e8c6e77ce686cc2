#include "compiler/boundary_programs.hpp"

#include "compiler/template.hpp"
#include "core/data_type.hpp"
#include "shaders.hpp"

namespace texelnet::compiler {

ProgramSpec source_program(const Plan& plan, const ir::Term& term, const ir::PictureAxes& axes, DataType type,
                           PictureFormat format, bool antialiases) {
  using Computes = ir::KernelCode::Computes;
  const std::vector<std::string> positions = ir::axis_positions(term.shape);
  const auto bound = [](double limit) {
    return static_cast<Index>(std::clamp<double>(limit, -max_exact_integer, max_exact_integer));
  };
  const ir::KernelCode code{axes.is_sliced() ? Computes::slice : Computes::element,
                            shaders::source,
                            {{"external", format == PictureFormat::external},
                             {"yuv", format == PictureFormat::yuv},
                             {"antialiases", antialiases},
                             {"rounds", !is_floating(type)},
                             {"lowest", bound(range_of(type).lowest)},
                             {"highest", bound(range_of(type).highest)},
                             {"by_slice", axes.is_sliced()},
                             {"last_x", axes.width - 1},
                             {"last_y", axes.height - 1},
                             {"x", positions[axes.x_axis]},
                             {"y", positions[axes.y_axis]},
                             {"channel", axes.channel_axis < 0 ? "0" : positions[axes.channel_axis]}}};
  ShaderAccessors accessors(plan.placement, plan.device());
  ProgramSpec program = storing_program(accessors, code, {plan.location_of(term).layout});

  // Some phones take the newer extension only under the older one's name, so neither can be required.
  const char* extensions =
      "#extension GL_OES_EGL_image_external_essl3 : enable\n#extension GL_OES_EGL_image_external : enable\n";
  if (format == PictureFormat::external) program.fragment.insert(0, extensions);
  return program;
}

ProgramSpec copy_program(const Plan& plan, const ir::Term& term, const ir::Layout& input, Turning turning) {
  using Computes = ir::KernelCode::Computes;
  const bool by_slice = turning == Turning::none;
  ShaderAccessors accessors(plan.placement, plan.device());
  const ir::KernelCode code{by_slice ? Computes::slice : Computes::element,
                            shaders::copy,
                            {{"fetch", accessors.fetch(term, by_slice ? ir::Form::slice : ir::Form::element)},
                             {"by_slice", by_slice},
                             {"position", turning == Turning::to_channels_first ? "y, x, c" : "x, c, y"}}};
  return storing_program(accessors, code, {input});
}

ProgramSpec target_program(const Plan& plan, const ir::Term& term, const ir::PictureAxes& axes, bool mask) {
  std::vector<std::string> positions(term.shape.size(), "0");
  positions[axes.x_axis] = "x";
  positions[axes.y_axis] = "y";
  if (axes.channel_axis >= 0) positions[axes.channel_axis] = "channel";
  const bool by_slice = axes.is_sliced() && !mask;
  ShaderAccessors accessors(plan.placement, plan.device());
  const ir::Bindings bindings{{"fetch", accessors.fetch(term, by_slice ? ir::Form::slice : ir::Form::element)},
                              {"by_slice", by_slice},
                              {"mask", mask},
                              {"channels", axes.channels},
                              {"last_x", axes.width - 1},
                              {"last_y", axes.height - 1},
                              {"rank", positions.size()},
                              {"position", positions},
                              {"arguments", ir::grid_arguments(term.shape)}};
  return program_with(accessors, expand(shaders::target, bindings));
}

}  // namespace texelnet::compiler
