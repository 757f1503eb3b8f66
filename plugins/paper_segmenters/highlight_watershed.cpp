#include "highlight_watershed.hpp"

#include <opencv2/imgproc.hpp>

#include "flood.hpp"

namespace oreflow::paper_segmenters {
namespace {

// Where `gray` is brighter by `rise` than its mean over a square of side `surround`.
Gray highlights(const Gray& gray, int surround, int rise) {
  Gray excess;
  cv::blur(gray, excess, {surround, surround}, {-1, -1}, cv::BORDER_REPLICATE);
  cv::subtract(gray, excess, excess);
  return excess >= rise;
}

}  // namespace

Bubbles highlight_watershed(const Frame& frame) {
  const WorkingPicture picture(frame);
  constexpr int kDimmestHighlight = 112;           // equalised; darker glints are specks on a large bubble
  const Gray filtered = blurred(picture.gray, 1);  // along the rows, then along the columns
  const Gray small = highlights(filtered, 7, 35);
  const Gray medium = highlights(opened(filtered, 3), 15, 40);
  const Gray large = highlights(opened(filtered, 9), 51, 22);
  const Gray markers = (small | medium | large) & (filtered >= kDimmestHighlight);
  return to_bubbles(frame, flood(filtered, markers, picture.mask), picture.level);
}

}  // namespace oreflow::paper_segmenters
