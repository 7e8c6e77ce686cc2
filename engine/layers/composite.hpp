#pragma once

#include <deque>
#include <string>
#include <vector>

#include "layers/lowering.hpp"
#include "texelnet/layer.hpp"

namespace texelnet::layers {

// A tensor inside a Composite. Reals are float32 there, so that nothing is rounded half way.
struct PartData {
  Operand operand;
  int input = -1;                      // Which of the call's inputs it is, if any.
  mutable const Term* term = nullptr;  // For inputs and constants, made when first read.

  const Sizes& shape() const { return operand.sizes; }
  Size size(int axis) const { return operand.sizes[axis]; }
  int rank() const { return rank_of(operand.sizes); }
};

// Null stands for an input that is left out.
using Part = const PartData*;
using Parts = std::vector<Part>;

// Applies other layers on behalf of a Composite. It finds their shapes, and their terms or values if those are wanted.
class Composer {
 public:
  enum class Wants { shapes, terms, values };

  // `lowering` is needed only for terms.
  Composer(const Call& of, Wants wants, const Lowering* lowering = nullptr);

  Part input(int i) const { return call.has(i) ? &parts_[i] : nullptr; }
  Part needed(int i) const;  // It throws if the input is left out.
  Part constant(const Tensor& value);
  Part scalar(float value);
  Part list(const Sizes& values);
  Part list(std::initializer_list<Size> values);
  Part integer(const Size& value);
  Part real(const Size& value);

  // The reals 0, 1, 2 and so on along one axis of this rank.
  Part counting(const Size& count, int axis, int rank);

  Part apply(const Layer& layer, const Parts& inputs);
  Part apply(const Layer& layer, std::initializer_list<Part> inputs);
  Part apply(const char* op, std::initializer_list<Part> inputs);

  Part reshape(Part x, const Sizes& shape);
  Part reshape(Part x, std::initializer_list<Size> shape);
  Part expand(Part x, const Sizes& shape);
  Part transpose(Part x, const Integers& order);
  Part transpose(Part x, std::initializer_list<Index> order);
  Part slice(Part x, Index axis, const Size& start, const Size& end, Index step = 1);
  Part concat(const Parts& parts, Index axis);

  // Replaces an axis by two: the windows along it, and the positions in each.
  Part windows(Part x, int axis, Index length, Index stride, Index dilation = 1);

  // As those of Terms.
  Part to_columns(Part rows);
  Part from_columns(Part columns, const Sizes& shape);

  // Gives it 32 bits if it is stored. The second does that for all that has been applied so far.
  Part precise(Part x);
  void keep_all_precise();

  // As Terms::check(), for a real number that must be zero.
  void require_zero(Part x, const char* offence);

  // Only where terms are wanted: for a kernel of the layer's own.
  ir::Terms& terms() const { return lowering_->terms; }
  Part part_of(const Term* term);

  // As Terms::need_only_if().
  void need_only_if(const Size& truth);

  const Term* term_of(Part x) const;
  Wants wants() const { return wants_; }

  // As Operator::steps(), for all that has been applied.
  double work() const { return work_; }

  const Call& call;

 private:
  Wants wants_;
  const Lowering* lowering_;
  std::deque<PartData> parts_;
  double work_ = 0;
  std::size_t first_term_ = 0;
};

// A layer that is made of others. Its shapes, its terms and its reference all follow from one function, which may look
// at its inputs' shapes but not at their values, unless the signature makes them constants.
class Composite : public GpuOperator {
 public:
  using Compose = Parts (*)(Composer&);

  // Real outputs have the type of the input `typed_like`.
  Composite(Signature signature, Compose compose, int typed_like = 0)
      : signature_(signature), compose_(compose), typed_like_(typed_like) {}

  Signature signature() const override { return signature_; }
  const void* identity() const override { return reinterpret_cast<const void*>(compose_); }
  std::vector<Operand> infer(const Call& call) const override;
  std::vector<const Term*> lower(const Lowering& lowering) const override;
  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override;
  double steps(const Call& call, const Sizes& output) const override;

 private:
  Signature signature_;
  Compose compose_;
  int typed_like_;
};

}  // namespace texelnet::layers
