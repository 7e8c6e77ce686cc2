#pragma once

#include <string>
#include <vector>

#include "models/class_names.hpp"
#include "models/metadata.hpp"

namespace texelnet::program {

// What a model with metadata has found, as lines of text: a classifier's top five, a detector's best boxes, or else
// the range of each output.
std::string describe_findings(const models::Metadata& metadata, const std::vector<TensorInfo>& infos,
                              const std::vector<Tensor>& outputs);

// The output of a classifier that a labels file is for, and the names of its scores.
struct NamedScores {
  std::size_t output;
  models::ClassNames names;
};

// Throws if the file fits no output.
NamedScores find_scores(const std::vector<TensorInfo>& infos, const models::LabelFile& labels);

// The five likeliest labels. It applies a softmax, unless the model has.
std::string describe_classes(std::vector<float> scores, const models::ClassNames& names);

}  // namespace texelnet::program
