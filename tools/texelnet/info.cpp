#include <algorithm>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "commands.hpp"
#include "inputs.hpp"
#include "models/files.hpp"
#include "table.hpp"
#include "tensors.hpp"
#include "texelnet/backends.hpp"
#include "texelnet/error.hpp"

namespace texelnet::program {
namespace {

using Report = nlohmann::ordered_json;

std::string plain_text(const Report& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (!value.is_array()) return value.dump();
  std::string list;
  for (const Report& item : value) list += (list.empty() ? "" : ", ") + plain_text(item);
  return list;
}

std::string scaled(const Report& count, double unit, const char* name) {
  std::ostringstream out;
  out << std::fixed << std::setprecision(2) << count.get<double>() / unit << ' ' << name;
  return out.str();
}

void print_device(const Report& device) {
  Table rows;
  const auto add_fields = [&](const Report& object) {
    for (const auto& field : object.items()) {
      if (field.value().is_object() || field.key() == "version") continue;
      std::string name = field.key();
      std::replace(name.begin(), name.end(), '_', ' ');
      rows.push_back({name, plain_text(field.value())});
    }
  };
  add_fields(device);
  if (device.contains("limits")) {
    rows.emplace_back();
    add_fields(device.at("limits"));
  }
  print_table(rows);
}

void print_ports(const Engine& engine, const Report& plan) {
  Table rows;
  for (const TensorInfo& port : engine.inputs()) {
    rows.push_back({"input", port.name, to_string(port.shape), to_string(port.type)});
  }
  const std::size_t first_output = rows.size();
  for (const TensorInfo& port : engine.outputs()) {
    rows.push_back({"output", port.name, to_string(port.shape), to_string(port.type)});
  }
  for (const std::size_t position : plan.at("host_outputs")) rows[first_output + position][2].insert(0, "at most ");
  rows.emplace_back();
  print_table(rows);
}

void print_partitions(const Report& partitions, bool lists_gl) {
  Table rows{{"partition", "backend", "layer", "name", "shape", "why"}};
  int number = 0;
  for (const Report& partition : partitions) {
    ++number;
    if (!lists_gl && partition.at("backend") == "gl") continue;
    for (const Report& layer : partition.at("layers")) {
      rows.push_back({std::to_string(number), plain_text(partition.at("backend")), plain_text(layer.at("op")),
                      plain_text(layer.at("name")), to_string(layer.at("shape").get<Shape>()),
                      plain_text(layer.at("reason"))});
    }
  }
  if (rows.size() == 1) return;
  rows.emplace_back();
  print_table(rows);
}

void print_stops(const Report& stops) {
  if (stops.empty()) return;
  Table rows{{"stop", "layer", "name", "why the frame waits for the GPU"}};
  for (const Report& stop : stops) {
    rows.push_back({std::to_string(rows.size()), plain_text(stop.at("op")), plain_text(stop.at("name")),
                    plain_text(stop.at("reason"))});
  }
  rows.emplace_back();
  print_table(rows);
}

// What lies after a branch or a computed size is built only when a frame gets there.
void run_trial_frame(Engine& engine, std::vector<Tensor> inputs) {
  if (!inputs.empty()) {
    engine.run(inputs);
    return;
  }
  for (const TensorInfo& input : engine.inputs()) {
    inputs.push_back(Tensor(input.shape, std::vector<float>(element_count(input.shape), 1)).cast(input.type));
  }
  try {
    engine.run(inputs);
    std::cerr << "texelnet: this is the way that inputs of ones take through the model. To see another, give inputs\n";
  } catch (const Error& error) {
    std::cerr << "texelnet: this is only a part of the model. Give inputs, since ones do not suit it: " << error.what()
              << '\n';
  }
}

void print_plan(const Report& plan) {
  Table rows{{"layer", "name", "shape", "storage", "draws", "variant", "fused"}};
  for (const Report& pass : plan.at("passes")) {
    const Report& shape = pass.at("shape");
    rows.push_back({plain_text(pass.at("op")), plain_text(pass.at("name")),
                    shape.is_array() ? to_string(shape.get<Shape>()) : plain_text(shape),
                    plain_text(pass.at("storage")), plain_text(pass.at("draws")), plain_text(pass.at("variant")),
                    plain_text(pass.at("fused"))});
  }
  rows.emplace_back();
  print_table(rows);

  const Report& totals = plan.at("totals");
  const auto count = [&](const char* key) { return plain_text(totals.at(key)); };
  const auto megabytes = [&](const char* key) { return scaled(totals.at(key), 1e6, "MB"); };
  print_table({
      {"device", "gl on " + plain_text(plan.at("renderer")) + ", in " + plain_text(plan.at("precision"))},
      {"passes", count("passes") + ", with " + count("programs") + " programs"},
      {"draws", count("draws") + ", of which " + count("blended_draws") + " blend"},
      {"arithmetic", scaled(totals.at("flops"), 1e9, "GFLOP")},
      {"memory", megabytes("texture_bytes") + " in " + count("textures") + " textures (" + megabytes("tensor_bytes") +
                     " without reuse), " + megabytes("constant_bytes") + " of weights"},
  });
}

}  // namespace

int info(InfoFlags flags) {
  if (flags.model.empty()) {
    const std::optional<Context> context = open_context(flags.engine);
    if (!flags.engine.has("limits", "device"))
      std::cerr << "texelnet: these are the device's own limits: --limits applies to a model\n";
    Report device = context ? Report::parse(context->report()) : Report{{"version", 1}, {"renderer", ""}};
    device["backends"] = available_backends();
    if (flags.json) std::cout << device.dump(2) << '\n';
    if (!flags.json) print_device(device);
    return 0;
  }
  const Network network = load_network(flags.model, flags.engine);
  const std::vector<Tensor> inputs =
      flags.inputs.empty() ? std::vector<Tensor>()
                           : load_inputs(network, flags, models::read_metadata(flags.model, flags.engine.signature));
  Engine engine = build_engine(network, open_context(flags.engine), flags.engine, inputs);
  if (Report::parse(engine.report()).at("is_partial")) run_trial_frame(engine, inputs);
  const Report plan = Report::parse(engine.report());
  if (flags.json) {
    std::cout << plan.dump(2) << '\n';
  } else {
    print_ports(engine, plan);
    print_partitions(plan.at("partitions"), flags.engine.backends != "gl");
    print_stops(plan.at("stops"));
    if (!plan.at("renderer").get<std::string>().empty()) print_plan(plan);
    if (!flags.engine.precision_file.empty()) print_precision_choice(engine);
  }
  return 0;
}

}  // namespace texelnet::program
