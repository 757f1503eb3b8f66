#include <opencv2/imgproc.hpp>
#include <oreflow/frame.hpp>
#include <oreflow/node.hpp>

namespace oreflow::filters {
namespace {

struct Resize : Node {
  Param<int> width{this, "width", kRequired, {1, 8192}, "in pixels"};
  Param<int> height{this, "height", kRequired, {1, 8192}, "in pixels"};
  Param<bool> gray{this, "gray", false, "drop the colour, which is faster"};

  // The result is a picture of its own: later regions are given in its pixels.
  Frame operator()(const Frame& frame) const {
    const cv::Size size(*width, *height);
    cv::Mat picture;
    cv::resize(*gray ? frame.gray() : frame.bgr(), picture, size, 0, 0, cv::INTER_LINEAR);
    Frame resized(picture);
    if (!frame.mask().empty()) {
      cv::Mat mask;
      cv::resize(frame.mask() != 0, mask, size, 0, 0, cv::INTER_LINEAR);
      resized = resized.within({{}, size}, mask == 255);  // without what is blended with the outside
      if (resized.area() == 0) throw std::runtime_error("nothing of the region is left at that size");
    }
    // Stretched pixels have no one scale.
    const bool keeps_shape = size.width * frame.size().height == size.height * frame.size().width;
    if (!keeps_shape || !frame.mm_per_px()) return resized;
    return resized.with_scale(*frame.mm_per_px() * frame.size().width / size.width);
  }
};

OREFLOW_NODE(Resize, "filter.resize",
             "Resizes the frame bilinearly; a change of shape loses the scale in millimetres");

}  // namespace
}  // namespace oreflow::filters
