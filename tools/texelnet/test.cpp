#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <sstream>

#include "commands.hpp"
#include "system/path.hpp"
#include "tensors.hpp"
#include "texelnet/error.hpp"
#include "texelnet/onnx.hpp"
#include "texelnet/tensor_file.hpp"

// A case is a folder with model.onnx and one or more test_data_set_N folders of input_N.pb and output_N.pb files.
namespace texelnet::program {
namespace {

namespace fs = std::filesystem;

struct Tolerance {
  double relative;
  double absolute;
};

// ONNX's own relative tolerance, and one that allows for fp16's three digits.
constexpr Tolerance fp32_tolerance{1e-3, 1e-5};
constexpr Tolerance fp16_tolerance{1e-2, 1e-2};

struct Verdict {
  std::string word;
  std::string reason = {};
};

std::vector<fs::path> subfolders(const fs::path& folder) {
  std::vector<fs::path> found;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_directory()) found.push_back(entry.path());
  }
  std::sort(found.begin(), found.end());
  return found;
}

// The depth ends any loop of links.
void find_cases(const fs::path& folder, std::vector<fs::path>& cases, int depth = 4) {
  if (fs::exists(folder / "model.onnx")) {
    cases.push_back(folder);
  } else if (depth > 0) {
    for (const fs::path& inner : subfolders(folder)) find_cases(inner, cases, depth - 1);
  }
}

std::vector<Tensor> load_numbered(const fs::path& data_set, const std::string& stem) {
  std::vector<Tensor> tensors;
  const auto next = [&] { return data_set / (stem + std::to_string(tensors.size()) + ".pb"); };
  while (fs::exists(next())) tensors.push_back(load_tensor(next().string()));
  return tensors;
}

// NumPy has no bfloat16, so older cases hold its bits as uint16.
Tensor as_declared(const Tensor& stored, DataType declared) {
  if (declared != DataType::bfloat16 || stored.type() != DataType::uint16) return stored;
  return Tensor::from_bytes(declared, stored.shape(), stored.to_bytes());
}

// ONNX's cases pass weights and shapes as inputs. Where a layer needs constants, all but the first input become that.
Network load_case(const fs::path& data_set, std::vector<Tensor>& inputs) {
  const std::string model = (data_set.parent_path() / "model.onnx").string();
  std::exception_ptr refusal;
  try {
    Network network = load_onnx(model);
    inputs = load_numbered(data_set, "input_");
    return network;
  } catch (const Error&) {
    if (!fs::exists(data_set / "input_1.pb")) throw;
    refusal = std::current_exception();
  }
  try {
    inputs = load_numbered(data_set, "input_");
  } catch (const Error&) {
    std::rethrow_exception(refusal);  // They may be sequences or strings, which the first refusal says better.
  }
  OnnxOptions options;
  for (std::size_t i = 1; i < inputs.size(); ++i) options.constant(static_cast<int>(i), inputs[i]);
  inputs.resize(1);
  return load_onnx(model, options);
}

template <class Number, class Close>
std::string first_mismatch(std::span<const Number> actual, std::span<const Number> expected, const Close& close) {
  const auto [found, wanted] = std::mismatch(actual.begin(), actual.end(), expected.begin(), close);
  if (found == actual.end()) return {};
  std::ostringstream out;
  out << "has " << *found << " at element " << found - actual.begin() << ", not " << *wanted;
  return out.str();
}

// Empty if they agree.
std::string describe_difference(const Tensor& actual, const Tensor& expected, const Tolerance& tolerance) {
  const auto describe = [](const Tensor& tensor) { return to_string(tensor.shape()) + " " + to_string(tensor.type()); };
  if (describe(actual) != describe(expected)) return "is " + describe(actual) + ", not " + describe(expected);
  if (!is_real(actual.type()))
    return first_mismatch(actual.cast(DataType::int64).integers(), expected.cast(DataType::int64).integers(),
                          std::equal_to());
  // ONNX's own runner allows bfloat16 two of its steps.
  const double relative = std::max(tolerance.relative, actual.type() == DataType::bfloat16 ? 0x1p-6 : 0);
  return first_mismatch(actual.cast(DataType::float32).floats(), expected.cast(DataType::float32).floats(),
                        [&](double a, double b) {
                          if (!std::isfinite(b)) return a == b || (std::isnan(a) && std::isnan(b));
                          return std::abs(a - b) <= tolerance.absolute + relative * std::abs(b);
                        });
}

