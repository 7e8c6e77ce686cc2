#include "boxes.hpp"

#include <cmath>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "inputs.hpp"

namespace texelnet::program {
namespace {

std::string describe_box(const models::Detection& box, const picture::Picture& photo) {
  const auto corner = [&](float x, float y) {
    return "(" + std::to_string(std::lround(x * static_cast<float>(photo.width))) + ", " +
           std::to_string(std::lround(y * static_cast<float>(photo.height))) + ")";
  };
  std::ostringstream line;
  line << std::fixed << std::setprecision(2) << std::setw(6) << 100 * box.score << "%  " << box.label << "  from "
       << corner(box.left, box.top) << " to " << corner(box.right, box.bottom) << '\n';
  return line.str();
}

}  // namespace

BoxedPhoto::BoxedPhoto(const Network& network, const RunFlags& flags, const models::DetectorSettings& settings)
    : detector_(given_inputs(network, flags.engine)),
      photo_(picture::load(flags.inputs[0])),
      inputs_(detector_.all().size(), models::DetectorInputs::size_tensor()) {
  const TensorInfo& input = detector_.all()[detector_.picture_index()];
  PortMetadata port = settings.metadata.input(detector_.picture_index());
  if (detector_.wants_signed_colours(network.output_names(), settings)) port.mean = port.deviation = {127.5F};
  inputs_[detector_.picture_index()] =
      picture_to_tensor(photo_, input, with_normalisation(flags.pictures, port, input.type));
}

void BoxedPhoto::save(const std::vector<models::Detection>& detections, const std::string& path) const {
  const picture::Marks marks{{}, detector_.in_fractions(detections)};
  picture::Picture marked = photo_;
  picture::draw(marks, marked);
  picture::save(marked, path);
  std::cout << "The photo with its boxes: " << path << '\n';
  for (const models::Detection& box : marks.boxes) std::cout << describe_box(box, photo_);
  if (marks.boxes.empty()) std::cout << "Nothing was detected. A lower --min-score shows less certain boxes.\n";
}

}  // namespace texelnet::program
