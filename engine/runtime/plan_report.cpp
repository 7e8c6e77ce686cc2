#include "runtime/plan_report.hpp"

namespace texelnet::runtime {
namespace {

using compiler::Compilation;

// The other layers whose work the pass does.
std::vector<std::string> fused_layers(const compiler::Lowered& lowered, const compiler::Fused& pass) {
  std::set<int> nodes{pass.source->node, pass.result->node};
  for (const ir::Term* term : pass.pending) {
    if (!term->is_scalar()) nodes.insert(term->node);
  }
  std::vector<std::string> names;
  for (int number : nodes) {
    if (number < 0) continue;
    const graph::Node& node = lowered.graph.nodes[number];
    if (number == pass.source->node) {
      names.insert(names.end(), node.folded.begin(), node.folded.end());
    } else {
      names.push_back(node.name);
    }
  }
  return names;
}

// What a pass reads, for the estimate of its time.
struct Reads {
  Reads(const Compilation::Counts& counts, const ir::Variant& variant, const Numbers& numbers)
      : bytes(counts.weight_bytes) {
    std::vector<Index> each;
    for (const plan::Place& read : counts.reads) {
      each.push_back(read.form.room.shrunk_to(ir::Grid::of(numbers[read.shape])).tensor_bytes());
      bytes += each.back();
      swept_bytes += each.size() <= counts.swept ? each.back() : 0;
    }
    const auto fetch_from = [&](Storage storage) {
      texel_bits = std::max(texel_bits, texelnet::texel_bits(storage));
      has_only_halves = has_only_halves && storage == Storage::half;
    };
    if (variant.weights == ir::WeightSource::texture) fetch_from(variant.weight_storage);
    for (std::size_t i = 0; i < each.size(); ++i) {
      if (8 * each[i] >= *std::max_element(each.begin(), each.end())) fetch_from(counts.reads[i].form.room.storage);
    }
  }

  Index bytes;
  Index swept_bytes = 0;
  int texel_bits = 0;
  bool has_only_halves = true;
};

void add_pass(const LoadedPlan& loaded, std::size_t number, backends::DrawingReport& report) {
  const Compilation& compilation = loaded.compilation();
  const compiler::Task& task = compilation.schedule.tasks[number];
  const plan::Place& target = compilation.plan.passes[number].target;
  const std::vector<plan::Draw>& draws = loaded.player().bound_passes()[number].draws;
  const Numbers& numbers = loaded.player().numbers();

  Index blended = 0;
  Index flushes = 0;
  Index fragments = 0;
  for (const plan::Draw& draw : draws) {
    blended += draw.blends ? 1 : 0;
    flushes += draw.starts_job ? 1 : 0;
    fragments += draw.region.fragments();
  }
  std::vector<double> loops;
  for (const auto& [count, shared_by] : compilation.counts[number].loop_turns) {
    loops.push_back(static_cast<double>(numbers[count]) / static_cast<double>(shared_by));
  }
  const Index flops = numbers[compilation.counts[number].flops];
  const Shape shape = numbers[target.shape];
  const ir::Layout layout = target.form.room.shrunk_to(ir::Grid::of(shape));

  const graph::Node& node = compilation.lowered().node_of(*task.fused.source);
  const Reads reads(compilation.counts[number], task.variant, numbers);
  report.passes.push_back(Json::object({{"name", node.name},
                                        {"op", node.op},
                                        {"shape", Json::array(shape)},
                                        {"storage", name_of(layout.storage)},
                                        {"variant", task.variant.name()},
                                        {"fused", Json::array(fused_layers(compilation.lowered(), task.fused))},
                                        {"pages", layout.pages()},
                                        {"draws", draws.size()},
                                        {"blended_draws", blended},
                                        {"flushes", flushes},
                                        {"fragments", fragments},
                                        {"flops", flops},
                                        {"loops", Json::array(loops)},
                                        {"read_bytes", reads.bytes},
                                        {"swept_bytes", reads.swept_bytes},
                                        {"sweeps", task.variant.sweeps},
                                        {"texel_bits", reads.texel_bits},
                                        {"mediump", reads.has_only_halves && task.variant.is_mediump},
                                        {"texture", target.texture}}));
  report.draws += std::ssize(draws);
  report.blended_draws += blended;
  report.fragments += fragments;
  report.tensor_bytes += layout.tensor_bytes();
  report.flops += flops;
}

}  // namespace

void add_to_report(const LoadedPlan& loaded, backends::DrawingReport& report) {
  const Compilation& compilation = loaded.compilation();
  const plan::Plan& plan = compilation.plan;
  report.renderer = plan.device.renderer;
  std::set<int> textures;
  for (std::size_t i = 0; i < plan.passes.size(); ++i) {
    if (!loaded.player().bound_passes()[i].draws.empty()) add_pass(loaded, i, report);
    textures.insert(plan.passes[i].target.texture);
    report.constant_bytes += plan.passes[i].uniform_bytes;
  }
  for (const plan::Shaders& shaders : plan.programs) report.programs.insert(shaders.vertex + shaders.fragment);
  for (const plan::Failure& failure : plan.failures) report.checks.push_back(failure.message);
  for (const plan::Port& input : plan.inputs) report.input_bytes += input.place.form.room.bytes();
  std::set<const gl::Texture*> constants;  // Equal ones are held once.
  for (std::size_t i = 0; i < plan.textures.size(); ++i) {
    if (compilation.contents.textures[i].pack && constants.insert(&loaded.player().texture(i)).second)
      report.constant_bytes += bytes_of(plan.textures[i].extent, plan.textures[i].storage);
  }
  report.textures += std::ssize(textures);
  report.texture_bytes += compilation.placement.drawn_bytes;
  report.peak_live_bytes += compilation.placement.peak_live_bytes;
  report.shared_bytes += loaded.player().shared_bytes();
}

}  // namespace texelnet::runtime
