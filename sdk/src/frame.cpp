#include <fmt/format.h>

#include <array>
#include <mutex>
#include <opencv2/imgproc.hpp>
#include <oreflow/gray_first.hpp>

namespace oreflow {
namespace {

class LazyPicture {
 public:
  template <class Make>
  const cv::Mat& get(const Make& make) {
    const std::scoped_lock lock(mutex_);
    if (picture_.empty()) picture_ = make();
    return picture_;
  }

 private:
  std::mutex mutex_;
  cv::Mat picture_;
};

cv::Mat converted(const cv::Mat& picture, cv::ColorConversionCodes code) {
  cv::Mat result;
  cv::cvtColor(picture, result, code);
  return result;
}

cv::Mat halved(const cv::Mat& gray) {
  const cv::Size half(std::max(gray.cols / 2, 1), std::max(gray.rows / 2, 1));
  const cv::Rect even = cv::Rect({}, half * 2) & cv::Rect({}, gray.size());
  cv::Mat result;
  cv::resize(gray(even), result, half, 0, 0, cv::INTER_AREA);
  return result;
}

}  // namespace

inline Frame with_colour(Frame gray, GrayFirst picture);
inline std::optional<cv::Vec3d> mean_bgr_of(const Frame& frame);

struct Frame::Pixels {
  cv::Mat given;
  LazyPicture bgr;
  std::array<LazyPicture, kMaxLevel + 1> gray;
  // Where `given` is the grey of a colour picture:
  std::function<cv::Mat()> make_bgr;
  std::optional<cv::Vec3d> mean_bgr;

  static Pixels& of(const Frame& frame) { return *frame.pixels_; }

  // Defined here, since only Frame and Pixels can reach a frame's pixels.
  friend Frame with_colour(Frame gray, GrayFirst picture) {
    of(gray).make_bgr = std::move(picture.make_bgr);
    of(gray).mean_bgr = picture.mean_bgr;
    return gray;
  }
  friend std::optional<cv::Vec3d> mean_bgr_of(const Frame& frame) { return of(frame).mean_bgr; }
};

Frame frame_of(GrayFirst picture) {
  if (picture.gray.channels() != 1 || !picture.make_bgr)
    throw std::invalid_argument("a GrayFirst needs a grey picture and a way to its colours");
  Frame gray(picture.gray);
  return with_colour(std::move(gray), std::move(picture));
}

std::optional<cv::Vec3d> known_mean_bgr(const Frame& frame) { return mean_bgr_of(frame); }

void Frame::check_size(long width, long height) {
  if (width < 1 || height < 1) throw std::invalid_argument("the picture is empty");
  if (width > kMaxSide || height > kMaxSide || width * height > kMaxPixels)
    throw std::invalid_argument(
        fmt::format("a picture of {}x{} is past the limit of {} pixels a side and {} in all", width, height,
                    kMaxSide, kMaxPixels));
}

Frame::Frame(const cv::Mat& picture)
    : pixels_(std::make_shared<Pixels>()),
      area_(static_cast<double>(picture.total())),
      uncut_size_(picture.size()) {
  check_size(picture.cols, picture.rows);
  if (picture.type() != CV_8UC3 && picture.type() != CV_8UC1)
    throw std::invalid_argument("a frame must be 8-bit BGR or grey");
  pixels_->given = picture;
}

const cv::Mat& Frame::bgr() const {
  const cv::Mat& given = pixels_->given;
  if (given.channels() == 3) return given;
  return pixels_->bgr.get(
      [&] { return pixels_->make_bgr ? pixels_->make_bgr() : converted(given, cv::COLOR_GRAY2BGR); });
}

const cv::Mat& Frame::gray_level(int level) const {
  const cv::Mat& given = pixels_->given;
  return pixels_->gray.at(level).get([&] {
    if (level > 0) return halved(gray_level(level - 1));
    return given.channels() == 1 ? given : converted(given, cv::COLOR_BGR2GRAY);
  });
}

cv::Size Frame::size() const { return pixels_->given.size(); }

Frame Frame::within(const cv::Rect& box, const cv::Mat& mask) const {
  // A copy, as when grey is made from colour: OpenCV's filters would read past the edge of a view.
  Frame part(pixels_->make_bgr ? pixels_->given(box).clone() : pixels_->given(box));
  if (pixels_->make_bgr) part.pixels_->make_bgr = [whole = *this, box] { return whole.bgr()(box); };
  if (mask_.empty())
    part.mask_ = mask;
  else if (mask.empty())
    part.mask_ = mask_(box);
  else
    cv::min(mask, mask_(box), part.mask_);
  if (!part.mask_.empty()) part.area_ = cv::countNonZero(part.mask_);
  part.offset_ = offset_ + box.tl();
  part.uncut_size_ = uncut_size_;
  part.mm_per_px_ = mm_per_px_;
  return part;
}

Frame Frame::with_scale(double mm_per_px) const {
  Frame scaled = *this;
  scaled.mm_per_px_ = mm_per_px;
  return scaled;
}

}  // namespace oreflow
