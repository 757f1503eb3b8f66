#include "watershed/segment.hpp"

#include <stdexcept>

#include "watershed/domes.hpp"
#include "watershed/merging.hpp"
#include "watershed/outlines.hpp"
#include "watershed/pieces.hpp"

namespace oreflow::watershed {
namespace {

constexpr float kMinContrastNoises = 2.5F;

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
    if (relief.contrast <= kMinContrastNoises * relief.noise) return {cv::Mat::zeros(gray.size(), CV_16U)};
    basins.build(relief, domes.find(relief));
    graph.build(relief, basins);
    merge_faint_valleys(relief, graph);
    const int highest_label = select_bubbles(relief, graph, paints);
    Segmentation result;
    result.count = pieces.apply(outlines.paint(relief, basins, paints, mask), highest_label, result.labels);
    return result;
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
