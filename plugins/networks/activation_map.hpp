#pragma once

#include <opencv2/core.hpp>
#include <string_view>

#include "engine.hpp"

namespace oreflow::networks {

// Where in a frame a network's neurons are excited.
struct ActivationMap {
  static constexpr std::string_view kPortType = "oreflow.activation_map/1";

  // From a feature map 1xCxHxW.
  ActivationMap(const Tensor& features, cv::Size frame, cv::Rect view);

  cv::Mat strength;  // CV_32F, HxW: the root mean square of the channels
  cv::Size frame;
  cv::Rect view;  // the part of the frame that it covers

  // From blue, where this frame's activations are weakest, to red.
  void draw(cv::Mat& canvas) const;
};

}  // namespace oreflow::networks
