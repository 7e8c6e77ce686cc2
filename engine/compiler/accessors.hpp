#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "compiler/placement.hpp"
#include "compiler/precisions.hpp"
#include "compiler/program_list.hpp"
#include "plan/plan.hpp"

namespace texelnet::compiler {

// Declares the GLSL functions through which one shader reads terms and tables, and notes what they need bound.
// accessors.cpp has the stored terms and the tables, and pending_accessors.cpp the terms that are evaluated.
class ShaderAccessors final : public ir::Accessors {
 public:
  // Its tables become the plan's textures from `first_table` on. Only a shader with a kernel needs the last two.
  ShaderAccessors(const Placement& placement, const DeviceProfile& device, int first_table = 0,
                  const Precisions* precisions = nullptr)
      : placement_(placement), device_(device), precisions_(precisions), first_table_(first_table) {}

  // Has a kernel write its code. The loops in the result are its own, and then those of the kernels that it fetches.
  ir::KernelCode write(const ir::Kernel& kernel, const ir::Variant& variant, std::vector<const ir::Term*> operands);

  // The loops of the pending kernels that have been evaluated since, for one slice.
  std::vector<ir::Turns> take_loops() { return std::exchange(loops_, {}); }

  std::string fetch(int operand, ir::Form form) override { return fetch(*operands_.at(operand), form); }
  ir::Addressing addressing(int operand, ir::Form form, Index x_multiple) override {
    return addressing(*operands_.at(operand), form, x_multiple);
  }
  ir::Addressing table(ir::Table table) override;
  ir::Addressing uniform_table(ir::Table table) override;
  std::string number(const Size& value) override;
  std::string size(const Size& value) override;
  std::string real(float value) override;
  void share_across_sizes() override { shares_ = true; }

  // For a shader with open sizes, so that a plan that grows can keep its program.
  void share_across_capacities() { shares_ = shares_all_offsets_ = true; }

  // As real(), of a quotient.
  std::string ratio(const Size& part, const Size& whole);

  // Fetches a term if it is stored, and evaluates it if not.
  std::string fetch(const ir::Term& term, ir::Form form);

  // Evaluates a slice of a term even if it is stored, as the pass that stores it must. For a pointwise term the
  // function may also be given an offset, as an Addressing's of_column() is.
  std::string evaluate(const ir::Term& term, Index x_multiple);

  // A function (Value given, int n, int c, int y, int x, int offset) that evaluates a pointwise term from a value of
  // `given`.
  std::string from_given(const ir::Term& term, const ir::Term& given, ir::Form form, Index x_multiple);

  // The same for a term that comes from `given` alone. Its selector is the last of the sizes so far.
  SharedActivation shared_activation(const ir::Term& term, const ir::Term& given, ir::Form form);

  // A layout's numbers, for the templates that read and write it.
  ir::Bindings layout_bindings(const ir::Layout& layout, const ir::OpenGrid& pitch);

  // The start of the shader, with all that has been declared, and what the shader must then be given.
  std::string declarations() const;
  const plan::Arguments& arguments() const { return arguments_; }
  const std::vector<TextureSpec>& tables() const { return tables_; }
  const std::optional<ir::Table>& uniform_rows() const { return uniform_rows_; }

 private:
  struct TexelAccessor {
    std::string fetch;
    ir::Addressing addressing;
    std::string of_aligned_column;  // For an x that starts a block.
    int pixels;                     // Of a block.

    ir::Addressing for_multiples_of(Index x_multiple) const;
  };

  bool is_stored(const ir::Term& term) const { return placement_.locations[term].is_stored(); }
  std::string new_name(const char* stem) { return text("tn_", stem, names_++); }
  std::string open_uniform(const Size& value, std::optional<Number> divisor);
  void declare(const char* source, const ir::Bindings& bindings);

  // These read stored terms.
  ir::Form stored_form(const ir::Term& term) const;
  const TexelAccessor& texels_of(const ir::Term& term);
  TexelAccessor declare_texels(const ir::Layout& layout, const ir::OpenGrid& pitch, int texture, const Extent& extent);
  std::string converted(const std::string& source, ir::Form from, ir::Form to);

  ir::Addressing addressing(const ir::Term& term, ir::Form form, Index x_multiple);

  // Notes that the shader may divide numbers up to this.
  void divides_up_to(Index value);

  // These evaluate terms. The one term that a chain of pointwise terms fetches is null if it fetches none or several.
  const ir::Term* only_fetched_by(const ir::Term& term) const;
  std::vector<const ir::Term*> chain_of(const ir::Term& term, const ir::Term* given) const;
  std::string evaluate(const ir::Term& term, ir::Form form);
  std::string evaluate_pointwise(const ir::Term& term, ir::Form form, const ir::Term* given, Index x_multiple);
  std::string fetch_call(const ir::Term& term, ir::Form form, Index x_multiple);
  std::string evaluate_remap(const ir::Term& term, ir::Form form);
  std::vector<std::string> mapped_positions(const ir::Term& term);
  std::string evaluate_kernel(const ir::Term& term);
  std::string evaluate_count(const ir::Term& term);
  std::string evaluate_reshape(const ir::Term& term, ir::Form form);
  std::string evaluate_concat(const ir::Term& term, ir::Form form);

  const Placement& placement_;
  const DeviceProfile& device_;
  const Precisions* precisions_;
  int first_table_;
  std::vector<const ir::Term*> operands_;  // Of the kernel that is being written.
  std::vector<ir::Turns> loops_;

  std::map<std::pair<int, ir::Form>, std::string> fetches_;  // By the term's id.
  std::map<int, TexelAccessor> texels_;                      // By the term's id.
  plan::Arguments arguments_;
  std::vector<TextureSpec> tables_;
  std::optional<ir::Table> uniform_rows_;
  std::string declarations_;
  int names_ = 0;
  bool shares_ = false;
  bool shares_offsets_ = false;  // Of index maps that cut a part out.
  bool shares_all_offsets_ = false;
  bool fetches_halves_ = false;
  bool has_long_axes_ = false;
  bool has_pointwise_terms_ = false;
};

}  // namespace texelnet::compiler
