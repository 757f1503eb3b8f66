#include <oreflow/node.hpp>

#include "hough.hpp"

namespace oreflow::paper_segmenters {
namespace {

struct Hough : Node {
  Param<double> edge_threshold{
      this, "edge_threshold", 8, {0.5, 100}, "least slope of an edge, in equalised grey levels a pixel"};

  Bubbles operator()(const Frame& frame) const { return hough_bubbles(frame, *edge_threshold); }
};

OREFLOW_NODE(Hough, "segment.hough", "Ellipses from Sobel edges, by Hough circles and Hough ellipses");

}  // namespace
}  // namespace oreflow::paper_segmenters
