// Making a network from layers and other networks.

#include "attributes.hpp"
#include "handles.hpp"

namespace c = texelnet::c;

namespace {

using texelnet::Value;

Value value_numbered(const texelnet_network& network, int32_t number) {
  if (number == -1) return {};
  if (number < 0 || number >= std::ssize(network.values))
    c::refuse("the network", "has no value " + std::to_string(number));
  return network.values[number];
}

void give_number(texelnet_network& network, const Value& value, int32_t* number) {
  *number = static_cast<int32_t>(network.values.size());
  network.values.push_back(value);
}

// `applied` is a layer or a network.
template <class Applied>
void apply_to_values(texelnet_network& network, const Applied& applied, std::span<const int32_t> inputs,
                     std::span<int32_t> outputs) {
  if (inputs.empty()) c::refuse("the list of inputs", "is empty");
  std::vector<Value> others;
  for (const int32_t number : inputs.subspan(1)) others.push_back(value_numbered(network, number));
  const std::vector<Value> results = value_numbered(network, inputs[0]).then_all(applied, others);
  for (size_t i = 0; i < outputs.size(); ++i) give_number(network, results[i], &outputs[i]);
}

}  // namespace

texelnet_status texelnet_network_create(texelnet_network** network) {
  return c::create(network, [] { return texelnet::to_handle({}); });
}

texelnet_status texelnet_network_add_input(texelnet_network* network, const char* name, int32_t type,
                                           const int64_t* shape, size_t rank, int32_t* value) {
  return c::guarded([&] {
    c::not_null(value, "the place for the value");
    const Value added = c::not_null(network, "the network")
                            ->network.input(c::not_null(name, "the input's name"), c::shape_of(shape, rank),
                                            static_cast<texelnet::DataType>(type));
    give_number(*network, added, value);
    network->inputs = network->network.inputs();
  });
}

texelnet_status texelnet_network_add_constant(texelnet_network* network, const texelnet_tensor* tensor,
                                              int32_t* value) {
  return c::guarded([&] {
    const Value added =
        c::not_null(network, "the network")->network.constant(c::not_null(tensor, "the tensor")->tensor);
    give_number(*network, added, c::not_null(value, "the place for the value"));
  });
}

texelnet_status texelnet_network_add_layer(texelnet_network* network, const char* op, const char* attributes,
                                           const int32_t* inputs, size_t input_count, int32_t* outputs,
                                           size_t output_count) {
  return c::guarded([&] {
    texelnet::Layer layer(c::not_null(op, "the layer's name"));
    if (attributes != nullptr) c::set_attributes(layer, attributes);
    if (static_cast<size_t>(static_cast<int>(output_count)) != output_count)
      c::refuse("the list of outputs", "is too long");
    layer.outputs(static_cast<int>(output_count));
    apply_to_values(*c::not_null(network, "the network"), layer, c::array_of(inputs, input_count, "the list of inputs"),
                    c::array_of(outputs, output_count, "the list of outputs"));
  });
}

texelnet_status texelnet_network_add_network(texelnet_network* network, const texelnet_network* applied,
                                             const int32_t* inputs, size_t input_count, int32_t* outputs,
                                             size_t output_count) {
  return c::guarded([&] {
    if (const size_t needed = c::not_null(applied, "the applied network")->output_names.size();
        output_count != needed) {
      c::refuse("the list of outputs",
                "must have room for " + std::to_string(needed) + ", not " + std::to_string(output_count));
    }
    apply_to_values(*c::not_null(network, "the network"), applied->network,
                    c::array_of(inputs, input_count, "the list of inputs"),
                    c::array_of(outputs, output_count, "the list of outputs"));
  });
}

texelnet_status texelnet_network_add_output(texelnet_network* network, const char* name, int32_t value) {
  return c::guarded([&] {
    c::not_null(network, "the network")
        ->network.output(c::not_null(name, "the output's name"), value_numbered(*network, value));
    network->output_names.emplace_back(name);
  });
}
