#include "shapes.hpp"

#include <bit>
#include <cstring>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

namespace oreflow::paper_features {
namespace {

struct Moments {
  double n = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0, gray = 0;

  // Pixels are unit squares, so a run of length l has a variance of l² / 12 along it and 1 / 12 across.
  void add_run(double row, double start, double length, double gray_sum) {
    const double middle = start + (length - 1) / 2;
    n += length;
    x += length * middle;
    y += length * row;
    xx += length * (middle * middle + length * length * (1.0 / 12));
    xy += length * middle * row;
    yy += length * (row * row + 1.0 / 12);
    gray += gray_sum;
  }

  Shape shape() const {
    const cv::Point2d centre(x / n, y / n);
    const double across = xx / n - centre.x * centre.x;
    const double down = yy / n - centre.y * centre.y;
    const double mean = (across + down) / 2;
    const double excess = std::hypot((across - down) / 2, xy / n - centre.x * centre.y);
    // Along an axis of a filled ellipse, the deviation is half the semi-axis.
    return {n, centre, 2 * std::sqrt(mean + excess), 2 * std::sqrt(std::max(mean - excess, 0.0)), gray / n};
  }
};

// The first position past `start` with another label. It compares four labels at a time.
int end_of_run(const uint16_t* row, int start, int width) {
  static_assert(std::endian::native == std::endian::little);
  const uint64_t same = row[start] * 0x0001'0001'0001'0001ULL;
  int end = start;
  for (uint64_t four = 0; end + 4 <= width; end += 4) {
    std::memcpy(&four, row + end, sizeof four);
    if (four != same) return end + std::countr_zero(four ^ same) / 16;
  }
  while (end < width && row[end] == row[start]) ++end;
  return end;
}

}  // namespace

std::vector<Shape> measure_shapes(const Bubbles& bubbles) {
  const cv::Mat& gray = bubbles.frame.gray();
  if (bubbles.labels.type() != CV_16UC1 || bubbles.labels.size() != gray.size())
    throw std::invalid_argument("bubble labels must be 16-bit and of the frame's size");
  std::vector<Moments> moments(bubbles.count + 1);
  cv::Mat_<int> sums;
  for (int y = 0; y < gray.rows; ++y) {
    cv::integral(gray.row(y), sums, CV_32S);
    const int* gray_before = sums[1];
    const auto* row = bubbles.labels.ptr<uint16_t>(y);
    for (int start = 0, end = 0; start < gray.cols; start = end) {
      if (row[start] > bubbles.count)
        throw std::invalid_argument("a bubble's label is higher than the bubble count");
      end = end_of_run(row, start, gray.cols);
      moments[row[start]].add_run(y, start, end - start, gray_before[end] - gray_before[start]);
    }
  }
  std::vector<Shape> shapes;
  for (int label = 1; label <= bubbles.count; ++label) {
    if (moments[label].n == 0) throw std::invalid_argument("a bubble's label is not used");
    shapes.push_back(moments[label].shape());
  }
  return shapes;
}

}  // namespace oreflow::paper_features
