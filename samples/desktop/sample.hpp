#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>
#include <vector>

#include "texelnet/texelnet.hpp"

// What the desktop samples have in common.
namespace sample {

// A command line with the options that say how an engine runs.
class Program {
 public:
  Program(const std::string& name, const std::string& description);

  CLI::App& arguments() { return app_; }

  // Ends the program after --help, and with status 2 after wrong usage.
  void parse(int argc, char** argv);

  // fp16 is faster, and tests show that it suits the samples' models. Of any other model we cannot know that.
  enum class Model { the_samples, the_users };
  texelnet::Options engine_options(Model model = Model::the_samples) const;

  // If --runs was given, calls `frame` that often and prints its median time.
  void time_frames(const std::function<void()>& frame) const;

 private:
  CLI::App app_;
  std::string precision_;
  std::string arithmetic_ = "fp32";
  std::string limits_ = "device";
  std::vector<std::string> hints_;
  int runs_ = 0;
};

// An engine in a headless context. If the layers' shapes disagree, the error blames the weights.
texelnet::Engine build_engine(const texelnet::Network& network, const texelnet::Options& options,
                              const std::string& weights_path);

// Prints the error, and returns the exit status.
int report_failure(const char* program, const std::exception& error);

}  // namespace sample
