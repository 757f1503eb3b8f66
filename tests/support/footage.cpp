#include "support/footage.hpp"

#include <hwy/targets.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

namespace oreflow::testing {

Clip read_clip(const std::string& uri, size_t max_frames) {
  Harness source("source.frames", "{uri: '" + uri + "'}");
  Clip clip;
  while (clip.size() < max_frames) {
    const std::optional<Result> result = source.read();
    if (!result) break;
    clip.push_back(result->get<Frame>().gray().clone());
  }
  return clip;
}

const Clip& porthole() {
  static const Clip kClip = read_clip(shared_data("video/porthole.mp4"), 66);
  return kClip;
}

const std::vector<Clip>& real_clips() {
  static const std::vector<Clip> kClips{read_clip(shared_data("grades/high/clip0013"), 10),
                                        read_clip(shared_data("grades/low/clip0283"), 10),
                                        Clip(porthole().begin(), porthole().begin() + 20),
                                        read_clip(shared_data("video/low-contrast.avi"), 20)};
  return kClips;
}

Clip each(const Clip& clip, const std::function<cv::Mat(const cv::Mat&)>& change) {
  Clip changed;
  for (const cv::Mat& picture : clip) changed.push_back(change(picture));
  return changed;
}

cv::Mat blobs(cv::Size size, int seed) {
  cv::RNG random(seed);
  cv::Mat sum(size, CV_32F, cv::Scalar(120));
  for (const int scale : {3, 7, 19}) {
    cv::Mat layer(size / scale + cv::Size(2, 2), CV_32F);
    random.fill(layer, cv::RNG::NORMAL, 0, 18);
    cv::resize(layer, layer, size, 0, 0, cv::INTER_CUBIC);
    sum += layer;
  }
  return lit(sum, 1);
}

cv::Mat shifted(const cv::Mat& picture, cv::Point2d shift, int border) {
  cv::Mat result;
  cv::warpAffine(picture, result, cv::Matx23d(1, 0, shift.x, 0, 1, shift.y), picture.size(), cv::INTER_LINEAR,
                 border);
  return result;
}

cv::Mat lit(const cv::Mat& picture, double gain) {
  cv::Mat result;
  picture.convertTo(result, CV_8U, gain);
  return result;
}

cv::Mat noisy(const cv::Mat& picture, double sigma, cv::RNG& random) {
  cv::Mat noise(picture.size(), CV_16S);
  random.fill(noise, cv::RNG::NORMAL, 0, sigma);
  cv::Mat result;
  cv::add(picture, noise, result, cv::noArray(), CV_8U);
  return result;
}

cv::Mat as_jpeg(const cv::Mat& picture) {
  std::vector<uint8_t> file;
  cv::imencode(".jpg", picture, file, {cv::IMWRITE_JPEG_QUALITY, 80});
  return cv::imdecode(file, cv::IMREAD_GRAYSCALE);
}

cv::Mat disc_mask(cv::Size size, cv::Point centre, int radius) {
  cv::Mat mask = cv::Mat::zeros(size, CV_8U);
  cv::circle(mask, centre, radius, 255, cv::FILLED);
  return mask;
}

void for_each_instruction_set(const std::function<void()>& check) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace oreflow::testing
