#pragma once

#include "preprocessing.hpp"

namespace oreflow::networks {

// Of a model file's content. Throws where the file cannot be a whole model.
std::string digest_of(const std::string& path);

// An ONNX model that takes frames.
class Network {
 public:
  // Throws, with the cause, unless the model runs.
  Network(const std::string& path, Precision precision);

  // Thread-safe. Throws rather than give a value that is not finite.
  std::vector<Tensor> run(const Frame& frame) const;

  const std::vector<Dimensions>& outputs() const { return outputs_; }
  const Preprocessing& preprocessing() const { return *preprocessing_; }
  const Metadata& metadata() const { return metadata_; }
  const std::string& digest() const { return digest_; }  // of the file's content

 private:
  std::string digest_;
  Metadata metadata_;
  std::optional<Preprocessing> preprocessing_;
  std::unique_ptr<Engine> engine_;
  std::vector<Dimensions> outputs_;
};

}  // namespace oreflow::networks