std::string check_data_set(const fs::path& data_set, const std::optional<Context>& context, const EngineFlags& flags) {
  std::vector<Tensor> inputs;
  const Network network = load_case(data_set, inputs);
  const std::vector<Tensor> expected = load_numbered(data_set, "output_");
  const std::vector<TensorInfo> declared = network.inputs();
  if (inputs.size() < declared.size()) {
    throw Error(ErrorCode::invalid_file, "it has no input_" + std::to_string(inputs.size()) + ".pb");
  }
  for (std::size_t i = 0; i < declared.size(); ++i) {
    inputs[i] = as_declared(inputs[i], declared[i].type);
  }
  const std::vector<Tensor> actual = build_engine(network, context, flags, inputs).run(inputs);
  if (actual.size() != expected.size()) {
    return "it gives " + std::to_string(actual.size()) + " outputs, not " + std::to_string(expected.size());
  }
  const Tolerance& tolerance = flags.coarser_precision() == Precision::fp32 ? fp32_tolerance : fp16_tolerance;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const std::string difference =
        describe_difference(actual[i], as_declared(expected[i], actual[i].type()), tolerance);
    if (!difference.empty()) return "output " + std::to_string(i) + " " + difference;
  }
  return {};
}

// The message on one line, without the model's path.
std::string short_reason(std::string message, const fs::path& folder) {
  for (const std::string& prefix : {(folder / "model.onnx").string() + ": ", std::string("this model cannot run:\n")}) {
    if (message.starts_with(prefix)) message.erase(0, prefix.size());
  }
  std::istringstream lines(message);
  std::string reason;
  for (std::string line; std::getline(lines >> std::ws, line);) reason += (reason.empty() ? "" : "; ") + line;
  return reason;
}

Verdict check_case(const fs::path& folder, const std::optional<Context>& context, const EngineFlags& flags) {
  std::vector<fs::path> data_sets = subfolders(folder);
  std::erase_if(data_sets, [](const fs::path& path) { return !fs::exists(path / "output_0.pb"); });
  if (data_sets.empty()) return {"refused", "it has no folder with an output_0.pb"};
  try {
    for (const fs::path& data_set : data_sets) {
      const std::string difference = check_data_set(data_set, context, flags);
      if (!difference.empty()) return {"wrong", difference};
    }
  } catch (const Error& error) {
    // A driver's error is no refusal: the case should have run.
    return {error.code() == ErrorCode::driver ? "wrong" : "refused", short_reason(error.what(), folder)};
  }
  return {"passed"};
}

}  // namespace

int test(const TestFlags& flags) {
  if (flags.folders.empty()) return test_conformance(flags);
  std::vector<fs::path> cases;
  for (const std::string& folder : flags.folders) {
    if (!fs::is_directory(os::path(folder))) throw std::runtime_error(folder + ": no such folder");
    const std::size_t before = cases.size();
    find_cases(os::path(folder), cases);
    if (cases.size() == before) throw std::runtime_error(folder + ": there is no model.onnx in or under this folder");
  }

  const std::optional<Context> context = open_context(flags.engine);
  std::map<std::string, std::size_t> counts;
  for (const fs::path& folder : cases) {
    const Verdict verdict = check_case(folder, context, flags.engine);
    ++counts[verdict.word];
    std::cout << verdict.word << std::string(8 - verdict.word.size(), ' ') << folder.string()
              << (verdict.reason.empty() ? "" : ": ") << verdict.reason << '\n'
              << std::flush;
  }
  std::cout << counts["passed"] << " passed, " << counts["refused"] << " refused, " << counts["wrong"] << " wrong\n";
  return counts["passed"] == cases.size() ? 0 : 1;
}

}  // namespace texelnet::program
