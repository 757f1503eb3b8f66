// A port type of the plugin's own, a node that makes it and a node that reads it.
#include <opencv2/imgproc.hpp>
#include <oreflow/frame.hpp>
#include <oreflow/node.hpp>

namespace acme {

// The lamp's reflections: about one on each bubble.
struct Glints {
  static constexpr std::string_view kPortType = "acme.glints/1";

  std::vector<cv::Point> centres;
  double searched_px = 0;

  // This alone puts them in overlays and in the control room.
  void draw(cv::Mat& canvas) const {
    for (const cv::Point centre : centres) cv::drawMarker(canvas, centre, {0, 0, 255}, cv::MARKER_CROSS, 9);
  }
};

struct FindGlints : oreflow::Node {
  oreflow::Param<double> contrast{
      this, "contrast", 1.5, {1, 10}, "a glint's brightness over the picture's mean"};

  Glints operator()(const oreflow::Frame& frame) const {
    cv::Mat bright = frame.gray() > *contrast * cv::mean(frame.gray(), frame.mask())[0];
    if (!frame.mask().empty()) bright &= frame.mask();
    std::vector<std::vector<cv::Point>> outlines;
    cv::findContours(bright, outlines, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
    Glints glints{.searched_px = frame.area()};
    for (const auto& outline : outlines) {
      const cv::Rect box = cv::boundingRect(outline);
      glints.centres.push_back((box.tl() + box.br()) / 2);
    }
    return glints;
  }
};
OREFLOW_NODE(FindGlints, "acme.glints", "Finds the lamp's reflections");

struct GlintSpacing : oreflow::Node {
  oreflow::Column spacing{this, "glint_spacing_px", "side of the square that each glint has to itself"};

  oreflow::Record operator()(const Glints& glints, oreflow::Context& context) const {
    if (!glints.centres.empty())
      return {{spacing, std::sqrt(glints.searched_px / static_cast<double>(glints.centres.size()))}};
    context.flag(oreflow::Quality::uncertain, "no glints");
    return {};
  }
};
OREFLOW_NODE(GlintSpacing, "acme.glint_spacing", "How far apart the glints lie");

}  // namespace acme
