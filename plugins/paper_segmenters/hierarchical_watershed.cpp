#include "hierarchical_watershed.hpp"

#include <opencv2/imgproc.hpp>

#include "flood.hpp"

namespace oreflow::paper_segmenters {
namespace {

enum SizeClass : uint8_t { kSmall, kMedium, kLarge };

Gray resized(const Gray& gray, cv::Size size, cv::InterpolationFlags method) {
  Gray result;
  cv::resize(gray, result, size, 0, 0, method);
  return result;
}

// The tops that are highest within `reach`, and stand at least `rise` above something within twice that.
Gray peaks(const Gray& gray, int reach, int rise) {
  Gray highest;
  Gray lowest;
  cv::dilate(gray, highest, Gray(2 * reach + 1, 2 * reach + 1, 1));
  cv::erode(gray, lowest, Gray(4 * reach + 1, 4 * reach + 1, 1));
  cv::subtract(gray, lowest, lowest);
  return (gray >= highest) & (lowest >= rise);
}

// Small bubbles make a region rough, and the dome of a large one is smooth.
Gray size_classes(const Labels& regions, const Gray& roughness) {
  constexpr int kSmallAbove = 16;  // mean roughness, in equalised grey levels
  constexpr int kMediumAbove = 10;
  double highest = 0;
  cv::minMaxIdx(regions, nullptr, &highest);
  std::vector<int> areas(static_cast<size_t>(highest) + 1);
  std::vector<int> sums(areas.size());
  for (int y = 0; y < regions.rows; ++y)
    for (int x = 0; x < regions.cols; ++x) {
      ++areas[regions(y, x)];
      sums[regions(y, x)] += roughness(y, x);
    }
  std::vector<SizeClass> classes(areas.size(), kSmall);
  for (size_t region = 1; region < areas.size(); ++region)
    if (sums[region] <= kSmallAbove * areas[region])
      classes[region] = sums[region] > kMediumAbove * areas[region] ? kMedium : kLarge;
  Gray result(regions.size());
  for (int y = 0; y < regions.rows; ++y)
    for (int x = 0; x < regions.cols; ++x) result(y, x) = classes[regions(y, x)];
  return result;
}

}  // namespace

Bubbles hierarchical_watershed(const Frame& frame) {
  const WorkingPicture picture(frame);
  const cv::Size size = picture.gray.size();
  const cv::Size half((size.width + 1) / 2, (size.height + 1) / 2);
  const Gray fine = blurred(picture.gray, 0.9);
  const Gray coarse = resized(fine, half, cv::INTER_AREA);
  const Gray small_markers = peaks(fine, 2, 35);
  const Gray medium_markers = peaks(blurred(opened(fine, 3), 1.5), 4, 25);
  const Gray large_markers = peaks(blurred(opened(coarse, 3), 2.5), 4, 15);

  Gray roughness;
  cv::absdiff(fine, blurred(fine, 2), roughness);
  const Labels regions = flood(coarse, large_markers, resized(picture.mask, half, cv::INTER_NEAREST));
  const Gray classes =
      resized(size_classes(regions, resized(roughness, half, cv::INTER_AREA)), size, cv::INTER_NEAREST);

  const Gray markers = (small_markers & (classes == kSmall)) | (medium_markers & (classes == kMedium)) |
                       (resized(large_markers, size, cv::INTER_NEAREST) & (classes == kLarge));
  return to_bubbles(frame, flood(fine, markers, picture.mask), picture.level);
}

}  // namespace oreflow::paper_segmenters
