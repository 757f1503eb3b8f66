#include "tablesim/render.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <oreflow/zones.hpp>

#include "tablesim/outline.hpp"

namespace oreflow::tablesim {
namespace {

// One edge of the belt, by row of the standard view.
class Edge {
 public:
  Edge(cv::Point2f tip, cv::Point2f foot, Random& random)
      : tip_(tip),
        run_((foot.x - tip.x) / (foot.y - tip.y)),
        ragged_(noise_field({static_cast<int>(kPictureHeight), 1}, {56, 1}, random)) {}

  float x_at(float y) const {
    constexpr float kRaggedPx = 2;
    return tip_.x + run_ * (y - tip_.y) +
           kRaggedPx * ragged_(0, std::clamp(static_cast<int>(y), 0, ragged_.cols - 1));
  }

 private:
  cv::Point2f tip_;
  float run_;
  cv::Mat1f ragged_;
};

const Wedge kOutOfSight{{-1000, 0}, {-1000, 1}, {-1000, 1}};

float unit(float value) { return std::clamp(value, 0.F, 1.F); }

// Each channel gets the sum of two uniform bytes, which is near enough to a normal law.
void add_sensor_noise(cv::Mat& picture, float deviation, std::uint64_t seed) {
  constexpr float kDeviationOfSum = 104.5F;
  const int gain = cvRound(deviation * 255 / kDeviationOfSum * 65536);
  auto* pixels = picture.ptr<cv::Vec3b>();
  for (std::size_t i = 0, count = picture.total(); i < count; ++i) {
    std::uint64_t bits = mix(seed, i);
    for (int channel = 0; channel < 3; ++channel, bits >>= 16U) {
      const int draw = static_cast<int>((bits & 255U) + (bits >> 8U & 255U)) - 255;
      pixels[i][channel] =
          cv::saturate_cast<std::uint8_t>(pixels[i][channel] + ((draw * gain + 32768) >> 16));
    }
  }
}

}  // namespace

Rendering render(const Stage& stage, const std::optional<BeltShape>& shape, std::uint64_t seed) {
  constexpr float kSoftPx = 8;      // over which an edge fades
  constexpr float kGanguePx = 130;  // pale sand trails off this far on the washed side
  constexpr float kRipple = 0.045F;
  Random random(seed);
  const Wedge wedge = shape ? wedge_of(*shape) : kOutOfSight;
  const Edge left(wedge.tip, wedge.left, random);
  const Edge right(wedge.tip, wedge.right, random);
  const cv::Mat1f ripples = noise_field(stage.size, {40, 64}, random);
  const cv::Mat1f streaks = noise_field(stage.size, {110, 20}, random);
  const cv::Vec3f gangue = stage.site.deck.mul({0.95F, 1.05F, 1.3F});
  const cv::Vec3f lamp = stage.lighting.lamp * 255;

  Rendering seen{cv::Mat(stage.size, CV_8UC3), cv::Mat(stage.size, CV_8U)};
  auto* picture = seen.picture.ptr<cv::Vec3b>();
  auto* zones = seen.zones.ptr<std::uint8_t>();
  const float* ripple = ripples[0];
  const float* streak = streaks[0];
  for (std::size_t i = 0; i < stage.pixels.size(); ++i) {
    const Stage::Pixel& pixel = stage.pixels[i];
    const float from_left = pixel.standard.x - left.x_at(pixel.standard.y);
    const float from_right = right.x_at(pixel.standard.y) - pixel.standard.x;
    const float depth = std::min(from_left, from_right);
    const float ore = unit(0.5F + depth / kSoftPx);
    const float sand = from_right > 0 ? unit(1 + from_left / kGanguePx) * unit(from_right / kGanguePx) *
                                            (0.55F + 0.25F * streak[i])
                                      : 0;
    const float light = pixel.light * (1 + kRipple * pixel.deck * ripple[i]);
    const float glint = pixel.glare * (0.3F + unit(2 * ripple[i] - 0.4F));
    for (int channel = 0; channel < 3; ++channel) {
      const float wet = pixel.bare[channel] + sand * (gangue[channel] - pixel.bare[channel]);
      const float covered = wet + ore * (stage.site.ore[channel] * (1 + 0.2F * streak[i]) - wet);
      const float colour = pixel.deck * covered + pixel.floor[channel];
      picture[i][channel] = cv::saturate_cast<std::uint8_t>((colour * light + glint) * lamp[channel]);
    }
    const Zones::Zone on_deck = depth > 0 ? Zones::kBelt : Zones::kWater;
    zones[i] = pixel.deck < 0.5F ? Zones::kOffDeck : on_deck;
  }
  if (stage.site.blur_px > 0)
    cv::GaussianBlur(seen.picture, seen.picture, {}, stage.site.blur_px * stage.size.width / kPictureWidth);
  add_sensor_noise(seen.picture, stage.lighting.noise, random.bits());
  return seen;
}

}  // namespace oreflow::tablesim
