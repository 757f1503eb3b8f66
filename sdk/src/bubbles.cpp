#include <oreflow/bubbles.hpp>

namespace oreflow {

void Bubbles::draw(cv::Mat& canvas) const {
  if (canvas.size() != labels.size())
    throw std::invalid_argument("the bubbles were found on a frame of another size: draw them on that frame");
  const cv::Vec3b green(0, 255, 0);
  for (int y = 0; y < labels.rows; ++y) {
    const auto* here = labels.ptr<std::uint16_t>(y);
    const auto* below = labels.ptr<std::uint16_t>(std::min(y + 1, labels.rows - 1));
    auto* pixels = canvas.ptr<cv::Vec3b>(y);
    for (int x = 0; x < labels.cols; ++x)
      if (here[x] != below[x] || here[x] != here[std::min(x + 1, labels.cols - 1)]) pixels[x] = green;
  }
}

}  // namespace oreflow
