#include "runtime/precision_search.hpp"

#include <algorithm>
#include <cmath>

#include "backends/comparison.hpp"
#include "compiler/chooser.hpp"
#include "core/data_type.hpp"
#include "core/half.hpp"
#include "runtime/loaded_plan.hpp"

namespace texelnet::runtime {
namespace {

using ir::Term;

// Later frames may be louder than the samples.
constexpr float loudest_in_halves = max_half / 4;

// Relative L2 errors: the most that is accepted, and about what one rounding to fp16 leaves.
constexpr double acceptable_error = 2e-2;
constexpr double rounding_error = 3e-4;

// A pass that makes errors this many times as large cancels digits. Others only let them pile up.
constexpr double least_cancelling_gain = 8;

// The network under one choice, ready to draw.
struct Candidate {
  Candidate(const graph::Graph& graph, gl::Device& device, const Settings& settings)
      : outline(std::make_shared<compiler::Outline>(graph, device.driver().profile, settings)),
        loaded(LoadedPlan::trial(std::make_shared<compiler::Compilation>(outline), device)) {}

  // Draws passes until one gives the term of this id. Plans of one network store the same terms, in the same order.
  Tensor draw_up_to(int id) {
    do {
      loaded->player().draw(next_pass, next_pass + 1);
    } while (loaded->compilation().result(next_pass++).id != id);
    return loaded->read_result(next_pass - 1);
  }

  bool has_skipped() const { return loaded->player().bound_passes()[next_pass - 1].draws.empty(); }

  void start(const std::vector<Tensor>& sample) {
    loaded->load(sample);
    next_pass = 0;
  }

  // It ignores the checks on the GPU.
  std::vector<Tensor> run(const std::vector<Tensor>& sample) {
    start(sample);
    loaded->player().draw();
    return loaded->read_outputs();
  }

  // Puts other values in place of the last pass's.
  void overwrite(const Tensor& values) const {
    const player::Held result = loaded->player().result_of(next_pass - 1);
    const ir::Layout& layout = result.port->layout;
    ir::Texels texels(layout.bytes() / 4);
    pack(layout, result.port->grid, values.floats(), texels.data());
    result.surface->texture().upload(layout.extent(), texels.data(), gl::LastRow::with_the_rest);
  }

  const std::shared_ptr<const compiler::Outline> outline;
  const std::unique_ptr<LoadedPlan> loaded;
  std::size_t next_pass = 0;
};

// Whether the values are too loud for fp16, or so quiet that much of them would be lost. Some GPUs take all below the
// smallest normal half for zero.
bool is_outside_halves(const Tensor& tensor) {
  const Tensor values = tensor.cast(DataType::float32);
  double all = 0;
  double lost = 0;
  for (const double value : values.floats()) {
    if (!std::isfinite(value)) continue;
    if (std::abs(value) > loudest_in_halves) return true;
    all += value * value;
    if (std::abs(value) < min_normal_half) lost += value * value;
  }
  return lost > all * acceptable_error * acceptable_error;
}

class Search {
 public:
  Search(const graph::Graph& graph, gl::Device& device, const Settings& settings)
      : graph_(graph),
        device_(device),
        settings_(settings),
        exact_(graph, device, in_fp32(settings)),
        outline_(*exact_.outline),
        chooser_(outline_, settings_.precision_choice) {}

  PrecisionChoice run() {
    for (const std::vector<Tensor>& sample : settings_.samples) choose_by_range(sample);
    // Each round reaches twice as far back from the passes that go wrong. The last takes all that there is.
    const auto passes = static_cast<int>(outline_.fusion.passes.size());
    for (int reach = 1; !is_good_enough(reach); reach *= 2) {
      if (reach > passes) return chooser_.everything();
    }
    return settings_.precision_choice;
  }

 private:
  struct Fault {
    const Term* result;
    bool cancels;
  };

  static Settings in_fp32(Settings settings) {
    settings.precision = settings.arithmetic = Precision::fp32;
    settings.names_precision = true;
    return settings;
  }

  void choose_by_range(const std::vector<Tensor>& sample) {
    exact_.start(sample);
    const auto look_at = [&](const Term& term, const Tensor& values) {
      if (!outline_.precisions.is_raised[term] && is_outside_halves(values)) chooser_.add_tensor(term);
    };
    for (std::size_t i = 0; i < sample.size(); ++i) look_at(*outline_.lowered.inputs[i], sample[i]);
    for (const compiler::Fused& pass : outline_.fusion.passes) {
      const Tensor values = exact_.draw_up_to(pass.result->id);
      if (!exact_.has_skipped()) look_at(*pass.result, values);
    }
  }

  // If the present choice is not, it adds to it.
  bool is_good_enough(int reach) {
    const gl::Device::Scope scope(device_);  // Its end deletes the round's objects.
    Candidate trial(graph_, device_, settings_);
    bool is_good = true;
    for (const std::vector<Tensor>& sample : settings_.samples) {
      if (outputs_agree(trial.run(sample), exact_.run(sample))) continue;
      is_good = false;
      const std::vector<Fault> faults = find_faults(trial, sample);
      const bool any_cancels = std::any_of(faults.begin(), faults.end(), std::mem_fn(&Fault::cancels));
      for (const Fault& fault : faults) {
        if (fault.cancels || !any_cancels) chooser_.add_sources(*fault.result, reach);
      }
    }
    return is_good;
  }

  static bool outputs_agree(const std::vector<Tensor>& actual, const std::vector<Tensor>& expected) {
    return std::equal(actual.begin(), actual.end(), expected.begin(), [](const Tensor& a, const Tensor& b) {
      if (is_floating(b.type())) return backends::relative_error(a, b) <= acceptable_error;
      return static_cast<double>(backends::differing_integers(a, b)) <=
             acceptable_error * static_cast<double>(b.size());
    });
  }

  // Draws both networks in step. A result that goes wrong is put right, so that it does not hide later faults.
  std::vector<Fault> find_faults(Candidate& trial, const std::vector<Tensor>& sample) {
    trial.start(sample);
    exact_.start(sample);
    ir::PerTerm<double> errors(outline_.lowered.terms.all().size());
    std::vector<Fault> faults;
    for (const compiler::Fused& pass : outline_.fusion.passes) {
      const Tensor expected = exact_.draw_up_to(pass.result->id);
      const double error = backends::relative_error(trial.draw_up_to(pass.result->id), expected);
      if (exact_.has_skipped()) continue;
      if (error <= acceptable_error) {
        errors[*pass.result] = error;
        continue;
      }
      double brought = rounding_error;
      for (const Term* read : pass.reads) brought = std::max(brought, errors[*read]);
      faults.push_back({pass.result, error > least_cancelling_gain * brought});
      trial.overwrite(expected);
    }
    return faults;
  }

  const graph::Graph& graph_;
  gl::Device& device_;
  Settings settings_;

  Candidate exact_;
  const compiler::Outline& outline_;
  compiler::Chooser chooser_;
};

}  // namespace

PrecisionChoice search_precision(const graph::Graph& graph, gl::Device& device, const Settings& settings) {
  const gl::Device::Scope scope(device);
  // What is absorbed here may be stored at another size, or on another device.
  Settings apart = settings;
  apart.hints[Hint::passes_absorb] = "0";
  return Search(compiler::without_rounding(graph), device, apart).run();
}

}  // namespace texelnet::runtime
