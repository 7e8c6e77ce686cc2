#include "compiler/outline.hpp"

#include "graph/rewrite.hpp"
#include "layers/decoder_products.hpp"

namespace texelnet::compiler {

Outline::Outline(const graph::Graph& resolved, const DeviceProfile& actual, Settings given)
    : settings(std::move(given)),
      device(actual.as_asked_by(settings)),
      lowered(graph::merge_siblings(layers::with_decoder_products(graph::rewrite(resolved)))),
      precisions(choose_precisions(lowered, settings)),
      fusion(fuse(lowered, device, settings)),
      shortlists(make_shortlists(fusion, precisions, device, settings)) {}

}  // namespace texelnet::compiler
