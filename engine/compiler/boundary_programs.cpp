#include "compiler/boundary_programs.hpp"

#include <algorithm>

#include "compiler/accessors.hpp"
#include "compiler/programs.hpp"
#include "compiler/template.hpp"
#include "core/data_type.hpp"
#include "core/size_trace.hpp"
#include "shaders.hpp"

namespace texelnet::compiler {
namespace {

using plan::Crossing;
using plan::PictureFormat;

// The tensor that a crossing reads or stores, as a term with a placement of its own.
class CrossingWriter {
 public:
  CrossingWriter(const Crossing& crossing, const DeviceProfile& device)
      : crossing_(crossing), accessors_(placement_, device) {
    const bool is_open = crossing.from.is_open || crossing.to.is_open;
    const ir::Grid room = (crossing.kind == Crossing::Kind::picture_out ? crossing.from : crossing.to).room.grid;
    for (const Index size : {room.images, room.channels, room.height, room.width}) {
      grid_.push_back(trace_.variable(size, is_open ? 0 : size, is_open ? max_elements : size));
    }
    if (is_open) accessors_.share_across_capacities();
    placement_.textures = {{crossing.from.room.storage, crossing.from.texture}};
    placement_.locations[read_] = {crossing.from.room, 0, crossing.from.keeps_pitch};
  }

  plan::CrossingProgram write() {
    ProgramSpec program = crossing_.kind == Crossing::Kind::copy         ? copy()
                          : crossing_.kind == Crossing::Kind::picture_in ? picture_in()
                                                                         : picture_out();
    return {std::move(program.shaders), std::move(program.arguments), trace_.formulas()};
  }

 private:
  Sizes picture_shape() const {
    if (crossing_.rank == 4) return grid_;
    return crossing_.rank == 3 ? Sizes{grid_[0], grid_[1], grid_[3]} : Sizes{grid_[0], grid_[1]};
  }

  ProgramSpec storing(const ir::KernelCode& code) {
    const plan::Form& to = crossing_.to;
    return storing_program(accessors_, code,
                           {to.room, to.keeps_pitch ? as_open(to.room.grid) : ir::OpenGrid::of(grid_)});
  }

  ProgramSpec picture_in() {
    using Computes = ir::KernelCode::Computes;
    const ir::PictureAxes& axes = crossing_.axes;
    const Sizes shape = picture_shape();
    const std::vector<std::string> positions = accessors_.axis_positions(shape);
    const auto bound = [](double limit) {
      return static_cast<Index>(std::clamp<double>(limit, -max_exact_integer, max_exact_integer));
    };
    ProgramSpec program = storing({axes.is_sliced() ? Computes::slice : Computes::element,
                                   shaders::source,
                                   {{"external", crossing_.format == PictureFormat::external},
                                    {"yuv", crossing_.format == PictureFormat::yuv},
                                    {"antialiases", crossing_.antialiases},
                                    {"rounds", !is_floating(crossing_.type)},
                                    {"lowest", bound(range_of(crossing_.type).lowest)},
                                    {"highest", bound(range_of(crossing_.type).highest)},
                                    {"by_slice", axes.is_sliced()},
                                    {"last_x", accessors_.number(shape[axes.x_axis] - 1)},
                                    {"last_y", accessors_.number(shape[axes.y_axis] - 1)},
                                    {"x", positions[axes.x_axis]},
                                    {"y", positions[axes.y_axis]},
                                    {"channel", axes.channel_axis < 0 ? "0" : positions[axes.channel_axis]}}});
    // Some phones take the newer extension only under the older one's name, so neither can be required.
    const char* extensions =
        "#extension GL_OES_EGL_image_external_essl3 : enable\n#extension GL_OES_EGL_image_external : enable\n";
    if (crossing_.format == PictureFormat::external) program.shaders.fragment.insert(0, extensions);
    return program;
  }

  ProgramSpec copy() {
    using Computes = ir::KernelCode::Computes;
    const bool by_slice = crossing_.from.is_turned == crossing_.to.is_turned;
    read_.shape = grid_;
    if (!by_slice)
      std::rotate(read_.shape.begin() + 1, read_.shape.begin() + (crossing_.to.is_turned ? 2 : 3), read_.shape.end());
    return storing({by_slice ? Computes::slice : Computes::element,
                    shaders::copy,
                    {{"fetch", accessors_.fetch(read_, by_slice ? ir::Form::slice : ir::Form::element)},
                     {"by_slice", by_slice},
                     {"position", crossing_.to.is_turned ? "y, x, c" : "x, c, y"}}});
  }

  ProgramSpec picture_out() {
    const ir::PictureAxes& axes = crossing_.axes;
    read_.shape = picture_shape();
    std::vector<std::string> positions(crossing_.rank, "0");
    positions[axes.x_axis] = "x";
    positions[axes.y_axis] = "y";
    if (axes.channel_axis >= 0) positions[axes.channel_axis] = "channel";
    const bool by_slice = axes.is_sliced() && !crossing_.is_mask;
    const ir::Bindings bindings{{"fetch", accessors_.fetch(read_, by_slice ? ir::Form::slice : ir::Form::element)},
                                {"by_slice", by_slice},
                                {"mask", crossing_.is_mask},
                                {"channels", axes.channels},
                                {"last_x", accessors_.number(read_.shape[axes.x_axis] - 1)},
                                {"last_y", accessors_.number(read_.shape[axes.y_axis] - 1)},
                                {"rank", positions.size()},
                                {"position", positions},
                                {"arguments", accessors_.grid_arguments(read_.shape)}};
    return program_with(accessors_, expand(shaders::target, bindings));
  }

  const Crossing& crossing_;
  SizeTrace trace_;
  Sizes grid_;
  ir::Term read_{ir::Term::Kind::input, {}};
  Placement placement_{ir::PerTerm<Location>(1)};
  ShaderAccessors accessors_;
};

}  // namespace

plan::CrossingProgram crossing_program(const plan::Crossing& crossing, const DeviceProfile& device) {
  return CrossingWriter(crossing, device).write();
}

}  // namespace texelnet::compiler
