#include "watershed/outlines.hpp"

#include <opencv2/core/mat.hpp>

#include "watershed/row_kernels.hpp"

namespace oreflow::watershed {

const Plane<std::uint16_t>& OutlinePainter::paint(const Relief& relief, const Basins& basins,
                                                  const std::vector<Paint>& paints, const cv::Mat& mask) {
  const Plane<std::int16_t>& smooth = relief.smooth;
  const int width = smooth.width();
  const int height = smooth.height();
  const int stride = smooth.stride();
  widen(basins, paints, width);
  labels_.resize(width, height);
  climbed_.resize(width, height);

  for (int y = 0; y < height; ++y)
    climb_row(cell_labels_[(y - 1) >> 1], cell_labels_[(y + 1) >> 1], smooth[y], stride, width, labels_[y]);
  labels_.extend();
  for (int y = 0; y < height; ++y)
    climb_row(labels_[y - 1], labels_[y + 1], smooth[y], stride, width, climbed_[y]);
  climbed_.extend();
  for (int y = 0; y < height; ++y) {
    std::uint16_t* row = labels_[y];
    trim_row(climbed_[y], smooth[y], cuts_[y / 2], stride, width, row);
    if (mask.empty()) continue;
    const std::uint8_t* inside = mask.ptr(y);
    for (int x = 0; x < width; ++x) row[x] = inside[x] != 0 ? row[x] : 0;
  }
  labels_.surround(0);
  return labels_;
}

void OutlinePainter::widen(const Basins& basins, const std::vector<Paint>& paints, int width) {
  const Plane<std::int32_t>& of_cell = basins.of_cell;
  cell_labels_.resize(width, of_cell.height());
  cuts_.resize(width, of_cell.height());
  for (int y = 0; y < of_cell.height(); ++y) {
    const std::int32_t* basin = of_cell[y];
    std::uint16_t* labels = cell_labels_[y];
    std::int16_t* cuts = cuts_[y];
    for (int x = 0; x < of_cell.width(); ++x) {
      const Paint paint = paints[basin[x]];
      labels[2 * x] = labels[2 * x + 1] = paint.label;
      cuts[2 * x] = cuts[2 * x + 1] = paint.cut;
    }
  }
  cell_labels_.extend();
}

}  // namespace oreflow::watershed
