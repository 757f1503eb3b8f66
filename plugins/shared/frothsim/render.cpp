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

void measure(std::vector<double> diameters_px, Rendering& rendering) {
  if (diameters_px.empty()) return;
  std::ranges::sort(diameters_px);
  const std::size_t count = diameters_px.size();
  rendering.d50_px = (diameters_px[(count - 1) / 2] + diameters_px[count / 2]) / 2;
  double squares = 0;
  double cubes = 0;
  for (const double d : diameters_px) {
    squares += d * d;
    cubes += d * d * d;
  }
  rendering.d32_px = cubes / squares;
}

}  // namespace

Rendering render(const Scene& scene, bool with_labels) {
  Surface surface = shade_surface(scene);
  if (scene.look.hood > 0) add_hood(surface, scene);
  Rendering rendering;
  rendering.picture = photograph(surface.radiance, scene);

  std::vector<Sighting> sightings = sight(surface.owner, scene);
  std::vector<double> diameters_px;
  for (Sighting& sighting : sightings) {
    if (sighting.area_px < kLeastVisiblePx || rendering.bubble_count == UINT16_MAX) continue;
    sighting.label = static_cast<std::uint16_t>(++rendering.bubble_count);
    if (!sighting.cut) diameters_px.push_back(2 * std::sqrt(sighting.area_px / std::numbers::pi));
  }
  measure(std::move(diameters_px), rendering);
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
