#include <fstream>
#include <sstream>

#include "core/text.hpp"
#include "formats/onnx/rules.hpp"
#include "graph/graph.hpp"
#include "support/support.hpp"

namespace texelnet::test {
namespace {

// Each operator in the first column of a table in docs/operators.md, with the text in the second.
std::multimap<std::string, std::string> documented_operators() {
  std::multimap<std::string, std::string> operators;
  std::ifstream page(TEXELNET_SOURCE_DIR "/docs/operators.md");
  for (std::string line; std::getline(page, line) && line != "## .tflite operators";) {
    if (!line.starts_with("| `")) continue;
    std::istringstream cells(line.substr(1));
    std::string names;
    std::string second;
    std::getline(cells, names, '|');
    std::getline(cells >> std::ws, second, '|');
    second.erase(second.find_last_not_of(' ') + 1);
    std::istringstream words(names);
    for (std::string word; words >> word;) operators.emplace(word.substr(1, word.size() - 2), second);
  }
  return operators;
}

TEST(OperatorTable, ListsEachOperatorOnceAndNoOther) {
  const auto documented = documented_operators();
  for (const auto& entry : onnx::all_rules()) EXPECT_EQ(documented.count(entry.first), 1U) << entry.first;
  for (const auto& entry : documented) EXPECT_EQ(onnx::all_rules().count(entry.first), 1U) << entry.first;
}

TEST(OperatorTable, GivesEachLayersConstantInputs) {
  const auto documented = documented_operators();
  for (const std::string& op : Layer::built_in()) {
    const graph::Signature signature = graph::Access::data(Layer(op)).definition->signature();
    std::vector<std::string> positions;
    for (int position = 0; position < std::min(signature.max_inputs, 32); ++position) {
      if (signature.constant_inputs.contains(position)) positions.push_back(std::to_string(position));
    }
    const auto row = documented.find(op);
    ASSERT_NE(row, documented.end()) << op;
    EXPECT_EQ(row->second, join(positions, ", ")) << op;
  }
}

}  // namespace
}  // namespace texelnet::test
