// Every pixel steps toward its bubble's centre. Those that end up together are a basin, and basins
// with no valley between them are one bubble.
#include "bubble_fields.hpp"

#include <algorithm>
#include <array>
#include <opencv2/core.hpp>

namespace oreflow::networks {
namespace {

template <class T>
cv::Mat_<T> plane_with_margin(cv::Size size) {
  return cv::Mat_<T>(size + cv::Size(2, 2), T{0})(cv::Rect({1, 1}, size));
}

enum Step : std::uint8_t { kStay, kLeft, kRight, kUp, kDown };

// Of the two neighbours that lie toward the centre, takes the one whose direction agrees more with
// the pixel's own, and so does not cross a wall. It has no branches, so that it is vectorised.
void choose_steps(const BubbleFields& fields, int y, std::uint8_t* __restrict steps) {
  const std::uint8_t* height = fields.height[y];
  const std::int8_t* right = fields.right[y];
  const std::int8_t* down = fields.down[y];
  const int width = fields.height.cols;
  const int stride = width + 2;
  for (int x = 0; x < width; ++x) {
    const auto merit = [&](int offset, int along) {
      const auto sum = static_cast<std::int16_t>(
          (right[x] * right[x + offset] + down[x] * down[x + offset]) / 2 + along * BubbleFields::kUnit / 2);
      return height[x + offset] == 0 ? std::int16_t{INT16_MIN} : sum;
    };
    const std::array<std::int16_t, 4> merits{merit(-1, -right[x]), merit(1, right[x]),
                                             merit(-stride, -down[x]), merit(stride, down[x])};
    const std::int16_t sideways = right[x] < 0 ? merits[0] : merits[1];
    const std::int16_t upright = down[x] < 0 ? merits[2] : merits[3];
    const Step side = right[x] < 0 ? kLeft : kRight;
    const Step rise = down[x] < 0 ? kUp : kDown;
    const Step best = sideways > upright ? side : rise;
    steps[x] = std::max(sideways, upright) == INT16_MIN ? kStay : best;
  }
}

struct Basin {
  int parent = 0;
  int summit = 0;
  int area_px = 0;
  float merge_ratio = 0;
};

// Fills `ids`, which starts as zeros. Basin 0 is what is not froth.
std::vector<Basin> find_basins(const BubbleFields& fields, cv::Mat1i& ids) {
  cv::Mat1b steps = plane_with_margin<std::uint8_t>(ids.size());
  for (int y = 0; y < ids.rows; ++y) choose_steps(fields, y, steps[y]);

  constexpr int kOnPath = -1;
  const int stride = ids.cols + 2;
  const std::array<int, 5> offsets{0, -1, 1, -stride, stride};
  const std::uint8_t* height = fields.height[0];
  const std::uint8_t* step = steps[0];
  int* id = ids[0];
  std::vector<Basin> basins(1);
  for (int start = 0; start < ids.rows * stride; ++start) {
    if (height[start] == 0 || id[start] != 0) continue;
    int end = start;
    for (; id[end] == 0; end += offsets[step[end]]) id[end] = kOnPath;
    int found = id[end];
    if (found == kOnPath) {
      found = static_cast<int>(basins.size());
      basins.push_back({.parent = found});
    }
    Basin basin = basins[found];
    for (int at = start; id[at] == kOnPath; at += offsets[step[at]]) {
      id[at] = found;
      basin.summit = std::max<int>(basin.summit, height[at]);
      ++basin.area_px;
    }
    basins[found] = basin;
  }
  return basins;
}

int root_of(std::vector<Basin>& basins, int id) {
  while (basins[id].parent != id) id = basins[id].parent = basins[basins[id].parent].parent;
  return id;
}

bool is_shallow(int saddle, const Basin& a, const Basin& b) {
  return static_cast<float>(saddle) >=
         std::max(a.merge_ratio, b.merge_ratio) * static_cast<float>(std::min(a.summit, b.summit));
}

// The pairs of basins that may be one bubble, by the height at which they touch.
using Passes = std::vector<std::vector<std::pair<int, int>>>;

Passes find_passes(const cv::Mat1b& heights, const cv::Mat1i& ids, const std::vector<Basin>& basins) {
  Passes passes(BubbleFields::kTop + 1);
  const int stride = ids.cols + 2;
  const std::uint8_t* height = heights[0];
  const int* id = ids[0];
  for (int at = 0; at < (ids.rows - 1) * stride + ids.cols; ++at) {
    if (((id[at] ^ id[at + 1]) | (id[at] ^ id[at + stride])) == 0) continue;
    for (const int next : {at + 1, at + stride}) {
      const int saddle = id[at] == id[next] ? 0 : std::min(height[at], height[next]);
      if (is_shallow(saddle, basins[id[at]], basins[id[next]]) && saddle > 0)
        passes[saddle].emplace_back(id[at], id[next]);
    }
  }
  return passes;
}

// Highest saddles first, so that a foothill joins the bubble that it leans on. Each parent is then a root.
std::vector<Basin> merged(std::vector<Basin> basins, const Passes& passes) {
  for (int saddle = BubbleFields::kTop; saddle > 0; --saddle) {
    for (const auto& pass : passes[saddle]) {
      const int a = root_of(basins, pass.first);
      const int b = root_of(basins, pass.second);
      if (a == b || !is_shallow(saddle, basins[a], basins[b])) continue;
      basins[b].parent = a;
      basins[a].summit = std::max(basins[a].summit, basins[b].summit);
      basins[a].area_px += basins[b].area_px;
    }
  }
  for (int id = 1; id < std::ssize(basins); ++id) basins[id].parent = root_of(basins, id);
  return basins;
}

// Where the picture is a blur, basins join into one wide patch whose directions have no common aim.
// A sample of the pixels is enough to tell.
std::vector<bool> find_aimless(const BubbleFields& fields, const cv::Mat1i& ids,
                               const std::vector<Basin>& basins, double least_inward) {
  constexpr int kStep = 4;
  constexpr int kLeastSamples = 256;
  const auto for_each_sample = [&](const auto& visit) {
    for (int y = 0; y < ids.rows; y += kStep)
      for (int x = 0; x < ids.cols; x += kStep) visit(basins[ids(y, x)].parent, cv::Point(x, y));
  };
  std::vector<int> samples(basins.size());
  std::vector<cv::Point2d> places(basins.size());
  for_each_sample([&](int root, cv::Point at) {
    ++samples[root];
    places[root] += cv::Point2d(at);
  });
  std::vector<double> inward(basins.size());
  for_each_sample([&](int root, cv::Point at) {
    if (root == 0 || samples[root] < kLeastSamples) return;
    const cv::Point2d to_centre = places[root] / samples[root] - cv::Point2d(at);
    inward[root] +=
        to_centre.dot(cv::Point2d(fields.right(at), fields.down(at))) / std::max(1.0, cv::norm(to_centre));
  });
  std::vector<bool> aimless(basins.size());
  for (std::size_t root = 0; root < basins.size(); ++root)
    aimless[root] =
        samples[root] >= kLeastSamples && inward[root] < least_inward * BubbleFields::kUnit * samples[root];
  return aimless;
}

}  // namespace

BubbleFields::BubbleFields(cv::Size size)
    : height(plane_with_margin<std::uint8_t>(size)),
      right(plane_with_margin<std::int8_t>(size)),
      down(plane_with_margin<std::int8_t>(size)) {}

Labelling decode(const BubbleFields& fields, const Decoding& decoding) {
  Labelling found{plane_with_margin<int>(fields.height.size()), {0}};
  std::vector<Basin> apart = find_basins(fields, found.labels);
  for (Basin& basin : apart) basin.merge_ratio = static_cast<float>(decoding.merge_ratio);
  const Passes passes = find_passes(fields.height, found.labels, apart);
  std::vector<Basin> basins = merged(apart, passes);
  // An aimless patch is several bubbles: join its basins again, across ever shallower valleys.
  for (int round = 0; round < 2; ++round) {
    const std::vector<bool> aimless = find_aimless(fields, found.labels, basins, decoding.least_inward);
    if (std::count(aimless.begin() + 1, aimless.end(), true) == 0) break;
    for (int id = 1; id < std::ssize(basins); ++id)
      if (aimless[basins[id].parent]) apart[id].merge_ratio = (1 + apart[id].merge_ratio) / 2;
    basins = merged(apart, passes);
  }

  std::vector<int> labels(basins.size());
  for (int id = 1; id < std::ssize(basins); ++id) {
    const Basin& basin = basins[id];
    if (basin.parent != id || basin.area_px > decoding.most_area_px ||
        basin.area_px < decoding.least_area_px || basin.summit < decoding.least_height * BubbleFields::kTop)
      continue;
    found.areas_px.push_back(basin.area_px);
    labels[id] = found.count();
  }
  for (int id = 1; id < std::ssize(basins); ++id) labels[id] = labels[basins[id].parent];
  for (int y = 0; y < found.labels.rows; ++y) {
    int* row = found.labels[y];
    std::transform(row, row + found.labels.cols, row, [&](int id) { return labels[id]; });
  }
  return found;
}

}  // namespace oreflow::networks
