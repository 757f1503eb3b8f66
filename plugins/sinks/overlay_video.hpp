#pragma once

#include <oreflow/sample.hpp>

#include "imageio/services.hpp"
#include "output/output_file.hpp"

namespace oreflow::sinks {

// Joins the pictures of all clips into one video, of the first one's size. Every failure is a Fatal.
class OverlayVideo {
 public:
  // A live video is written in place, beside an earlier one. Untimed pictures are shown at `fps`.
  OverlayVideo(const std::string& path, double fps, bool live, Host& host);

  void add(const cv::Mat& bgr, const Sample& sample);
  // As Node::finish.
  void finish(bool succeeded);

 private:
  double time_in_video_s(const Sample& sample);

  Host& host_;
  std::filesystem::path path_;
  output::OutputFile file_;
  std::unique_ptr<imageio::VideoWriter> writer_;
  double untimed_interval_s_;
  cv::Size size_;
  std::optional<Sample> last_;
  double time_s_ = 0;
  double interval_s_ = 0;
};

}  // namespace oreflow::sinks
