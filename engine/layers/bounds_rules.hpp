#pragma once

#include "ir/bounds.hpp"

// The ir::BoundsRule of each pointwise function that indices or quantised numbers are computed with.
namespace texelnet::layers::bounds {

using ir::Bounds;

Bounds sum(const Bounds& a, const Bounds& b, const Bounds& c = {});
Bounds difference(const Bounds& a, const Bounds& b, const Bounds& c = {});
Bounds product(const Bounds& a, const Bounds& b, const Bounds& c = {});
Bounds quotient(const Bounds& a, const Bounds& b, const Bounds& c = {});
Bounds whole_quotient(const Bounds& a, const Bounds& b, const Bounds& c = {});
Bounds truncated_rest(const Bounds& a, const Bounds& b, const Bounds& c = {});
Bounds floored_rest(const Bounds& a, const Bounds& b, const Bounds& c = {});
Bounds least(const Bounds& a, const Bounds& b, const Bounds& c = {});
Bounds greatest(const Bounds& a, const Bounds& b, const Bounds& c = {});
Bounds clipped(const Bounds& a, const Bounds& b, const Bounds& c);
Bounds selected(const Bounds& a, const Bounds& b, const Bounds& c);

// Of one operand.
Bounds negated(const Bounds& a, const Bounds& b = {}, const Bounds& c = {});
Bounds absolute(const Bounds& a, const Bounds& b = {}, const Bounds& c = {});
Bounds rectified(const Bounds& a, const Bounds& b = {}, const Bounds& c = {});
Bounds floored(const Bounds& a, const Bounds& b = {}, const Bounds& c = {});
Bounds ceiled(const Bounds& a, const Bounds& b = {}, const Bounds& c = {});
Bounds rounded(const Bounds& a, const Bounds& b = {}, const Bounds& c = {});
Bounds truncated(const Bounds& a, const Bounds& b = {}, const Bounds& c = {});
Bounds sign(const Bounds& a, const Bounds& b = {}, const Bounds& c = {});
Bounds fraction(const Bounds& a, const Bounds& b = {}, const Bounds& c = {});         // From 0 to 1.
Bounds signed_fraction(const Bounds& a, const Bounds& b = {}, const Bounds& c = {});  // From -1 to 1.

}  // namespace texelnet::layers::bounds
