#include "arrays.hpp"

namespace texelnet::python {
namespace {

// A source only points to these, so the Python object that made it keeps them.
using Pixels = nb::ndarray<const std::uint8_t, nb::ndim<3>, nb::c_contig, nb::device::cpu>;
using Plane = nb::ndarray<const std::uint8_t, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

template <class Picture>
std::array<int, 2> width_and_height(const Picture& picture) {
  return {static_cast<int>(picture.shape(1)), static_cast<int>(picture.shape(0))};
}

void set_pixels(Source& source, const Pixels& pixels) {
  const auto [width, height] = width_and_height(pixels);
  if (pixels.shape(2) == 4) {
    source.rgba(pixels.data(), width, height);
  } else {
    source.rgb(pixels.data(), width, height);
  }
}

void set_planes(Source& source, const Plane& y, const Plane& u, const Plane& v) {
  const auto [width, height] = width_and_height(y);
  source.yuv420(y.data(), u.data(), v.data(), width, height);
}

}  // namespace

void bind_frames(nb::module_& module) {
  nb::class_<Source>(module, "Source")
      .def(nb::init<>())
      .def("copy", [](const Source& source) { return source; })
      .def("tensor", [](Source& source, const Array& array) { source.tensor(to_tensor(array)); })
      .def("pixels", &set_pixels, nb::arg().noconvert())
      .def("yuv420", &set_planes, nb::arg().noconvert(), nb::arg().noconvert(), nb::arg().noconvert())
      .def("yuv_colors", enum_setter(&Source::yuv_colors))
      .def("texture", setter(&Source::texture))
      .def("flip", setter(&Source::flip))
      .def("region", setter(&Source::region))
      .def("rotate", setter(&Source::rotate))
      .def("size", setter(&Source::size))
      .def("mirror", setter(&Source::mirror))
      .def("fit", enum_setter(&Source::fit))
      .def("antialias", setter(&Source::antialias))
      .def("background", setter(&Source::background))
      .def("bgr", setter(&Source::bgr))
      .def("normalize", setter(&Source::normalize))
      .def("transform", &Source::transform);

  nb::class_<Target>(module, "Target")
      .def(nb::init<>())
      .def("discard", setter(&Target::discard))
      .def("texture", setter(&Target::texture))
      .def("framebuffer", setter(&Target::framebuffer))
      .def("flip", setter(&Target::flip))
      .def("scale", setter(&Target::scale))
      .def("channel", setter(&Target::channel))
      .def("blend", setter(&Target::blend));
}

}  // namespace texelnet::python
