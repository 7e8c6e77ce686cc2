#include "texelnet/weights.hpp"

#include "core/text.hpp"

namespace texelnet {

struct Weights::Data {
  std::map<std::string, Tensor> tensors;
  std::string source;
};

Weights::Weights(std::map<std::string, Tensor> tensors, std::string source)
    : data_(std::make_shared<const Data>(Data{std::move(tensors), std::move(source)})) {}

Tensor Weights::operator[](const std::string& name) const {
  require(data_ != nullptr, "the weights were moved from");
  require(contains(name), data_->source, ": there is no tensor called \"", prefix_, name, "\"");
  return data_->tensors.at(prefix_ + name);
}

bool Weights::contains(const std::string& name) const { return data_ && data_->tensors.count(prefix_ + name) != 0; }

Weights Weights::scope(const std::string& prefix) const {
  Weights scoped = *this;
  scoped.prefix_ += prefix + ".";
  return scoped;
}

std::vector<std::string> Weights::names() const {
  std::vector<std::string> names;
  if (!data_) return names;
  for (const auto& [name, tensor] : data_->tensors) {
    if (name.starts_with(prefix_)) names.push_back(name.substr(prefix_.size()));
  }
  return names;
}

}  // namespace texelnet
