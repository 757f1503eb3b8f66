#include "edges.hpp"

#include "sobel/sobel.hpp"

namespace oreflow::paper_segmenters {

Edges find_edges(const Gray& gray, const Gray& mask, double min_slope) {
  const Gradients gradients = sobel_5x5(gray);
  // The sum saturates only where black meets white along a diagonal.
  const cv::Mat_<short> strength = (cv::abs(gradients.right) + cv::abs(gradients.up));
  const int threshold = std::max(cvRound(min_slope * Gradients::kGain), 1);

  Edges edges{cv::Mat_<int>(gray.size() + cv::Size(2, 2), Edges::kOutside)(cv::Rect({1, 1}, gray.size())),
              gray, std::vector<EdgePoint>(Edges::kFirstPoint)};
  edges.map.setTo(Edges::kNone, mask);
  const int width = gray.cols;
  std::vector<int> ridge(width);
  for (int y = 1; y + 1 < gray.rows; ++y) {
    const short* right = gradients.right[y];
    const short* up = gradients.up[y];
    const short* here = strength[y];
    // No branches: they would be mispredicted at every other pixel.
    int found = 0;
    for (int x = 1; x + 1 < width; ++x) {
      // The neighbour across the edge, to the nearest 45°; 2/5 is about tan 22.5°.
      const int dx = static_cast<int>(5 * std::abs(right[x]) > 2 * std::abs(up[x]));
      const int dy = static_cast<int>(5 * std::abs(up[x]) > 2 * std::abs(right[x]));
      const int across = dy * width + ((right[x] ^ up[x]) < 0 ? dx : -dx);
      ridge[found] = x;
      found +=
          static_cast<int>(here[x] > std::max<int>({here[x - across], here[x + across] - 1, threshold - 1}));
    }
    int* map = edges.map[y];
    for (int i = 0; i < found; ++i) {
      const int x = ridge[i];
      if (map[x] == Edges::kOutside) continue;
      const cv::Point2f gradient(right[x], -up[x]);
      map[x] = static_cast<int>(edges.points.size());
      if (map[x + 1] != Edges::kOutside) map[x + 1] = map[x];
      edges.points.push_back({cv::Point2f(x, y), gradient * (1 / std::sqrt(gradient.dot(gradient)))});
    }
  }
  return edges;
}

}  // namespace oreflow::paper_segmenters
