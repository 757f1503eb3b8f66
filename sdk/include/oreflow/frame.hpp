#pragma once

#include <memory>
#include <opencv2/core.hpp>
#include <optional>
#include <string_view>

namespace oreflow {

// One picture. Copies share its pixels, which nobody may change. Derived pictures are made on first
// use, once, whichever thread asks. Rows need not be contiguous.
class Frame {
 public:
  static constexpr std::string_view kPortType = "oreflow.frame/1";
  static constexpr int kMaxSide = 16384;
  static constexpr long kMaxPixels = 64L << 20;
  static constexpr int kMaxLevel = 8;

  // Throws past the limits above. Readers call it before they allocate.
  static void check_size(long width, long height);

  // From 8-bit BGR or grey.
  explicit Frame(const cv::Mat& picture);

  const cv::Mat& bgr() const;
  const cv::Mat& gray() const { return gray_level(0); }
  // Grey, halved `level` times by averaging 2×2 blocks. An odd last row or column is left out, and
  // a side of one pixel stays one.
  const cv::Mat& gray_level(int level) const;
  cv::Size size() const;

  // Non-zero inside the region of interest. Empty where all of the picture counts.
  const cv::Mat& mask() const { return mask_; }
  double area() const { return area_; }  // pixels in the region
  // Where this picture lies in the one that it was cut from.
  cv::Point offset() const { return offset_; }
  cv::Size uncut_size() const { return uncut_size_; }
  std::optional<double> mm_per_px() const { return mm_per_px_; }

  // The part inside `box` and, unless it is empty, inside a mask of the box's size.
  Frame within(const cv::Rect& box, const cv::Mat& mask = {}) const;
  Frame with_scale(double mm_per_px) const;

 private:
  struct Pixels;
  std::shared_ptr<Pixels> pixels_;
  cv::Mat mask_;
  double area_;
  cv::Point offset_;
  cv::Size uncut_size_;
  std::optional<double> mm_per_px_;
};

}  // namespace oreflow
