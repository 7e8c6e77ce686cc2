#pragma once

#include "formats/tflite/rules.hpp"

// In the file, being quantised is a property of a tensor, and any operator may read or write one. We hold such a tensor
// as real numbers, rounded and saturated to its steps.
namespace texelnet::tflite {

// Between a tensor's integers and the numbers that they stand for. Both do nothing to one that is not quantised.
Symbol to_real(importing::Builder& builder, const Symbol& integers, const FileTensor& tensor);
Symbol to_stored(importing::Builder& builder, const Symbol& reals, const FileTensor& tensor);

// For an operator that LiteRT applies to the integers themselves, whatever steps its inputs declare.
void give_inputs_the_steps_of_the_result(Node& node);

// For the weights of an operator that gives floats. The first converters marked those as uint8, though they are signed.
void take_bytes_as_signed(Node& node, std::size_t input);

// Runs the rule, and rounds its results to the steps of the operator's outputs.
void apply_to_real_numbers(const Rule& rule, Node& node);

}  // namespace texelnet::tflite
