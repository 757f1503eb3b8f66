#include "tablesim/stage.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace oreflow::tablesim {
namespace {

cv::Point2f mapped(const cv::Matx33f& homography, cv::Point2f point) {
  const cv::Vec3f result = homography * cv::Vec3f(point.x, point.y, 1);
  return {result[0] / result[2], result[1] / result[2]};
}

// The distance to the nearest side, positive inside.
class Inside {
 public:
  explicit Inside(const Corners& corners) : corners_(corners) {
    for (std::size_t i = 0; i < corners.size(); ++i) {
      const cv::Point2f side = corners[(i + 1) % corners.size()] - corners[i];
      inward_[i] = cv::Point2f(-side.y, side.x) / cv::norm(side);
    }
  }
  float operator()(cv::Point2f point) const {
    float distance = INFINITY;
    for (std::size_t i = 0; i < corners_.size(); ++i)
      distance = std::min(distance, inward_[i].dot(point - corners_[i]));
    return distance;
  }

 private:
  Corners corners_;
  Corners inward_;
};

// Riffles run along the stroke, and taper off toward a diagonal. `on_deck` goes from 0 to 1.
float riffle_shade(const Site& site, cv::Point2f on_deck) {
  const float height = std::clamp(4 * (1.15F - 0.75F * on_deck.x - on_deck.y), 0.F, 1.F);
  const float wave = 0.5F + 0.5F * std::cos(2 * frothsim::kPi * site.riffles * on_deck.x);
  return 1 - site.riffle_depth * height * (wave * wave * wave * 1.5F - 0.3F);
}

float light_at(const Lighting& lighting, cv::Point2f from_centre, cv::Point2f across_shadow) {
  constexpr float kShadowPx = 70;
  const cv::Point2f place(from_centre.x / kPictureWidth, from_centre.y / kPictureHeight);
  const float off_shadow = (across_shadow.dot(from_centre) - lighting.shadow_at_px) / kShadowPx;
  return std::exp(lighting.falloff.dot(place)) * (1 - 2 * lighting.vignette * place.dot(place)) *
         (1 - lighting.shadow / (1 + off_shadow * off_shadow * off_shadow * off_shadow));
}

}  // namespace

cv::Mat1f noise_field(cv::Size size, cv::Size features, Random& random) {
  cv::Mat1f field(features);
  for (float& value : field) value = random.within(1);
  cv::resize(field, field, size, 0, 0, cv::INTER_CUBIC);
  return field;
}

Stage::Stage(const Site& at, const Lighting& under, int width)
    : site(at), lighting(under), size(width, width * 3 / 4) {
  const Corners unit{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
  const cv::Matx33f to_standard = cv::getPerspectiveTransform(site.view, kStandardView);
  const cv::Matx33f to_deck = cv::getPerspectiveTransform(site.view, unit);
  const Inside inside(site.view);
  const float pixel_px = kPictureWidth / static_cast<float>(width);
  const cv::Point2f centre(kPictureWidth / 2, kPictureHeight / 2);
  const cv::Point2f across_shadow(std::cos(lighting.shadow_turn), std::sin(lighting.shadow_turn));
  Random random(site.seed);
  const cv::Mat1f stains = noise_field(size, {14, 8}, random);
  const cv::Mat1f clutter = noise_field(size, {24, 18}, random);

  pixels.reserve(size.area());
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const cv::Point2f point = (cv::Point2f(cv::Point(x, y)) + cv::Point2f(0.5F, 0.5F)) * pixel_px;
      const float deck = std::clamp(0.5F + inside(point) / pixel_px, 0.F, 1.F);
      const float shade = riffle_shade(site, mapped(to_deck, point)) * (1 + site.stains * stains(y, x));
      const cv::Point2f off_glare = (point - lighting.glare_at) / lighting.glare_px;
      pixels.push_back(
          {.standard = mapped(to_standard, point),
           .bare = site.deck * shade,
           .floor = site.floor * ((1 + site.clutter * clutter(y, x)) * (1 - deck)),
           .deck = deck,
           .light = light_at(lighting, point - centre, across_shadow),
           .glare = deck * lighting.glare * std::exp(-std::min(off_glare.dot(off_glare), 20.F))});
    }
  }
}

}  // namespace oreflow::tablesim
