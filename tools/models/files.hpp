#pragma once

#include <string>

#include "models/label_file.hpp"
#include "models/metadata.hpp"

namespace texelnet::models {

// Empty for a model of another format. What cannot be read gets a warning, since the model runs without it.
Metadata read_metadata(const std::string& model, const std::string& signature = "");

// Throws std::runtime_error, with a message that names the file and the cause.
LabelFile load_labels(const std::string& path);

}  // namespace texelnet::models
