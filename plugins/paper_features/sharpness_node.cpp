#include <opencv2/imgproc.hpp>
#include <oreflow/frame.hpp>
#include <oreflow/node.hpp>

#include "sobel/sobel.hpp"

namespace oreflow::paper_features {
namespace {

struct Sharpness : Node {
  Column tenengrad{this, "tenengrad", "mean squared slope by the 5×5 Sobel, in (grey levels a pixel)²"};

  Record operator()(const Frame& frame) const {
    cv::Mat inside;  // where the kernels see nothing but the region
    if (!frame.mask().empty())
      cv::erode(frame.mask(), inside, cv::Mat::ones(5, 5, CV_8U), {-1, -1}, 1,
                cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
    const double pixels = inside.empty() ? frame.area() : cv::countNonZero(inside);
    Gradients gradients = sobel_5x5(frame.gray());
    double sum = 0;
    for (cv::Mat* response : {&gradients.right, &gradients.up}) {
      if (!inside.empty()) response->setTo(0, inside == 0);
      sum += response->dot(*response);
    }
    return {{tenengrad, sum / (pixels * Gradients::kGain * Gradients::kGain)}};
  }
};

OREFLOW_NODE(Sharpness, "features.sharpness", "Tenengrad sharpness of the picture");

}  // namespace
}  // namespace oreflow::paper_features
