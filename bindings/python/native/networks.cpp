#include "arrays.hpp"
#include "gil.hpp"

namespace texelnet::python {
namespace {

using PlainAttribute = std::variant<std::int64_t, float, std::string, Integers, std::vector<float>>;
using FileBytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

std::span<const std::byte> span_of(const FileBytes& bytes) {
  return std::as_bytes(std::span(bytes.data(), bytes.size()));
}

nb::dict to_dict(const std::map<std::string, Attribute>& attributes) {
  nb::dict converted;
  const auto to_object = []<class Held>(const Held& value) {
    if constexpr (std::is_same_v<Held, Tensor>) {
      return to_array(value);
    } else {
      return nb::cast(value);
    }
  };
  for (const auto& [name, value] : attributes) converted[nb::cast(name)] = std::visit(to_object, value);
  return converted;
}

void bind_layers(nb::module_& module) {
  nb::class_<Layer>(module, "Layer")
      .def(nb::init<const std::string&>())
      .def("set",
           [](Layer& layer, const std::string& name, const PlainAttribute& value) {
             std::visit([&](const auto& held) { layer.set(name, held); }, value);
           })
      .def("set_array",
           [](Layer& layer, const std::string& name, const Array& value) { layer.set(name, to_tensor(value)); })
      .def("operand", [](Layer& layer, int position, const Array& value) { layer.operand(position, to_tensor(value)); })
      .def("outputs", setter(&Layer::outputs))
      .def("named", setter(&Layer::named))
      .def("stride", setter<Layer, Integers>(&Layer::stride))
      .def("dilation", setter<Layer, Integers>(&Layer::dilation))
      .def("pad", setter<Layer, Integers>(&Layer::pad))
      .def("groups", setter(&Layer::groups))
      .def("transposed", setter(&Layer::transposed));

  nb::class_<CustomLayer, Layer>(module, "CustomLayer")
      .def(nb::init<const std::string&, std::string>())
      .def("shape", setter(&CustomLayer::shape))
      .def("constant", setter(&CustomLayer::constant))
      .def("vertex_shader", setter(&CustomLayer::vertex_shader))
      .def("reference", [](CustomLayer& layer, const std::function<Array(nb::list)>& compute) {
        layer.reference([compute](const std::vector<Tensor>& inputs) {
          const nb::gil_scoped_acquire locked;
          return to_tensor(compute(to_arrays(inputs)));
        });
      });
}

void bind_graphs(nb::module_& module) {
  using Values = std::vector<Value>;
  nb::class_<Value>(module, "Value")
      .def(nb::init<>())
      .def("then_layer", nb::overload_cast<const Layer&, const Values&>(&Value::then_all, nb::const_))
      .def("then_network", nb::overload_cast<const Network&, const Values&>(&Value::then_all, nb::const_));
  module.def("gaussian_blur", &gaussian_blur);
  module.def("suppress_non_maxima", &suppress_non_maxima);
  module.def("swap_red_blue", &swap_red_blue);

  nb::class_<Network>(module, "Network")
      .def(nb::init<>())

      .def("input", [](Network& network, const std::string& name, const Shape& shape,
                       int type) { return network.input(name, shape, static_cast<DataType>(type)); })
      .def("constant", [](Network& network, const Array& value) { return network.constant(to_tensor(value)); })
      .def("output", &Network::output)
      .def("decoder", &Network::decoder)
      .def("inputs", [](const Network& network) { return described(network.inputs()); })
      .def("output_names", &Network::output_names)
      .def("input_aliases", &Network::input_aliases)
      .def("output_aliases", &Network::output_aliases);
}

void bind_onnx_options(nb::module_& module) {
  nb::class_<OnnxOptions>(module, "OnnxOptions")
      .def(nb::init<>())
      .def("constant", [](OnnxOptions& options, const std::string& input,
                          const Array& value) { options.constant(input, to_tensor(value)); })
      .def("custom_operator", [](OnnxOptions& options, const std::string& domain, const std::string& name,
                                 const std::function<Layer(nb::dict)>& make) {
        options.custom_operator(domain, name, [make](const std::map<std::string, Attribute>& attributes) {
          const nb::gil_scoped_acquire locked;
          return make(to_dict(attributes));
        });
      });
}

// `Given` is how Python names a file or hands its bytes over, and `unwrap` makes of that what C++ takes.
template <class Given, class Unwrap>
void bind_loaders(nb::module_& module, Unwrap unwrap) {
  module.def(
      "load_model",
      [unwrap](const Given& given, const OnnxOptions* options, const std::string& signature) {
        const auto file = unwrap(given);
        const WithoutGil unlocked(Uses::cpu);
        return options != nullptr ? load_onnx(file, *options) : load_model(file, signature);
      },
      nb::arg(), nb::arg().none(), nb::arg());
  module.def("load_safetensors", [unwrap](const Given& given) {
    const auto file = unwrap(given);
    std::map<std::string, Tensor> tensors;
    {
      const WithoutGil unlocked(Uses::cpu);
      const Weights weights = load_safetensors(file);
      for (const std::string& name : weights.names()) tensors[name] = weights[name];
    }
    nb::dict arrays;
    for (auto& [name, tensor] : tensors) arrays[nb::cast(name)] = to_array(std::move(tensor));
    return arrays;
  });
}

}  // namespace

void bind_networks(nb::module_& module) {
  bind_layers(module);
  bind_graphs(module);
  bind_onnx_options(module);
  bind_loaders<nb::bytes>(module, path_of);
  bind_loaders<FileBytes>(module, span_of);
  module.def("onnx_metadata", [](const FileBytes& bytes) { return onnx_metadata(span_of(bytes)); });
  module.def("tflite_metadata", [](const FileBytes& bytes, const std::string& signature) {
    return tflite_metadata(span_of(bytes), signature);
  });
}

}  // namespace texelnet::python
