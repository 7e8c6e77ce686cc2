#include "texelnet/custom_layer.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "graph/graph.hpp"
#include "layers/lowering.hpp"
#include "shaders.hpp"

namespace texelnet {
namespace layers {
namespace {

struct CustomDefinition {
  std::string fragment;
  std::string vertex = {};
  std::map<std::string, float> constants = {};
  CustomLayer::ShapeFunction shape = {};
  CustomLayer::Reference reference = {};
};

std::string size_vector(const ir::Grid& grid) {
  return text("ivec4(", grid.width, ", ", grid.height, ", ", grid.channels, ", ", grid.images, ")");
}

// Its sizes are constants in the user's GLSL, so they are fixed.
class CustomKernel final : public ir::Kernel {
 public:
  CustomKernel(CustomDefinition definition, std::vector<Shape> inputs, Shape output)
      : definition_(std::move(definition)), inputs_(std::move(inputs)), output_(std::move(output)) {}

  KernelCode write(ir::Accessors& accessors, const ir::Variant& /*variant*/) const override {
    std::vector<std::string> fetches;
    std::vector<std::string> sizes;
    for (const Shape& input : inputs_) {
      fetches.push_back(accessors.fetch(static_cast<int>(fetches.size()), ir::Form::slice));
      sizes.push_back(size_vector(ir::Grid::of(input)));
    }
    std::string constants;
    for (const auto& [name, value] : definition_.constants)
      constants += text("const float ", name, " = ", ir::literal(value), ";\n");
    return {KernelCode::Computes::slice,
            shaders::custom,
            {{"inputs", inputs_.size()},
             {"fetch", fetches},
             {"size", sizes},
             {"output_size", size_vector(ir::Grid::of(output_))}},
            {},
            ir::UserCode{constants, definition_.fragment, definition_.vertex}};
  }

 private:
  CustomDefinition definition_;
  std::vector<Shape> inputs_;
  Shape output_;
};

class CustomOperator : public GpuOperator {
 public:
  explicit CustomOperator(CustomDefinition given) : definition(std::move(given)) {}

  Signature signature() const override { return {.max_inputs = 8}; }
  bool has_reference() const override { return static_cast<bool>(definition.reference); }

  std::vector<Operand> infer(const Call& call) const override {
    std::vector<Shape> shapes;
    for (int i = 0; i < call.count(); ++i) {
      require(call.has(i), "input ", i, " is missing");
      shapes.push_back(call.shape(i));
    }
    return {{definition.shape ? definition.shape(shapes) : shapes[0]}};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    std::vector<const Term*> inputs;
    std::vector<Shape> shapes;
    for (int i = 0; i < lowering.call.count(); ++i) {
      inputs.push_back(lowering.input(i));
      shapes.push_back(lowering.call.shape(i));
    }
    const CustomKernel kernel(definition, shapes, lowering.output_shape().fixed());
    return {lowering.terms.kernel(kernel, lowering.output_shape(), inputs)};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    std::vector<Tensor> inputs(call.count());
    for (int i = 0; i < call.count(); ++i) inputs[i] = call.value(i).cast(DataType::float32);
    const Tensor result = definition.reference(inputs);
    require(result.shape() == outputs[0].shape(), "its reference gave shape ", result.shape(), ", not ",
            outputs[0].shape());
    return {result};
  }

  const CustomDefinition definition;
};

// Operators are shared between copies of a layer, so each change makes a new one.
template <class Change>
CustomLayer& redefine(CustomLayer& layer, const Change& change) {
  graph::LayerData& data = graph::Access::edit(layer);
  CustomDefinition definition = static_cast<const CustomOperator&>(*data.definition).definition;
  change(definition);
  data.definition = std::make_shared<CustomOperator>(std::move(definition));
  return layer;
}

}  // namespace
}  // namespace layers

CustomLayer::CustomLayer(const std::string& op, std::string fragment_glsl)
    : Layer(graph::LayerData{
          op, std::make_shared<layers::CustomOperator>(layers::CustomDefinition{std::move(fragment_glsl)})}) {}

CustomLayer& CustomLayer::shape(ShapeFunction function) {
  return layers::redefine(*this, [&](auto& definition) { definition.shape = std::move(function); });
}

CustomLayer& CustomLayer::constant(const std::string& name, float value) {
  const auto is_word = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  require(!name.empty() && std::all_of(name.begin(), name.end(), is_word), "\"", name, "\" is not a GLSL name");
  require(std::isfinite(value), "the constant ", name, " must be finite");
  return layers::redefine(*this, [&](auto& definition) { definition.constants[name] = value; });
}

CustomLayer& CustomLayer::vertex_shader(std::string glsl) {
  return layers::redefine(*this, [&](auto& definition) { definition.vertex = std::move(glsl); });
}

CustomLayer& CustomLayer::reference(Reference function) {
  return layers::redefine(*this, [&](auto& definition) { definition.reference = std::move(function); });
}

}  // namespace texelnet
