#include "pixel_format.hpp"

#include <arv.h>

#include <array>
#include <opencv2/imgproc.hpp>

#include "imageio/depth.hpp"

namespace oreflow::gige {

std::optional<PixelFormat> pixel_format(std::uint32_t code) {
  // The four mosaics of each depth have codes in a row.
  constexpr std::array kMosaics{cv::COLOR_BayerGRBG2BGR, cv::COLOR_BayerRGGB2BGR, cv::COLOR_BayerGBRG2BGR,
                                cv::COLOR_BayerBGGR2BGR};
  for (const auto& [first, bits] :
       {std::pair(ARV_PIXEL_FORMAT_BAYER_GR_8, 8), std::pair(ARV_PIXEL_FORMAT_BAYER_GR_10, 10),
        std::pair(ARV_PIXEL_FORMAT_BAYER_GR_12, 12), std::pair(ARV_PIXEL_FORMAT_BAYER_GR_16, 16)})
    if (code - first < kMosaics.size())
      return PixelFormat{bits == 8 ? CV_8UC1 : CV_16UC1, bits, kMosaics[code - first]};
  switch (code) {
    case ARV_PIXEL_FORMAT_MONO_8:
      return PixelFormat{CV_8UC1, 8};
    case ARV_PIXEL_FORMAT_MONO_10:
      return PixelFormat{CV_16UC1, 10};
    case ARV_PIXEL_FORMAT_MONO_12:
      return PixelFormat{CV_16UC1, 12};
    case ARV_PIXEL_FORMAT_MONO_14:
      return PixelFormat{CV_16UC1, 14};
    case ARV_PIXEL_FORMAT_MONO_16:
      return PixelFormat{CV_16UC1, 16};
    case ARV_PIXEL_FORMAT_BGR_8_PACKED:
      return PixelFormat{CV_8UC3, 8};
    case ARV_PIXEL_FORMAT_RGB_8_PACKED:
      return PixelFormat{CV_8UC3, 8, cv::COLOR_RGB2BGR};
    case ARV_PIXEL_FORMAT_BGRA_8_PACKED:
      return PixelFormat{CV_8UC4, 8, cv::COLOR_BGRA2BGR};
    case ARV_PIXEL_FORMAT_RGBA_8_PACKED:
      return PixelFormat{CV_8UC4, 8, cv::COLOR_RGBA2BGR};
    default:
      return std::nullopt;
  }
}

cv::Mat develop(const cv::Mat& raw, const PixelFormat& format) {
  cv::Mat samples = format.bits > 8 ? imageio::to_8_bits(raw, format.bits) : raw;
  if (!format.to_bgr) return samples;
  cv::Mat bgr;
  cv::cvtColor(samples, bgr, *format.to_bgr);
  return bgr;
}

}  // namespace oreflow::gige
