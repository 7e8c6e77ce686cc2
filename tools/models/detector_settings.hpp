#pragma once

#include <optional>
#include <string>

#include "models/label_file.hpp"
#include "models/metadata.hpp"

namespace texelnet::models {

// What a detector's file and its user say of it.
struct DetectorSettings {
  Metadata metadata;
  std::optional<LabelFile> labels = {};         // Without them, the metadata's serve.
  std::string box_layout = {};                  // If it is empty, the outputs must tell.
  std::string layout_control = "--box-layout";  // How the user gives that, for messages.
};

}  // namespace texelnet::models
