#include "wavelet_glcm.hpp"

#include <array>
#include <cmath>

#include "glcm/glcm.hpp"
#include "halved_mask.hpp"

namespace oreflow::textures {
namespace {

constexpr int kLargestDetail = 2 * 255;

// Most details are small, so their size is coded by its square root, to use all the grey levels.
std::array<cv::Mat1b, 3> details_of(const cv::Mat& gray) {
  std::array<uint8_t, kLargestDetail + 1> coded{};
  for (int size = 0; size <= kLargestDetail; ++size)
    coded[size] = cvRound(255 * std::sqrt(static_cast<double>(size) / kLargestDetail));
  std::array<cv::Mat1b, 3> details;
  for (cv::Mat1b& band : details) band.create(gray.size() / 2);
  for (int y = 0; y < gray.rows / 2; ++y) {
    const uint8_t* above = gray.ptr(2 * y);
    const uint8_t* below = gray.ptr(2 * y + 1);
    for (int x = 0; x < gray.cols / 2; ++x, above += 2, below += 2) {
      details[0](y, x) = coded[std::abs(above[0] - above[1] + below[0] - below[1])];
      details[1](y, x) = coded[std::abs(above[0] + above[1] - below[0] - below[1])];
      details[2](y, x) = coded[std::abs(above[0] - above[1] - below[0] + below[1])];
    }
  }
  return details;
}

}  // namespace

std::optional<std::vector<double>> wavelet_glcm(const Frame& frame, int scales, int levels) {
  if (std::min(frame.size().width, frame.size().height) >> scales == 0) return std::nullopt;
  std::vector<double> values;
  cv::Mat mask = frame.mask();
  for (int scale = 1; scale <= scales; ++scale) {
    mask = halved_mask(mask, 1);
    const auto details = details_of(frame.gray_level(scale - 1));
    for (const cv::Mat& band :
         std::array<cv::Mat, 4>{frame.gray_level(scale), details[0], details[1], details[2]}) {
      const auto texture = features::measure_texture(band, mask, levels, 1);
      if (!texture) return std::nullopt;
      values.insert(values.end(),
                    {texture->energy, texture->entropy, texture->inertia, texture->correlation});
    }
  }
  return values;
}

}  // namespace oreflow::textures
