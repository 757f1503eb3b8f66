#include <array>
#include <opencv2/imgproc.hpp>
#include <oreflow/frame.hpp>
#include <oreflow/node.hpp>

#include "imageio/jpeg.hpp"
#include "overlay_video.hpp"
#include "picture_name.hpp"

namespace oreflow::sinks {
namespace {

constexpr int kJpegQuality = 90;

void shade_outside(const cv::Mat& mask, cv::Mat& canvas) {
  constexpr double kShade = 0.35;
  cv::Mat(canvas * kShade).copyTo(canvas, mask == 0);
}

void draw_banner(const Verdict& verdict, cv::Mat& canvas) {
  const std::string text = std::string(name_of(verdict.quality)) + ": " + verdict.reason;
  const auto size_at = [&](double scale) {
    return cv::getTextSize(text, cv::FONT_HERSHEY_SIMPLEX, scale, 1, nullptr);
  };
  const double scale = std::max(std::min(canvas.cols / 1200.0, 0.95 * canvas.cols / size_at(1).width), 0.35);
  const int height = size_at(scale).height;
  const cv::Scalar red(0, 0, 170);
  const cv::Scalar amber(0, 110, 190);
  cv::rectangle(canvas, {0, 0, canvas.cols, 2 * height}, verdict.quality == Quality::bad ? red : amber,
                cv::FILLED);
  cv::putText(canvas, text, {height / 2, height * 7 / 5}, cv::FONT_HERSHEY_SIMPLEX, scale,
              cv::Scalar::all(255), std::max(cvRound(1.5 * scale), 1), cv::LINE_AA);
}

cv::Mat drawn(const Frame& frame, const Layers& layers, const Verdict& verdict) {
  cv::Mat canvas = frame.bgr().clone();
  if (!frame.mask().empty()) shade_outside(frame.mask(), canvas);
  layers.draw(canvas);
  if (verdict.quality != Quality::good) draw_banner(verdict, canvas);
  return canvas;
}

struct Overlay : Node {
  static constexpr bool kSeesFailures = true;

  Param<std::string> path{
      this, "path", "",
      "folder for JPEG pictures, or a .mp4, .mov, .mkv or .avi file; empty turns the sink off", Scope::site};
  Param<double> fps{
      this, "fps", 10, {0.01, 1000}, "rate at which a video shows frames that have no time", Scope::site};

  void prepare(Setup& setup) override {
    setup.stateless = true;
    if (path->empty()) return;
    static constexpr std::array kContainers{".mp4", ".m4v", ".mov", ".mkv", ".avi"};
    const std::string extension = imageio::extension_of(*path);
    is_video_ = std::ranges::count(kContainers, extension) > 0;
    if (*path == "-" || (!is_video_ && imageio::medium_of(*path) != imageio::Medium::none))
      path.reject("name a folder, or a .mp4, .mov, .mkv or .avi file");
    setup.stateless = !is_video_;
    live_ = setup.has_trait(kLive);
    setup.claim(*path, path);
  }

  void start() override {
    if (is_video_)
      video_.emplace(*path, *fps, live_, host());
    else if (!path->empty())
      folder_.emplace(*path, live_);
  }

  void operator()(const Frame& frame, const Layers& layers, Context& context) {
    if (path->empty()) return;
    const cv::Mat canvas = drawn(frame, layers, context.verdict);
    if (video_) video_->add(canvas, context.sample);
    if (folder_)
      folder_->write(picture_name(context.sample, ".jpg"), imageio::encode_jpeg(canvas, kJpegQuality));
  }

  void finish(bool succeeded) override {
    if (video_) video_->finish(succeeded);
    video_.reset();
  }

 private:
  bool is_video_ = false;
  bool live_ = false;
  std::optional<OverlayVideo> video_;
  std::optional<output::OutputFolder> folder_;
};

OREFLOW_NODE(Overlay, "sink.overlay", "Draws results on their frames, as pictures or a video");

}  // namespace
}  // namespace oreflow::sinks
