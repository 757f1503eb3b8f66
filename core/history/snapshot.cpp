#include "history/snapshot.hpp"

#include <turbojpeg.h>

#include <opencv2/imgproc.hpp>

namespace oreflow::history {

std::string snapshot(const Frame& frame) {
  constexpr double kLongestSide = 320;
  constexpr int kQuality = 75;
  const cv::Size size = frame.size();
  const double scale = std::min(1.0, kLongestSide / std::max(size.width, size.height));
  cv::Mat small;
  cv::resize(frame.bgr(), small, {cvCeil(size.width * scale - 1e-6), cvCeil(size.height * scale - 1e-6)}, 0,
             0, cv::INTER_AREA);
  const std::unique_ptr<void, int (*)(void*)> encoder(tjInitCompress(), tjDestroy);
  unsigned long bytes = tjBufSize(small.cols, small.rows, TJSAMP_420);
  std::string jpeg(bytes, '\0');
  auto* start = reinterpret_cast<unsigned char*>(jpeg.data());
  if (tjCompress2(encoder.get(), small.data, small.cols, static_cast<int>(small.step), small.rows, TJPF_BGR,
                  &start, &bytes, TJSAMP_420, kQuality, TJFLAG_NOREALLOC) != 0)
    throw std::runtime_error(tjGetErrorStr2(encoder.get()));
  return jpeg.substr(0, bytes);
}

}  // namespace oreflow::history
