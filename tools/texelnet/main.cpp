#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>
#include <iostream>

#include "commands.hpp"
#include "models/files.hpp"
#include "system/system.hpp"
#include "texelnet/backends.hpp"
#include "texelnet/error.hpp"

namespace texelnet::program {
namespace {

constexpr int failure = 1;
constexpr int wrong_usage = 2;

template <class Value>
void add_choice(CLI::App& command, const std::string& name, Value& value,
                const std::vector<std::pair<std::string, Value>>& choices, const std::string& help) {
  std::string names;
  for (const auto& choice : choices) names += (names.empty() ? "" : "|") + choice.first;
  const auto choose = [=, &value](const std::string& given) {
    const auto found = std::find_if(choices.begin(), choices.end(), [&](auto choice) { return choice.first == given; });
    if (found == choices.end()) throw CLI::ValidationError(name, "\"" + given + "\" is not one of " + names);
    value = found->second;
  };
  command.add_option_function<std::string>(name, choose, help)->type_name(names);
}

// An option of the form KEY=VALUE that may be given many times.
void add_pairs(CLI::App& command, const std::string& name, const std::string& form, const std::string& help,
               const std::function<bool(const std::string&, const std::string&)>& store) {
  const auto store_all = [=](const std::vector<std::string>& pairs) {
    for (const std::string& pair : pairs) {
      const std::size_t equals = pair.rfind('=');
      if (equals == std::string::npos || equals == 0 || !store(pair.substr(0, equals), pair.substr(equals + 1))) {
        throw CLI::ValidationError(name, "\"" + pair + "\" is not of the form " + form);
      }
    }
  };
  command.add_option_function<std::vector<std::string>>(name, store_all, help)
      ->type_name(form)
      ->allow_extra_args(false);
}

std::vector<std::string> split(const std::string& list, char separator) {
  std::vector<std::string> parts(1);
  for (char c : list) {
    if (c == separator) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

bool parse_shape(const std::string& sizes, Shape& shape) {
  shape.clear();
  for (const std::string& digits : split(sizes, 'x')) {
    const char* end = digits.data() + digits.size();
    if (std::from_chars(digits.data(), end, shape.emplace_back(-1)).ptr != end || shape.back() < 0) return false;
  }
  return true;
}

// Plugins belong to the process, so they are loaded as soon as their flags are read.
void add_backend_flags(CLI::App& command, EngineFlags& flags) {
  const auto add_paths = [&](const char* name, const char* kind, void (*load)(const std::string&), const char* help) {
    const auto load_all = [=](const std::vector<std::string>& paths) {
      std::for_each(paths.begin(), paths.end(), load);
    };
    command.add_option_function<std::vector<std::string>>(name, load_all, help)
        ->type_name(kind)
        ->allow_extra_args(false)
        ->group("Backends");
  };
  command.add_option("--backend", flags.backends, "The backends to use, best first (default: gl)")
      ->type_name("gl:xnnpack:...")
      ->envname("TEXELNET_BACKENDS")
      ->check([](const std::string& list) { return list.empty() ? "give the name of a backend" : ""; })
      ->group("Backends");
  add_paths("--plugin", "PATH", load_plugin, "Load a backend's library, or a folder of them");
  add_paths("--plugin-config", "FILE", load_plugin_config, "Load those in a file of name:library lines");
  command.add_option("--threads", flags.threads, "Threads for a CPU backend (default: one for each core)")
      ->check(CLI::Range(1, 1024).description(""))
      ->group("Backends");
}

void add_api_flag(CLI::App& command, Api& api) {
  add_choice(command, "--api", api, {{"gles", Api::gles}, {"desktop", Api::desktop}},
             "Which OpenGL to use (default: ES where there is one)");
}

// The library knows its values, and its default.
void add_named_option(CLI::App& command, EngineFlags& flags, const std::string& name, const std::string& help) {
  const auto store = [=, &flags](const std::string& value) {
    try {
      Options().set(name, value);
    } catch (const Error& error) {
      throw CLI::ValidationError("--" + name, error.what());
    }
    flags.named[name] = value;
  };
  command.add_option_function<std::string>("--" + name, store, help + " (default: " + Options().get(name) + ")")
      ->type_name("WORD");
}

void add_engine_flags(CLI::App& command, EngineFlags& flags) {
  add_backend_flags(command, flags);
  add_named_option(command, flags, "precision", "How tensors are stored: fp16, fp32 or auto");
  add_named_option(command, flags, "arithmetic", "How convolutions multiply: fp16 or fp32");
  add_named_option(command, flags, "limits", "es30-min acts as on the weakest OpenGL ES 3.0 device");
  add_api_flag(command, flags.api);
  command.add_flag("--tune", flags.tune, "Time each layer's variants once, and use the fastest");
  command.add_option("--cache", flags.cache, "Keep programs and tuning here (with --tune: ~/.cache/texelnet/engines)")
      ->type_name("DIR");
  add_pairs(command, "--hint", "KEY=VALUE", "Pick a variant, as Options::hint() does",
            [&](const std::string& key, const std::string& value) { return !(flags.hints[key] = value).empty(); });
}

// For the commands that take one model.
void add_model_engine_flags(CLI::App& command, EngineFlags& flags) {
  add_engine_flags(command, flags);
  command.add_option("--signature", flags.signature, "Which of a .tflite model's signatures to run")->type_name("NAME");
  command.add_option("--precision-file", flags.precision_file, "Use fp16, but for what --save-precision wrote there")
      ->type_name("FILE");
  add_pairs(command, "--state", "OUTPUT=INPUT",
            "Feed an output to an input of the next frame, which starts at zero or empty",
            [&](const std::string& output, const std::string& input) {
              return !input.empty() && flags.states.emplace(input, output).second;
            });
  add_pairs(command, "--shape", "NAME=1x3x224x224", "Give an input's open sizes",
            [&](const std::string& name, const std::string& sizes) { return parse_shape(sizes, flags.shapes[name]); });
}

void add_channel_numbers(CLI::App& command, const std::string& name, std::vector<float>& numbers, bool positive,
                         const std::string& help) {
  const auto store = [=, &numbers](const std::string& list) {
    bool valid = true;
    for (const std::string& number : split(list, ',')) {
      char* end = nullptr;
      numbers.push_back(std::strtof(number.c_str(), &end));
      valid =
          valid && !number.empty() && *end == 0 && std::isfinite(numbers.back()) && (!positive || numbers.back() > 0);
    }
    if (!valid || (numbers.size() != 1 && numbers.size() != 3)) {
      throw CLI::ValidationError(name, positive ? "give one positive number, or three with commas between"
                                                : "give one number, or three with commas between");
    }
  };
  command.add_option_function<std::string>(name, store, help)->type_name("N[,N,N]")->group("Pictures");
}

void add_model_flags(CLI::App& command, ModelFlags& flags, const std::string& inputs_help) {
  command.add_option("MODEL", flags.model, "An ONNX or .tflite file")->required()->type_name("");
  command.add_option("INPUT", flags.inputs, inputs_help)->type_name("");
  add_model_engine_flags(command, flags.engine);
  command.add_option("--save-precision", flags.engine.saved_precision, "Write what --precision auto keeps in fp32")
      ->type_name("FILE");
  add_channel_numbers(command, "--mean", flags.pictures.mean, false, "Subtract this from each channel");
  add_channel_numbers(command, "--std", flags.pictures.deviation, true, "Then divide by this");
  command.add_flag("--bgr", flags.pictures.bgr, "The model's channels are blue, green, red")->group("Pictures");
  add_choice(command, "--layout", flags.pictures.layout, {{"nchw", Layout::nchw}, {"nhwc", Layout::nhwc}},
             "Where the channels are (default: told from the shape)");
  command.get_option("--layout")->group("Pictures");
  command.footer(
      "Pixels run from 0 to 1. They run from 0 to 255 if the input is an integer, if a --mean is over 1, or if a "
      "--std\n"
      "is 1 or more and no --mean is a fraction. So --mean 0.485,0.456,0.406 --std 0.229,0.224,0.225 suits\n"
      "torchvision, and --std 1 gives bytes. With neither flag, a .tflite model's metadata gives them.");
}

void check_model_flags(const ModelFlags& flags) {
  if (flags.engine.saved_precision.empty() || flags.engine.has("precision", "auto")) return;
  throw CLI::ValidationError("--save-precision", "it needs --precision auto");
}

// Once its flags are parsed, the chosen command's callback leaves it in `action`.
using Action = std::function<int()>;

void add_run(CLI::App& app, RunFlags& flags, Action& action) {
  CLI::App& command = *app.add_subcommand("run", "Run a model on .npy files or pictures");
  command.add_option("-o,--output", flags.folder, "Write output_0.npy, output_1.npy... here")->type_name("DIR");
  command.add_option("--labels", flags.labels, "Classes, one a line: print the top five, or name the boxes")
      ->type_name("FILE");
  command.add_flag("--verify", flags.verify, "Name the first layer that overflows or departs from the CPU reference");
  CLI::Option* boxes =
      command.add_flag("--boxes", flags.boxes, "Draw a detector's boxes and labels onto the photo, as DIR/boxes.png");
  command.add_option("--min-score", flags.least_score, "Leave out the boxes that score less (default: 0.5)")
      ->check(CLI::Range(0.0, 1.0).description(""))
      ->needs(boxes);
  command
      .add_option("--box-layout", flags.box_layout,
                  "What the outputs hold, in order, as in class,score,x1,y1,x2,y2 (default: told from them)")
      ->type_name("NAMES")
      ->needs(boxes);
  add_model_flags(command, flags, "A .npy file or a picture for each of the model's inputs, in order");
  command
      .add_option("--frames", flags.frames, "Run this many frames of the same inputs, and keep the last (default: 1)")
      ->check(CLI::Range(1, 100'000'000).description(""));
  command.callback([&] {
    if (flags.inputs.empty() && flags.engine.states.empty()) throw CLI::RequiredError("INPUT");
    if (flags.boxes && flags.inputs.size() != 1) throw CLI::ValidationError("--boxes", "give one INPUT, the photo");
    const Metadata metadata = models::read_metadata(flags.model, flags.engine.signature);
    const bool shows_something = !flags.labels.empty() || flags.verify || metadata.is_present;
    if (flags.folder.empty() && (flags.boxes || !shows_something)) throw CLI::RequiredError("-o DIR");
    check_model_flags(flags);
    action = [&flags, metadata] { return run(flags, metadata); };
  });
}

void add_bench(CLI::App& app, BenchFlags& flags, Action& action) {
  constexpr int most = 100'000'000;
  CLI::App& command = *app.add_subcommand("bench", "Time whole frames, with upload and readback");
  command.add_option("--runs", flags.runs, "Frames to time (default: 20)")->check(CLI::Range(1, most).description(""));
  command.add_option("--warmup", flags.warmup, "Untimed frames after the first (default: 3)")
      ->check(CLI::Range(0, most).description(""));
  command.add_option("--prompt", flags.prompt, "Tokens in a language model's prompt (default: 64)")
      ->check(CLI::Range(1, most).description(""));
  command.add_flag("--textures", flags.textures,
                   "Take and give pictures as RGBA8 textures, with no upload or readback");
  command.add_option("--in-flight", flags.engine.in_flight, "Frames under way at once (default: 1)")
      ->check(CLI::Range(1, 64).description(""));
  command.add_flag("--json", flags.json, "Print JSON");
  command.add_flag("--profile", flags.profile, "Add each layer's time, rate and variant");
  add_model_flags(command, flags, "Inputs, as for run (default: random numbers)");
  command.callback([&] {
    check_model_flags(flags);
    action = [&] { return bench(flags); };
  });
}

void add_info(CLI::App& app, InfoFlags& flags, Action& action) {
  CLI::App& command = *app.add_subcommand("info", "Show the device and its limits, or a model's plan");
  command.add_option("MODEL", flags.model, "An ONNX or .tflite file")->type_name("");
  command.add_option("INPUT", flags.inputs, "Inputs, as for run, if the way through the model depends on them")
      ->type_name("");
  command.add_flag("--json", flags.json, "Print JSON");
  add_model_engine_flags(command, flags.engine);
  command.callback([&] { action = [&] { return info(flags); }; });
}

void add_test(CLI::App& app, TestFlags& flags, Action& action) {
  CLI::App& command = *app.add_subcommand("test", "Check this device or a backend against known results");
  const auto folders =
      command.add_option("DIR", flags.folders, "Cases in ONNX's test-data format (default: the conformance suite)")
          ->type_name("");
  const auto add_suite_flag = [&](const char* name, auto& value, const char* kind, const char* help) {
    return command.add_option(name, value, help)->type_name(kind)->excludes(folders)->group("Conformance suite");
  };
  add_suite_flag("--case", flags.only, "NAME", "Only this layer or case, as in Conv, Conv/3x3 or graph/7");
  add_suite_flag("--graphs", flags.graphs, "N", "How many random graphs (default: 20)")
      ->check(CLI::Range(0, 1'000'000).description(""));
  add_suite_flag("--seed", flags.seed, "N", "The seed of the first (default: 1)");
  add_engine_flags(command, flags.engine);
  command.callback([&] { action = [&] { return test(flags); }; });
}

void add_survey(CLI::App& app, SurveyFlags& flags, Action& action) {
  CLI::App& command = *app.add_subcommand("survey", "Check and time this device, and write a report to send us");
  command.add_option("-o,--output", flags.report, "Write the report here, as JSON")->required()->type_name("FILE");
  command.add_flag("--quick", flags.quick, "Take only a sample, on small pictures");
  command
      .add_option("--seconds", flags.seconds,
                  "Start no step after this long (default: " + std::to_string(flags.seconds) + ")")
      ->type_name("N")
      ->check(CLI::Range(1, 86'400).description(""));
  add_api_flag(command, flags.api);
  command.callback([&] { action = [&] { return survey_device(flags); }; });
}

int parse_and_run(int argc, char** argv) {
  CLI::App app("Runs ONNX and .tflite models on the GPU, through OpenGL ES 3.0 shaders.", "texelnet");
  app.set_version_flag("--version", "texelnet " TEXELNET_VERSION);
  app.require_subcommand(0, 1);
  RunFlags run_flags;
  InfoFlags info_flags;
  TestFlags test_flags;
  test_flags.command_line.assign(argv, argv + argc);
  BenchFlags bench_flags;
  SurveyFlags survey_flags;
  Action action;
  add_run(app, run_flags, action);
  add_info(app, info_flags, action);
  add_test(app, test_flags, action);
  add_bench(app, bench_flags, action);
  add_survey(app, survey_flags, action);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : wrong_usage;
  }
  if (action) return action();
  std::cerr << app.help();
  return wrong_usage;
}

}  // namespace
}  // namespace texelnet::program

int main(int argc, char** argv) {
  texelnet::os::prepare_streams();
  try {
    const int status = texelnet::program::parse_and_run(argc, argv);
    if (std::cout.flush()) return status;
    std::cerr << "texelnet: cannot write to standard output\n";
  } catch (const std::bad_alloc&) {
    std::cerr << "texelnet: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "texelnet: " << error.what() << '\n';
  }
  return texelnet::program::failure;
}
