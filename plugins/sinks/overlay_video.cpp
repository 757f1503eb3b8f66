#include "overlay_video.hpp"

#include <opencv2/imgproc.hpp>
#include <oreflow/errors.hpp>

namespace oreflow::sinks {
namespace {

using output::OutputFile;

constexpr double kShortestIntervalS = 1e-3;  // Matroska's tick
constexpr double kLongestIntervalS = 3600;   // well within the 32 bits that MP4 has for it

std::filesystem::path free_path(const std::string& path, Host& host) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing)) return path;
  std::filesystem::path next = output::unused_name(path, "continued");
  host.log(LogLevel::info, path + " exists: the video goes on in " + next.string());
  return next;
}

// Shrunk if it is too large, and padded with black.
cv::Mat fitted(const cv::Mat& picture, cv::Size size) {
  if (picture.size() == size) return picture;
  const double scale = std::min({1.0, 1.0 * size.width / picture.cols, 1.0 * size.height / picture.rows});
  const cv::Size inner(std::max(cvRound(picture.cols * scale), 1),
                       std::max(cvRound(picture.rows * scale), 1));
  cv::Mat canvas = cv::Mat::zeros(size, CV_8UC3);
  cv::resize(picture, canvas(cv::Rect({}, inner)), inner, 0, 0, cv::INTER_AREA);
  return canvas;
}

}  // namespace

OverlayVideo::OverlayVideo(const std::string& path, double fps, bool live, Host& host)
    : host_(host),
      path_(live ? free_path(path, host) : std::filesystem::path(path)),
      file_(path_, live ? OutputFile::Mode::append : OutputFile::Mode::replace),
      untimed_interval_s_(1 / fps) {
  try {
    writer_ = imageio::require<imageio::VideoWriter>(host);
    writer_->open(file_.written_path(), imageio::extension_of(path), !file_.is_staged());
  } catch (const std::exception&) {
    output::fail(path_, current_error());
  }
}

// Within a clip, pictures lie as far apart as their samples. Each clip follows the last at once.
double OverlayVideo::time_in_video_s(const Sample& sample) {
  const std::optional<Sample> before = std::exchange(last_, sample);
  if (!before) return 0;
  if (sample.time_s && before->time_s && sample.clip == before->clip)
    interval_s_ = std::clamp(*sample.time_s - *before->time_s, kShortestIntervalS, kLongestIntervalS);
  else if (!before->time_s || interval_s_ == 0)
    interval_s_ = untimed_interval_s_;
  return time_s_ += interval_s_;
}

void OverlayVideo::add(const cv::Mat& bgr, const Sample& sample) try {
  if (size_.empty()) size_ = {bgr.cols + bgr.cols % 2, bgr.rows + bgr.rows % 2};  // 4:2:0 needs even sides
  writer_->write(fitted(bgr, size_), time_in_video_s(sample));
} catch (const std::exception&) {
  writer_.reset();
  output::fail(path_, current_error());
}

void OverlayVideo::finish(bool succeeded) {
  if (!writer_ || !last_) return;
  try {
    writer_->close();
  } catch (const std::exception&) {
    if (succeeded) output::fail(path_, current_error());
    return;
  }
  if (succeeded || !file_.is_staged()) return file_.commit();
  host_.log(LogLevel::warning, "the video so far is kept in " + file_.keep_as("partial").string());
}

}  // namespace oreflow::sinks
