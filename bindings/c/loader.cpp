#include "handles.hpp"

namespace c = texelnet::c;

texelnet_status texelnet_loader_create(texelnet_loader** loader) {
  return c::create(loader, [&] { return new texelnet_loader; });
}

texelnet_status texelnet_loader_append(texelnet_loader* loader, const char* file, const void* bytes, size_t size) {
  return c::guarded([&] {
    const auto piece = c::array_of(static_cast<const std::byte*>(bytes), size, "the bytes");
    c::not_null(loader, "the loader")->loader.append(c::not_null(file, "the file"), piece);
  });
}

texelnet_status texelnet_loader_external_file(texelnet_loader* loader, size_t index, const char** file) {
  return c::guarded([&] {
    const std::vector<std::string> files = c::not_null(loader, "the loader")->loader.external_files();
    *c::not_null(file, "the place for the name") =
        index < files.size() ? (loader->answer = files[index]).c_str() : nullptr;
  });
}

texelnet_status texelnet_loader_constant(texelnet_loader* loader, const char* input, const texelnet_tensor* value) {
  return c::guarded([&] {
    c::not_null(loader, "the loader")
        ->loader.constant(c::not_null(input, "the input"), c::not_null(value, "the tensor")->tensor);
  });
}

texelnet_status texelnet_loader_onnx_metadata(texelnet_loader* loader, const char** json) {
  return c::guarded([&] {
    const std::string metadata = c::not_null(loader, "the loader")->loader.onnx_metadata();
    *c::not_null(json, "the place for the JSON") = (loader->answer = metadata).c_str();
  });
}

texelnet_status texelnet_loader_network(const texelnet_loader* loader, const char* signature,
                                        texelnet_network** network) {
  return c::create(network, [&] {
    return to_handle(c::not_null(loader, "the loader")->loader.network(c::not_null(signature, "the signature")));
  });
}

void texelnet_loader_destroy(texelnet_loader* loader) { delete loader; }
