#include "arrows.hpp"

#include <opencv2/imgproc.hpp>

#include "block_match.hpp"

namespace oreflow::features {
namespace {

constexpr int kAcross = 7;  // the longer side
constexpr double kSpanS = 0.4;
constexpr double kSpanFrames = 5;
constexpr float kLeastCorrelation = 0.6F;

}  // namespace

Arrows find_arrows(const MotionFrame& before, const MotionFrame& after, const Motion& motion,
                   double elapsed_s) {
  const cv::Size size = after.frame.size();
  const cv::Mat& mask = after.frame.mask();
  const int pitch = std::max(size.width, size.height) / kAcross;
  const int scale = 1 << after.block_level;
  const double frames = elapsed_s > 0 ? kSpanS / elapsed_s : kSpanFrames;
  Arrows found{.pitch_px = static_cast<double>(pitch)};
  for (int y = (size.height % pitch + pitch) / 2; y < size.height; y += pitch) {
    for (int x = (size.width % pitch + pitch) / 2; x < size.width; x += pitch) {
      if (!mask.empty() && mask.at<std::uint8_t>(y, x) == 0) continue;
      const PatchAlignment patch =
          align_patch(before.detail, after.detail, {x / scale, y / scale}, motion.shift_px / scale, 0.05F, 8);
      if (patch.converged && patch.correlation >= kLeastCorrelation)
        found.arrows.push_back({{x, y}, cv::Point2d(patch.shift) * (scale * frames)});
    }
  }
  if (found.arrows.empty()) found.arrows.push_back({cv::Point(size / 2), motion.shift_px * frames});
  return found;
}

void Arrows::draw(cv::Mat& canvas) const {
  const int width = std::max(cvRound(pitch_px / 50), 1);
  const cv::Scalar dark(20, 20, 20);
  const cv::Scalar yellow(80, 235, 255);
  for (const Arrow& arrow : arrows) {
    const double length = cv::norm(arrow.move_px);
    // Slow froth still shows its direction, and the fastest stays short of the next arrow.
    const double drawn_px = 0.9 * pitch_px * std::sqrt(length / (length + pitch_px));
    const cv::Point half = arrow.move_px * (drawn_px / (2 * length + 1e-9));
    const double tip = std::min(0.5, 0.12 * pitch_px / (drawn_px + 1e-9));
    cv::arrowedLine(canvas, arrow.at - half, arrow.at + half, dark, width + 3, cv::LINE_AA, 0, tip);
    cv::arrowedLine(canvas, arrow.at - half, arrow.at + half, yellow, width, cv::LINE_AA, 0, tip);
  }
}

}  // namespace oreflow::features
