// Writes ONNX files small enough for a formula to give their results.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>

#include "engine.hpp"

#ifdef OREFLOW_HAS_OPENVINO
#define SKIP_WITHOUT_OPENVINO()
#else
#define SKIP_WITHOUT_OPENVINO() GTEST_SKIP() << "built without OpenVINO"
#endif

namespace oreflow::testing {

// map = activation(weights · pixel), a 1×1 convolution; pooled = the mean of each of its channels.
struct TinyModel {
  networks::Dimensions input{1, 3, 8, 8};
  std::vector<float> weights{1, 0, 0, 0, 1, 0, 0, 0, 1};  // three for each channel of the map
  std::string activation = "Identity";
  std::vector<std::string> outputs{"pooled", "map"};  // "rows" is the map as 1×C×(HW)
  networks::Metadata metadata{{"oreflow.crop_mode", "squash"}};
  bool external_weights = false;
  bool endless = false;  // adds the output "doubled", of a loop with no end

  std::string bytes() const;
  std::string write(const std::filesystem::path& path) const;
};

}  // namespace oreflow::testing
