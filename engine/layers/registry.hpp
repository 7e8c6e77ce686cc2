#pragma once

#include <map>
#include <memory>
#include <string>

#include "graph/operator.hpp"

namespace texelnet::layers {

// The built-in operators by name. Each file of layers adds its own.
using Registry = std::map<std::string, std::shared_ptr<const graph::Operator>>;

void add_activations(Registry& registry);
void add_arithmetic(Registry& registry);
void add_constant_operators(Registry& registry);
void add_conv_transpose(Registry& registry);
void add_convolutions(Registry& registry);
void add_grid_sample(Registry& registry);
void add_concat(Registry& registry);
void add_matrix_products(Registry& registry);
void add_normalizations(Registry& registry);
void add_pools(Registry& registry);
void add_reductions(Registry& registry);
void add_rearrangements(Registry& registry);
void add_reshapes(Registry& registry);
void add_resize(Registry& registry);
void add_slices(Registry& registry);
void add_softmax(Registry& registry);

}  // namespace texelnet::layers
