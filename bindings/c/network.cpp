#include "handles.hpp"
#include "texelnet/model.hpp"

namespace c = texelnet::c;

namespace {

// A port that was added after loading has none.
const char* alias_at(const std::vector<std::string>& aliases, size_t index) {
  return index < aliases.size() ? aliases[index].c_str() : "";
}

}  // namespace

texelnet_network* texelnet::to_handle(Network network) { return new texelnet_network{std::move(network)}; }

texelnet_status texelnet_network_load(const char* path, texelnet_network** network) {
  return texelnet_network_load_signature(path, "", network);
}

texelnet_status texelnet_network_load_bytes(const void* bytes, size_t size, texelnet_network** network) {
  return texelnet_network_load_signature_bytes(bytes, size, "", network);
}

texelnet_status texelnet_network_load_signature(const char* path, const char* signature, texelnet_network** network) {
  return c::create(network, [&] {
    return texelnet::to_handle(
        texelnet::load_model(std::string(c::not_null(path, "the path")), c::not_null(signature, "the signature")));
  });
}

texelnet_status texelnet_network_load_signature_bytes(const void* bytes, size_t size, const char* signature,
                                                      texelnet_network** network) {
  return c::create(network, [&] {
    const auto model = c::array_of(static_cast<const std::byte*>(bytes), size, "the model");
    return texelnet::to_handle(texelnet::load_model(model, c::not_null(signature, "the signature")));
  });
}

texelnet_status texelnet_network_decoder(const texelnet_network* network, int top_tokens, texelnet_network** decoder) {
  return c::create(decoder,
                   [&] { return to_handle(c::not_null(network, "the network")->network.decoder(top_tokens)); });
}

size_t texelnet_network_input_count(const texelnet_network* network) {
  return network != nullptr ? network->inputs.size() : 0;
}

texelnet_status texelnet_network_input(const texelnet_network* network, size_t index, const char** name, int32_t* type,
                                       const int64_t** shape, size_t* rank) {
  return c::guarded([&] { c::describe(c::not_null(network, "the network")->inputs, index, name, type, shape, rank); });
}

size_t texelnet_network_output_count(const texelnet_network* network) {
  return network != nullptr ? network->output_names.size() : 0;
}

texelnet_status texelnet_network_output_name(const texelnet_network* network, size_t index, const char** name) {
  return c::guarded([&] {
    const std::vector<std::string>& names = c::not_null(network, "the network")->output_names;
    if (index >= names.size()) c::refuse("the network", "has no output " + std::to_string(index));
    *c::not_null(name, "the place for the name") = names[index].c_str();
  });
}

texelnet_status texelnet_network_input_alias(const texelnet_network* network, size_t index, const char** alias) {
  return c::guarded([&] {
    if (index >= c::not_null(network, "the network")->inputs.size()) {
      c::refuse("the network", "has no input " + std::to_string(index));
    }
    *c::not_null(alias, "the place for the alias") = alias_at(network->input_aliases, index);
  });
}

texelnet_status texelnet_network_output_alias(const texelnet_network* network, size_t index, const char** alias) {
  const texelnet_status status = texelnet_network_output_name(network, index, alias);
  if (status == TEXELNET_OK) *alias = alias_at(network->output_aliases, index);
  return status;
}

void texelnet_network_destroy(texelnet_network* network) { delete network; }
