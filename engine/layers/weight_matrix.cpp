#include "layers/weight_matrix.hpp"

namespace texelnet::layers {

CodeReader::CodeReader(WeightMatrix given)
    : matrix(std::move(given)),
      bytes_(matrix.codes),
      shift_(matrix.codes.type() == DataType::int8 ? 128 : 0),
      reals_(matrix.codes),
      zero_points_(matrix.zero_points),
      scales_(matrix.scales ? matrix.scales : Tensor({}, {1})) {}

float CodeReader::zero_point(Index output, Index group) const {
  return zero_points_[matrix.zero_points.size() == 1 ? 0 : output * matrix.groups() + group] +
         static_cast<float>(shift_);
}

float CodeReader::scale(Index output, Index group) const {
  return scales_[matrix.scales ? output * matrix.groups() + group : 0];
}

float CodeReader::weight(Index output, Index input) const {
  const Index group = input / matrix.group_size;
  return (code(output, input) - zero_point(output, group)) * scale(output, group);
}

bool CodeReader::has_plain_words() const {
  return matrix.bits >= 4 && shift_ == 0 && matrix.input_step == 1 && matrix.output_step % 8 == 0;
}

}  // namespace texelnet::layers
