#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "engine_flags.hpp"
#include "models/detector_outputs.hpp"
#include "models/metadata.hpp"
#include "pictures.hpp"
#include "survey/survey.hpp"

// Each command returns the exit status, or throws an exception whose message is for the user.
namespace texelnet::program {

using models::Metadata;
using models::PortMetadata;

// What the commands for one model take.
struct ModelFlags {
  std::string model;
  std::vector<std::string> inputs;
  PictureFlags pictures;
  EngineFlags engine;
};

struct RunFlags : ModelFlags {
  std::string folder;
  std::string labels;
  int frames = 1;
  bool verify = false;
  bool boxes = false;
  std::string box_layout;
  float least_score = models::usual_least_score;
};

struct BenchFlags : ModelFlags {
  int runs = 20;
  int warmup = 3;
  int prompt = 64;  // Tokens, for a language model.
  bool profile = false;
  bool textures = false;
  bool json = false;
};

struct InfoFlags : ModelFlags {
  bool json = false;
};

struct TestFlags {
  std::vector<std::string> folders;
  EngineFlags engine{.named = {{"precision", "fp32"}}};

  // For the conformance suite.
  std::string only;
  unsigned seed = 1;
  unsigned graphs = 20;
  std::vector<std::string> command_line;
};

struct SurveyFlags {
  std::string report;
  bool quick = false;
  int seconds = survey::default_seconds;
  Api api = Api::any;
};

int run(RunFlags flags, const Metadata& metadata);
int bench(BenchFlags flags);
bool is_language_model(const Network& network);
int bench_language_model(const Network& network, const std::optional<Context>& context, const BenchFlags& flags);
void print_profile(const nlohmann::ordered_json& profile);
int info(InfoFlags flags);
int test(const TestFlags& flags);
int test_conformance(const TestFlags& flags);
int survey_device(const SurveyFlags& flags);

}  // namespace texelnet::program
