#pragma once

#include <oreflow/frame.hpp>
#include <stdexcept>

namespace oreflow {

// A segmented frame of a shaking table.
struct Zones {
  static constexpr std::string_view kPortType = "oreflow.zones/1";
  enum Zone : std::uint8_t { kOffDeck, kWater, kBelt, kCount };

  cv::Mat labels;  // CV_8U, of the frame's size: a Zone for each pixel

  // Tints the clear water blue and the ore belt red.
  void draw(cv::Mat& canvas) const {
    if (canvas.size() != labels.size())
      throw std::invalid_argument("the zones were found on a frame of another size: draw them on that frame");
    cv::add(canvas, cv::Scalar(50, 10, 0), canvas, labels == kWater);
    cv::add(canvas, cv::Scalar(0, 0, 110), canvas, labels == kBelt);
  }
};

}  // namespace oreflow
