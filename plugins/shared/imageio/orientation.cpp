#include "imageio/orientation.hpp"

#include <libexif/exif-data.h>

#include <memory>
#include <opencv2/core.hpp>

namespace oreflow::imageio {

Orientation exif_orientation(Bytes exif) {
  if (exif.empty()) return {};
  std::vector<std::uint8_t> block{'E', 'x', 'i', 'f', 0, 0};
  std::copy(exif.begin(), exif.end(), std::back_inserter(block));
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(
      exif_data_new_from_data(block.data(), block.size()), exif_data_unref);
  const ExifEntry* entry =
      data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return {};
  const int code = exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
  if (code < 1 || code > 8) return {};
  const int corner = (code - 1) % 4;  // where the first pixel belongs, clockwise from the top left
  return {.transpose = code > 4, .mirror_x = corner == 1 || corner == 2, .mirror_y = corner >= 2};
}

cv::Mat upright(cv::Mat picture, Orientation orientation) {
  if (orientation.transpose) picture = cv::Mat(picture.t());
  if (orientation.mirror_x) cv::flip(picture, picture, 1);
  if (orientation.mirror_y) cv::flip(picture, picture, 0);
  return picture;
}

}  // namespace oreflow::imageio
