#include "frothsim/camera.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "frothsim/random.hpp"
#include "frothsim/textures.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "frothsim/camera.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oreflow::frothsim::HWY_NAMESPACE {
namespace {

#include "frothsim/lanes-inl.hpp"

/// Linear up to a knee, then a parabola that levels off at 1.
HWY_INLINE V burn_out(V value) {
  constexpr float kKnee = 0.75F;
  const V over = saturate((value - all(kKnee)) * all(0.5F / (1 - kKnee)));
  return hn::Min(value, all(kKnee)) + all(1 - kKnee) * over * (all(2) - over);
}

}  // namespace

// `sharp` and `soft` can be read one pixel before each row and kRowSlack + 1 past it.
void develop(const cv::Mat1f& sharp, const cv::Mat1f& soft, const Scene& scene, cv::Mat& picture) {
  constexpr int kTile = Textures::kTile;
  const Look look = scene.look;  // a copy, which vector stores cannot alias
  const cv::Mat1f& white_noise = textures().white;
  const cv::Point2f half = cv::Point2f(cv::Point(scene.size)) / 2;
  const cv::Point2f far_side(std::cos(look.defocus_rad), std::sin(look.defocus_rad));
  const hn::Rebind<std::uint8_t, D> bytes;
  std::vector<std::uint8_t> row(3 * static_cast<std::size_t>(picture.cols + kRowSlack));
  Random random(scene.noise_seed);
  std::array<const float*, 4> noise{};
  for (int y = 0; y < picture.rows; ++y) {
    const float down = (static_cast<float>(y) - half.y) / half.y;
    for (int x = 0; x < picture.cols; x += kLanes) {
      constexpr int kRun = kTile / 2;
      if (x % kRun == 0) {
        for (const float*& run : noise) {
          run = white_noise[static_cast<int>(random.below(kTile))];
          run += random.below(kRun);
        }
      }
      const V right = ramp(static_cast<float>(x) - half.x) * all(1 / half.x);
      const V defocus = saturate(right * all(0.6F * far_side.x) + all(0.6F * far_side.y * down + 0.25F));
      const V light = all(look.light) *
                      (all(1 + look.light_slope.y * down) + right * all(look.light_slope.x)) *
                      (all(1) - all(look.vignette / 2) * (right * right + all(down * down)));
      const V value = blend(load(sharp[y] + x), load(soft[y] + x), defocus);
      const V fringe =
          (load(sharp[y] + x + 1) - load(sharp[y] + x - 1)) * (all(1) - defocus) * all(look.fringe_px / 2);
      const V brightness = saturate((value - all(look.film)) * all(3));
      const V grain = load(noise[3] + x % kRun);
      std::array<hn::Vec<decltype(bytes)>, 3> channels{};
#pragma GCC unroll 3
      for (int c = 0; c < 3; ++c) {
        const V tint = blend(all(look.dark_tint[c]), all(look.bright_tint[c]), brightness) +
                       right * all(look.cast_slope[c]);
        const V exposed = (value + (c == 1 ? all(0) - fringe : fringe) + all(look.haze)) * light * tint;
        const V noisy = exposed + all(look.noise) * (all(0.6F) + exposed) *
                                      (grain + all(0.5F) * load(noise[c] + x % kRun));
        const V level = burn_out(noisy * all(1 / look.white)) * all(254 * look.white);
        channels[c] = hn::DemoteTo(bytes, hn::NearestInt(level));
      }
      hn::StoreInterleaved3(channels[0], channels[1], channels[2], bytes,
                            &row[3 * static_cast<std::size_t>(x)]);
    }
    std::copy_n(row.data(), 3 * picture.cols, picture.ptr(y));
  }
}

}  // namespace oreflow::frothsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oreflow::frothsim {
namespace {

HWY_EXPORT(develop);

void blur(const cv::Mat1f& from, cv::Mat1f& to, float sigma_px) {
  const int side = 2 * cvCeil(2.4F * sigma_px) + 1;
  cv::GaussianBlur(from, to, {side, side}, sigma_px);
}

/// Smears along the drift, evenly about the true position.
void add_motion_blur(cv::Mat1f& radiance, const Scene& scene) {
  constexpr int kLongestArmPx = 5;  // past 11 x 11, filter2D turns to a slow Fourier transform
  const float arm_px = std::min<float>(kLongestArmPx, scene.look.shutter * scene.froth.speed_px / 2);
  if (arm_px < 0.5F) return;
  const int half = cvCeil(arm_px);
  const float heading = scene.froth.direction_deg * kPi / 180;
  cv::Mat1f kernel(2 * half + 1, 2 * half + 1, 0.F);
  constexpr int kSteps = 16;
  for (int step = -kSteps; step <= kSteps; ++step) {
    const float along = arm_px * static_cast<float>(step) / kSteps;
    kernel(half + cvRound(along * std::sin(heading)), half + cvRound(along * std::cos(heading))) +=
        1.F / (2 * kSteps + 1);
  }
  cv::Mat1f smeared;
  cv::filter2D(radiance, smeared, -1, kernel);
  radiance = smeared;
}

}  // namespace

cv::Mat photograph(const cv::Mat1f& radiance, const Scene& scene) {
  cv::Mat1f padded;
  cv::copyMakeBorder(radiance, padded, 0, 0, 1, kRowSlack + 1, cv::BORDER_REFLECT_101 | cv::BORDER_ISOLATED);
  add_motion_blur(padded, scene);
  cv::Mat1f sharp;
  blur(padded, sharp, scene.look.blur_px);
  cv::Mat1f& soft = padded;
  blur(sharp, soft, scene.look.defocus_px);
  const cv::Rect frame({1, 0}, scene.size);
  cv::Mat picture(scene.size, CV_8UC3);
  HWY_DYNAMIC_DISPATCH(develop)(sharp(frame), soft(frame), scene, picture);
  return picture;
}

}  // namespace oreflow::frothsim
#endif
