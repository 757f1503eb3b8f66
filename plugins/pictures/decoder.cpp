#include <opencv2/imgcodecs.hpp>
#include <oreflow/frame.hpp>

#include "headers.hpp"
#include "imageio/orientation.hpp"
#include "imageio/services.hpp"
#include "quiet_cerr.hpp"

namespace oreflow::pictures {
namespace {

struct Decoder : imageio::PictureDecoder {
  cv::Mat decode(imageio::Bytes content) const override {
    const auto [width, height] = declared_size(content);
    Frame::check_size(width, height);
    const QuietCerr quiet;
    cv::Mat picture = cv::imdecode(cv::_InputArray(content.data(), static_cast<int>(content.size())),
                                   cv::IMREAD_ANYCOLOR | cv::IMREAD_ANYDEPTH);
    if (picture.empty()) throw std::runtime_error("the picture is truncated or damaged");
    if (picture.depth() != CV_8U && picture.depth() != CV_16U)
      throw std::runtime_error("only pictures of unsigned 8- or 16-bit samples can be read");
    return imageio::upright(picture, imageio::exif_orientation(webp_exif(content)));
  }
};

OREFLOW_SERVICE(Decoder, Decoder::kName, "Decodes TIFF, BMP, WebP and PNM with OpenCV");

}  // namespace
}  // namespace oreflow::pictures
