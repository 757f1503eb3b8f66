#include "coarse_copy.hpp"

#include <opencv2/imgproc.hpp>

namespace oreflow::networks {
namespace {

cv::Mat1b whole_blocks(const cv::Mat1b& picture) {
  const auto whole = [](int side) { return side < kCoarseStep ? side : side - side % kCoarseStep; };
  return picture(cv::Rect(0, 0, whole(picture.cols), whole(picture.rows)));
}

cv::Mat1b shrunk(const cv::Mat1b& picture) {
  const cv::Size size(std::max(1, picture.cols / kCoarseStep), std::max(1, picture.rows / kCoarseStep));
  cv::Mat1b small;
  cv::resize(whole_blocks(picture), small, size, 0, 0, cv::INTER_AREA);
  return small;
}

double deviation_within_blocks(const cv::Mat1b& blocks, const CoarseCopy& coarse) {
  const auto enlarged = [&](const cv::Mat1b& small) {
    cv::Mat1b large;
    if (!small.empty()) cv::resize(small, large, blocks.size(), 0, 0, cv::INTER_NEAREST);
    return large;
  };
  const cv::Mat1b mask = enlarged(coarse.mask);
  const int pixels = mask.empty() ? blocks.size().area() : cv::countNonZero(mask);
  return cv::norm(blocks, enlarged(coarse.gray), cv::NORM_L2, mask) / std::sqrt(std::max(1, pixels));
}

}  // namespace

CoarseCopy::CoarseCopy(const cv::Mat1b& full_gray, const cv::Mat1b& full_mask) : gray(shrunk(full_gray)) {
  if (!full_mask.empty()) mask = shrunk(full_mask != 0) == UINT8_MAX;
}

bool is_blank(const cv::Mat1b& gray, const CoarseCopy& coarse) {
  constexpr double kLeastGrayLevels = 1;
  constexpr double kLeastShareOfMean = 0.012;
  const double mean = cv::mean(coarse.gray, coarse.mask)[0];
  cv::Mat1f levels;
  coarse.gray.convertTo(levels, CV_32F);
  if (!coarse.mask.empty()) levels.setTo(mean, coarse.mask == 0);
  cv::Mat1f surroundings;
  cv::blur(levels, surroundings, {9, 9});
  cv::Scalar bias;
  cv::Scalar contrast;
  cv::meanStdDev(levels - surroundings, bias, contrast, coarse.mask);
  // White noise would leave this much in the blocks' means.
  const double noise = deviation_within_blocks(whole_blocks(gray), coarse) / kCoarseStep;
  return contrast[0] < kLeastGrayLevels + kLeastShareOfMean * mean + noise;
}

}  // namespace oreflow::networks
