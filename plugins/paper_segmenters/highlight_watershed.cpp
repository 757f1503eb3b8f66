#include "highlight_watershed.hpp"

#include <opencv2/imgproc.hpp>

#include "flood.hpp"

namespace oreflow::paper_segmenters {
namespace {

// How much brighter each pixel is than the mean of a square of side `surround`.
cv::Mat excess(const Gray& gray, int surround) {
  Gray mean;
  cv::blur(gray, mean, {surround, surround}, {-1, -1}, cv::BORDER_REPLICATE);
  cv::Mat difference;
  cv::subtract(gray, mean, difference, cv::noArray(), CV_8S);
  return difference;
}

}  // namespace

Bubbles highlight_watershed(const Frame& frame) {
  const WorkingPicture picture(frame);
  constexpr int kDimmestHighlight = 112;           // equalised; darker glints are specks on a large bubble
  const Gray filtered = blurred(picture.gray, 1);  // along the rows, then along the columns
  const cv::Mat detail = excess(filtered, 7);
  const Gray small = detail >= 35;
  const Gray medium = excess(opened(filtered, 3), 15) >= 40;
  const Gray large = excess(opened(filtered, 9), 51) >= 22;
  // A bright patch of fine froth passes for one large highlight, until it is cut along its valleys.
  const Gray valleys = detail < -2;
  const Gray markers = (small | medium | large) & ~valleys & (filtered >= kDimmestHighlight);
  return to_bubbles(frame, flood(filtered, markers, picture.mask), picture.level);
}

}  // namespace oreflow::paper_segmenters
