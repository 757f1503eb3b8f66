#include "watershed/segment.hpp"

#include <stdexcept>

#include "watershed/domes.hpp"
#include "watershed/merging.hpp"
#include "watershed/outlines.hpp"
#include "watershed/pieces.hpp"
#include "watershed/row_kernels.hpp"

namespace oreflow::watershed {
namespace {

constexpr float kMinContrastNoises = 2.5F;  // noise alone gives 1.6
constexpr float kMinContrastGray = 4;

bool is_blank(const Relief& relief) {
  const float contrast_gray = 2 * relief.mean_level * relief.contrast / (kLevelGain * kLevelGain);
  return contrast_gray < kMinContrastGray || relief.contrast < kMinContrastNoises * relief.noise;
}

void clear_outside(const std::uint8_t* inside, int width, std::uint16_t* row) {
  for (int x = 0; x < width; ++x) row[x] *= inside[x] != 0 ? 1 : 0;
}

struct Stages {
  Relief relief;
  DomeFinder domes;
  Basins basins;
  RegionGraph graph;
  std::vector<Paint> paints;
  OutlinePainter outlines;
  PieceFilter pieces;

  Segmentation run(const cv::Mat& gray, const cv::Mat& mask) {
    relief.build(gray, mask);
    if (is_blank(relief)) return {cv::Mat::zeros(gray.size(), CV_16U)};
    basins.build(relief, domes.find(relief));
    relief.level.extend();
    graph.build(relief, basins);
    merge_faint_valleys(relief, graph);
    pieces.start(select_bubbles(relief, graph, paints), gray.cols);
    outlines.start(relief, basins, paints);
    cv::Mat labels(gray.size(), CV_16U);
    for (int y = 0; y < labels.rows; ++y) {
      std::uint16_t* row = outlines.paint_row(y);
      if (!mask.empty()) clear_outside(mask.ptr(y), labels.cols, row);
      pieces.add_row(row);
      std::copy_n(row, labels.cols, labels.ptr<std::uint16_t>(y));
    }
    return {labels, pieces.finish(labels)};
  }
};

}  // namespace

Segmentation segment(const cv::Mat& gray, const cv::Mat& mask) {
  if (gray.empty() || gray.type() != CV_8U)
    throw std::invalid_argument("the watershed needs an 8-bit grey picture");
  if (!mask.empty() && (mask.type() != CV_8U || mask.size() != gray.size()))
    throw std::invalid_argument("the watershed's mask must be 8-bit and of the picture's size");
  thread_local Stages stages;
  return stages.run(gray, mask);
}

}  // namespace oreflow::watershed
