#pragma once

#include "core/normalization.hpp"
#include "formats/tflite/model_file.hpp"

// A model's metadata is a FlatBuffer of its own, in one of the model's buffers.
namespace texelnet::tflite {

// What gives the model's input at this position its values from a picture, with its quantisation. It never throws,
// since a model with damaged metadata still runs on tensors.
DeclaredNormalization declared_normalization(const ModelFile& file, Index position, const FileTensor& input);

}  // namespace texelnet::tflite
