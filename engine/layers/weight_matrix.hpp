#pragma once

#include <cstddef>
#include <cstring>
#include <memory>

#include "core/elements.hpp"
#include "graph/operator.hpp"

namespace texelnet::layers {

// Weights as a model holds them. They are real numbers, or codes that each stand for (code - zero point) * scale.
struct WeightMatrix {
  Index inputs;
  Index outputs;
  int bits;      // Of a code: 2, 4 or 8. For real numbers it is 0.
  Tensor codes;  // Those, or else bytes, signed only if each is one code. The first code of a byte is in its low bits.

  // In codes: how far apart the weights of neighbouring inputs lie, and those of neighbouring outputs.
  Index input_step;
  Index output_step;

  // So many neighbouring inputs of one output share a zero point and a scale. With several groups, a multiple of 8.
  Index group_size = inputs;
  Tensor zero_points = Tensor({}, {0});  // One for all, or {outputs, groups}.
  Tensor scales = {};                    // {outputs, groups}. Without them, codes are integers, and so is a product.

  Index groups() const { return ceil_div(inputs, group_size); }
  bool is_real() const { return bits == 0; }
  bool gives_integers() const { return !is_real() && !scales; }
};

// Number `position` of the codes of this many bits that are packed in `bytes`.
inline int code_at(const ByteReader& bytes, Index position, int bits) {
  return std::to_integer<int>(*bytes.at(position * bits / 8) >> (position * bits % 8)) & ((1 << bits) - 1);
}

// Reads a matrix with its codes and zero points shifted so that no code is negative.
class CodeReader {
 public:
  explicit CodeReader(WeightMatrix given);

  float code(Index output, Index input) const {
    const Index position = output * matrix.output_step + input * matrix.input_step;
    return matrix.is_real() ? reals_[position] : static_cast<float>(code_at(bytes_, position, matrix.bits) ^ shift_);
  }
  float zero_point(Index output, Index group) const;
  float scale(Index output, Index group) const;
  float weight(Index output, Index input) const;

  // Whether a texture can take each output's codes as they lie, a word at a time. If so, the second gives them.
  bool has_plain_words() const;
  std::uint32_t word(Index output, Index position) const {
    std::uint32_t codes = 0;
    std::memcpy(&codes, bytes_.at(output * matrix.output_step * matrix.bits / 8 + 4 * position), sizeof codes);
    return codes;
  }

  WeightMatrix matrix;

 private:
  ByteReader bytes_;
  int shift_;
  FloatReader reals_;
  FloatReader zero_points_;
  FloatReader scales_;
};

}  // namespace texelnet::layers
