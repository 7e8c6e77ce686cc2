#include "compiler/outline.hpp"

#include "graph/rewrite.hpp"

namespace texelnet::compiler {

Outline::Outline(const graph::Graph& resolved, const DeviceProfile& actual, Settings given)
    : settings(std::move(given)),
      device(actual.as_asked_by(settings)),
      lowered(graph::rewrite(resolved)),
      precisions(choose_precisions(lowered, settings)),
      fusion(fuse(lowered, device, settings)),
      shortlists(make_shortlists(fusion, precisions, device, settings)) {}

}  // namespace texelnet::compiler
