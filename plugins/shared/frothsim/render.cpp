#include "frothsim/render.hpp"

#include <algorithm>

#include "frothsim/camera.hpp"
#include "frothsim/random.hpp"
#include "frothsim/surface.hpp"

namespace oreflow::frothsim {
namespace {

constexpr int kLeastVisiblePx = 8;

/// Whether a pixel is in the frame, and not behind the hood.
bool in_sight(const Scene& scene, int x, int y) {
  if (!cv::Rect({}, scene.size).contains({x, y})) return false;
  const float opening_px = scene.look.hood * static_cast<float>(scene.size.width) / 2;
  const cv::Point2f out = cv::Point2f(cv::Point(x, y)) - cv::Point2f(cv::Point(scene.size)) / 2;
  return opening_px == 0 || out.dot(out) < opening_px * opening_px;
}

void add_hood(Surface& surface, const Scene& scene) {
  for (int y = 0; y < scene.size.height; ++y) {
    for (int x = 0; x < scene.size.width; ++x) {
      if (in_sight(scene, x, y)) continue;
      const float stains = 0.12F * value_noise(1, x / 90.0, y / 70.0);
      surface.radiance(y, x) = 1.4F * scene.look.coat * (1 + stains);
      surface.owner(y, x) = 0;
    }
  }
}

struct Sighting {
  int area_px = 0;
  bool cut = false;
  std::uint16_t label = 0;
};

std::vector<Sighting> sight(const cv::Mat1i& owner, const Scene& scene) {
  std::vector<Sighting> sightings(scene.bubbles.size() + 1);
  for (int y = 0; y < owner.rows; ++y) {
    const int* row = owner[y];
    for (int start = 0, end = 0; start < owner.cols; start = end) {
      while (end < owner.cols && row[end] == row[start]) ++end;
      Sighting& sighting = sightings[row[start]];
      sighting.area_px += end - start;
      sighting.cut |=
          y == 0 || y == owner.rows - 1 || !in_sight(scene, start - 1, y) || !in_sight(scene, end, y);
    }
  }
  sightings.front() = {};
  return sightings;
}

struct Sized {
  double diameter_px;
  double share_in_view;
};

/// Leaving out cut bubbles would lose most large ones. Each gets its size from the model instead,
/// less what the whole ones lose to their neighbours, and counts as the share of it in view.
std::vector<Sized> sizes_of(const std::vector<Sighting>& sightings, const Scene& scene) {
  const auto modelled_px2 = [&](std::size_t owner) {
    return std::numbers::pi * std::pow(scene.bubbles[owner - 1].radius, 2);
  };
  double whole_seen_px2 = 1;
  double whole_modelled_px2 = 1;
  for (std::size_t owner = 1; owner < sightings.size(); ++owner) {
    if (sightings[owner].label == 0 || sightings[owner].cut) continue;
    whole_seen_px2 += sightings[owner].area_px;
    whole_modelled_px2 += modelled_px2(owner);
  }
  const double kept = std::min(1.0, whole_seen_px2 / whole_modelled_px2);
  std::vector<Sized> sizes;
  for (std::size_t owner = 1; owner < sightings.size(); ++owner) {
    if (sightings[owner].label == 0) continue;
    const double seen_px2 = sightings[owner].area_px;
    const double area_px2 = sightings[owner].cut ? std::max(seen_px2, kept * modelled_px2(owner)) : seen_px2;
    sizes.push_back({2 * std::sqrt(area_px2 / std::numbers::pi), seen_px2 / area_px2});
  }
  return sizes;
}

void summarise(std::vector<Sized> sizes, Rendering& rendering) {
  if (sizes.empty()) return;
  std::ranges::stable_sort(sizes, {}, &Sized::diameter_px);
  double count = 0;
  double squares = 0;
  double cubes = 0;
  for (const auto& [d, share] : sizes) {
    count += share;
    squares += share * d * d;
    cubes += share * d * d * d;
  }
  rendering.d32_px = cubes / squares;
  double below = 0;
  for (auto size = sizes.begin(); below < count / 2; ++size) {
    below += size->share_in_view;
    rendering.d50_px = size->diameter_px;
  }
}

}  // namespace

Rendering render(const Scene& scene, bool with_labels) {
  Surface surface = shade_surface(scene);
  if (scene.look.hood > 0) add_hood(surface, scene);
  Rendering rendering;
  rendering.picture = photograph(surface.radiance, scene);

  std::vector<Sighting> sightings = sight(surface.owner, scene);
  for (Sighting& sighting : sightings) {
    if (sighting.area_px < kLeastVisiblePx || rendering.bubble_count == UINT16_MAX) continue;
    sighting.label = static_cast<std::uint16_t>(++rendering.bubble_count);
  }
  summarise(sizes_of(sightings, scene), rendering);
  if (with_labels) {
    rendering.labels.create(scene.size, CV_16U);
    for (int y = 0; y < scene.size.height; ++y) {
      std::transform(surface.owner[y], surface.owner[y] + scene.size.width,
                     rendering.labels.ptr<std::uint16_t>(y),
                     [&](int owner) { return sightings[owner].label; });
    }
  }
  return rendering;
}

}  // namespace oreflow::frothsim
