#include "activation_map.hpp"

#include <opencv2/imgproc.hpp>

namespace oreflow::networks {

ActivationMap::ActivationMap(const Tensor& features, cv::Size frame, cv::Rect view)
    : frame(frame), view(view) {
  const cv::Mat channels = cv::Mat(features.values).reshape(1, features.dimensions[1]);
  cv::reduce(channels.mul(channels), strength, 0, cv::REDUCE_AVG);
  cv::sqrt(strength.reshape(1, features.dimensions[2]), strength);
}

void ActivationMap::draw(cv::Mat& canvas) const {
  if (canvas.size() != frame)
    throw std::invalid_argument("the map was made from a frame of another size: draw it on that frame");
  constexpr double kOpacity = 0.35;
  cv::Mat heat;
  cv::normalize(strength, heat, 0, 255, cv::NORM_MINMAX, CV_8U);
  cv::resize(heat, heat, view.size(), 0, 0, cv::INTER_CUBIC);
  cv::applyColorMap(heat, heat, cv::COLORMAP_TURBO);
  cv::addWeighted(canvas(view), 1 - kOpacity, heat, kOpacity, 0, canvas(view));
}

}  // namespace oreflow::networks
