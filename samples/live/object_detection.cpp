// The camera's texture goes to a detector that the user picks, and boxes with labels come back.

#include "live/object_detection.hpp"

namespace live {
namespace {

namespace tn = texelnet;

tn::Options with_shapes(tn::Options options, const std::vector<tn::TensorInfo>& inputs) {
  for (const tn::TensorInfo& input : inputs) options.shape(input.name, input.shape);
  return options;
}

}  // namespace

ObjectDetector::ObjectDetector(const tn::Network& model, const tn::models::DetectorSettings& settings,
                               const tn::Context& context, const tn::Options& options)
    : inputs_(model.inputs()),
      engine_(model, context, with_shapes(options, inputs_.all())),
      outputs_(engine_.outputs(), settings),
      colours_(inputs_.normalisation(model.output_names(), settings)) {}

std::vector<tn::models::Detection> ObjectDetector::find(const tn::Source& camera, float least_score) {
  std::vector<tn::Source> sources(inputs_.all().size(), tn::Source().tensor(tn::models::DetectorInputs::size_tensor()));
  tn::Source& picture = sources[inputs_.picture_index()];
  picture = camera;
  picture.fit(tn::Fit::stretch).antialias();
  if (colours_) {
    const auto [mean, deviation] = *colours_;
    picture.normalize({mean, mean, mean}, {deviation, deviation, deviation});
  }

  engine_.submit(sources);
  return inputs_.in_fractions(outputs_.read(engine_.wait(), least_score));
}

}  // namespace live
