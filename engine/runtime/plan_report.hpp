#pragma once

#include "backends/drawing_report.hpp"
#include "runtime/loaded_plan.hpp"

namespace texelnet::runtime {

// At the sizes that it is bound to.
void add_to_report(const LoadedPlan& loaded, backends::DrawingReport& report);

}  // namespace texelnet::runtime
