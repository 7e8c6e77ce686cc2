#pragma once

#include <string>

namespace texelnet::program {

// One line on standard error that says what is under way, and goes when this does. Only a terminal gets it.
class Progress {
 public:
  explicit Progress(std::string activity);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // `done` runs from 0 to 1.
  void show(double done);

 private:
  std::string activity_;
  bool on_terminal_;
  int percent_ = -1;
};

}  // namespace texelnet::program
