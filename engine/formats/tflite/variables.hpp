#pragma once

#include <map>
#include <optional>
#include <string>

#include "formats/importing/builder.hpp"

namespace texelnet::tflite {

// What a model keeps from one frame to the next. Each that it reads becomes a state of the network's own.
class Variables {
 public:
  explicit Variables(Network& network) : network_(network) {}

  // What a variable has in the first frame. Only the first call for each counts.
  void start(const std::string& name, const Tensor& initial);

  importing::Symbol read(const std::string& name);
  void assign(const std::string& name, const importing::Symbol& value);

 private:
  struct Variable {
    Tensor initial;
    importing::Symbol current;
    std::optional<std::size_t> state;
  };

  Network& network_;
  std::map<std::string, Variable> variables_;
};

}  // namespace texelnet::tflite
