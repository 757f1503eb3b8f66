// Each bubble is a paraboloid, and a pixel belongs to the highest: a power diagram, whose walls are
// straight between equal round bubbles and curved otherwise. A band of rows takes three passes over
// its bubbles: who owns each pixel, how the neighbours press on the owner, and the shading.
#include "frothsim/surface.hpp"

#include <algorithm>

#include "frothsim/random.hpp"
#include "frothsim/textures.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "frothsim/surface.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oreflow::frothsim::HWY_NAMESPACE {
namespace {

#include "frothsim/lanes-inl.hpp"

// Vector stores may alias anything, so the passes work on local copies of what they read.

constexpr int kBandRows = 16;

/// A bubble's outline, as a map from pixels to the unit circle.
struct Outline {
  cv::Point2f centre;
  cv::Point2f along;
  cv::Point2f across;
  float bend = 0;
  float taper = 0;
};

/// A bubble, ready to draw.
struct Dome {
  const Bubble* bubble = nullptr;
  float id = 0;
  Outline outline;
  float peak = 0;
  float reach_squared = 0;  // in radii: nothing is touched further out
  cv::Rect box;             // around all that it can own
  cv::Rect reach_box;
};

/// The pulp is a level floor this far below the bubbles' outlines.
float pulp_depth(const Froth& froth) { return froth.flooding * froth.finest_px * froth.finest_px; }

/// The pixels within `reach` radii of a bubble's centre, and some more.
cv::Rect box_around(const Bubble& bubble, float reach) {
  const float a = reach * bubble.radius * bubble.stretch;
  const float b = reach * bubble.radius / bubble.stretch;
  const float wide = b * (1 + 0.35F * reach * std::abs(bubble.taper));
  const float bow = b * 0.75F * reach * std::abs(bubble.bend);
  const cv::Point2f axis = bubble.axis;
  const cv::Point2d half(std::hypot(a * axis.x, wide * axis.y) + bow * std::abs(axis.y),
                         std::hypot(a * axis.y, wide * axis.x) + bow * std::abs(axis.x));
  const auto round_up = [](cv::Point2d point) { return cv::Point(cvCeil(point.x), cvCeil(point.y)); };
  return {round_up(bubble.centre - half), round_up(bubble.centre + half)};
}

Dome make_dome(const Scene& scene, std::size_t index) {
  const Bubble& bubble = scene.bubbles[index];
  const float r = bubble.radius;
  // Peaks of r^2 would make all walls straight. With less, small bubbles bulge into large ones.
  const float peak = r * r * std::pow(scene.froth.finest_px / (2 * r), scene.froth.bulge);
  const float shore = std::sqrt(1 + pulp_depth(scene.froth) / peak);
  const float reach = std::max(1.2F, shore) + 1 / r;
  const cv::Point2f along = bubble.axis / (r * bubble.stretch);
  const cv::Point2f across = cv::Point2f(-bubble.axis.y, bubble.axis.x) * (bubble.stretch / r);
  const cv::Rect frame({}, scene.size);
  return {.bubble = &bubble,
          .id = static_cast<float>(index + 1),
          .outline = {bubble.centre, along, across, bubble.bend, bubble.taper},
          .peak = peak,
          .reach_squared = reach * reach,
          .box = box_around(bubble, shore) & frame,
          .reach_box = box_around(bubble, reach) & frame};
}

/// Squared distance from a dome's centre in radii, and half its gradient per pixel.
struct Reach {
  V squared;
  V dx;
  V dy;
};

HWY_INLINE Reach reach_at(const Outline& outline, int x, int y) {
  const V dx = ramp(static_cast<float>(x)) - all(outline.centre.x);
  const float dy = static_cast<float>(y) - outline.centre.y;
  const V u = dx * all(outline.along.x) + all(dy * outline.along.y);
  const V bent = all(outline.bend) * u;
  const V v = dx * all(outline.across.x) + all(dy * outline.across.y - 0.25F * outline.bend) + bent * u;
  const V narrowed = v * hn::Max(all(0.4F), all(1) + all(outline.taper) * u);
  const V du = u + narrowed * (bent + bent) + all(0.5F * outline.taper) * v * v;
  return {u * u + v * narrowed, du * all(outline.along.x) + narrowed * all(outline.across.x),
          du * all(outline.along.y) + narrowed * all(outline.across.y)};
}

/// A texture fixed to something that moves by fractions of a pixel.
class Sampler {
 public:
  Sampler(const cv::Mat1f& tile, cv::Point2d anchor, std::uint64_t seed) : tile_(tile[0]) {
    const auto split = [](double position, std::uint64_t shuffle, int& offset, float& fraction) {
      const double whole = std::floor(-position);
      offset = static_cast<int>((static_cast<std::int64_t>(whole) + shuffle) & kMask);
      fraction = static_cast<float>(-position - whole);
    };
    split(anchor.x, seed, offset_.x, fraction_.x);
    split(anchor.y, seed >> 8, offset_.y, fraction_.y);
  }

  [[nodiscard]] HWY_INLINE V at(int x, int y) const {
    const float* top = tile_ + ((y + offset_.y) & kMask) * kStride + ((x + offset_.x) & kMask);
    const float* bottom = top + kStride;
    return blend(blend(load(top), load(top + 1), all(fraction_.x)),
                 blend(load(bottom), load(bottom + 1), all(fraction_.x)), all(fraction_.y));
  }

 private:
  static constexpr int kMask = Textures::kTile - 1;
  static constexpr int kStride = Textures::kTile + kRowSlack + 1;
  const float* tile_;
  cv::Point offset_;
  cv::Point2f fraction_;
};

enum Plane {
  kOwner,
  kHeight,
  kSlopeX,
  kSlopeY,
  kRadius,
  kWallPx,
  kLamella,
  kPressX,
  kPressY,
  kShadow,
  kRadiance,
  kPlanes
};

/// What the passes know of one vector of pixels.
struct Pixels {
  float* planes;

  [[nodiscard]] HWY_INLINE V operator[](Plane plane) const { return load(planes + plane * kLanes); }
  HWY_INLINE void set(Plane plane, V value) const { hn::StoreU(value, D(), planes + plane * kLanes); }
  HWY_INLINE void set(Plane plane, Mask where, V value) const {
    set(plane, hn::IfThenElse(where, value, (*this)[plane]));
  }
};

/// A view of a few rows of Pixels, which stay in the cache.
struct Band {
  float* data;
  int width;  // in whole vectors' pixels
  int top;

  /// The part of a box in this band, widened to start at a whole vector.
  [[nodiscard]] cv::Rect clip(cv::Rect box) const {
    box.width += box.x % kLanes;
    box.x -= box.x % kLanes;
    return box & cv::Rect(0, top, width, kBandRows);
  }
  [[nodiscard]] HWY_INLINE Pixels at(int x, int y) const {
    return {data + ((y - top) * width + x) * kPlanes};
  }
};

HWY_NOINLINE void clear(Band band, float floor) {
  for (int y = band.top; y < band.top + kBandRows; ++y) {
    for (int x = 0; x < band.width; x += kLanes) {
      const Pixels pixels = band.at(x, y);
      for (const Plane plane : {kOwner, kSlopeX, kSlopeY, kLamella, kPressX, kPressY, kShadow})
        pixels.set(plane, all(0));
      pixels.set(kHeight, all(floor));
      pixels.set(kRadius, all(1e-3F));
      pixels.set(kWallPx, all(1e3F));
    }
  }
}

HWY_NOINLINE void claim(Dome dome, Band band) {
  const cv::Rect box = band.clip(dome.box);
  const V radius = all(dome.bubble->radius);
  for (int y = box.y; y < box.br().y; ++y) {
    for (int x = box.x; x < box.br().x; x += kLanes) {
      const Pixels pixels = band.at(x, y);
      const Reach reach = reach_at(dome.outline, x, y);
      const V height = all(dome.peak) * (all(1) - reach.squared);
      const Mask won = height > pixels[kHeight];
      pixels.set(kHeight, won, height);
      pixels.set(kOwner, won, all(dome.id));
      pixels.set(kRadius, won, radius);
      pixels.set(kSlopeX, won, reach.dx * all(2 * dome.peak));
      pixels.set(kSlopeY, won, reach.dy * all(2 * dome.peak));
    }
  }
}

/// What a dome does to its neighbours: a wall, a surface that curves down to it, a shadow on one
/// side and reflected light on the other.
HWY_NOINLINE void press(Dome dome, const Look& look, Band band) {
  const cv::Rect box = band.clip(dome.reach_box);
  const V radius = all(dome.bubble->radius);
  const V per_line_px = all(0.7F / look.wall_px);
  const V per_room = all(1 / (dome.reach_squared - 1));
  const cv::Point2f lee = look.shadow_side * dome.bubble->radius;
  for (int y = box.y; y < box.br().y; ++y) {
    for (int x = box.x; x < box.br().x; x += kLanes) {
      const Pixels pixels = band.at(x, y);
      const Mask mine = pixels[kOwner] == all(dome.id);
      if (hn::AllTrue(D(), mine)) continue;
      const Reach reach = reach_at(dome.outline, x, y);
      const V room = all(dome.reach_squared) - reach.squared;
      const Mask near = hn::AndNot(mine, room > all(0));
      if (hn::AllFalse(D(), near)) continue;
      const V to_x = pixels[kSlopeX] - reach.dx * all(2 * dome.peak);
      const V to_y = pixels[kSlopeY] - reach.dy * all(2 * dome.peak);
      const V per_slope = all(1) / hn::Sqrt(to_x * to_x + to_y * to_y + all(1e-6F));
      const V wall_px = (pixels[kHeight] - all(dome.peak) * (all(1) - reach.squared)) * per_slope;
      pixels.set(kWallPx, near, hn::Min(wall_px, pixels[kWallPx]));

      const V smaller = hn::Min(radius, pixels[kRadius]);
      const V likeness = smaller / hn::Max(radius, pixels[kRadius]);
      const V line = saturate(all(1) - wall_px * per_line_px) * likeness *
                     hn::Min(all(1), smaller * all(0.05F) + all(0.4F));
      pixels.set(kLamella, near, hn::Max(line, pixels[kLamella]));

      const V fade = hn::IfThenElseZero(near, saturate(room * per_room));
      const V curve = square(saturate(all(1) - wall_px * all(2) / smaller)) * fade * per_slope;
      pixels.set(kPressX, pixels[kPressX] + curve * to_x);
      pixels.set(kPressY, pixels[kPressY] + curve * to_y);
      const V towering = hn::IfThenElseZero(radius > pixels[kRadius], square(all(1) - likeness));
      const V leeward = all(0.4F) + reach.dx * all(lee.x) + reach.dy * all(lee.y);
      pixels.set(kShadow, pixels[kShadow] + square(fade) * towering * leeward);
    }
  }
}

/// A lamp as a map from a surface's slope to the distance from its highlight.
struct Beam {
  cv::Point2f centre;
  cv::Point2f along;
  cv::Point2f across;
  float power = 0;
};

struct Highlights {
  V sheen;
  V glint;
};

/// How one bubble takes the light.
struct Finish {
  cv::Point2f lean;
  float steepness = 0;
  float wrinkle = 0;
  float mush = 0;
  float per_sheen_area = 0;
  float per_glint_area = 0;
  float film = 0;
  float coat = 0;
  float sheen = 0;
  float glint = 0;
  float cover = 0;
  float window_level = 0;
  float cracks = 0;
  float mottle = 0;
  float per_groove_px = 0;
};

Finish finish_of(const Bubble& bubble, const Scene& scene) {
  const Look& look = scene.look;
  Random random(~bubble.seed);
  const cv::Point2f middle = cv::Point2f(cv::Point(scene.size)) / 2;
  const float bald = 1 - bubble.loading;
  // Fine froth is wet and half sunk: flatter, brighter and less orderly than large bubbles.
  const float fine =
      1 / (1 + bubble.radius * bubble.radius / (4 * scene.froth.finest_px * scene.froth.finest_px));
  const float exposure = std::exp(look.relief * (1 + 1.5F * fine) * bubble.height + 0.06F * random.normal());
  const float glow = 1 + look.fine_glow * fine;
  const float flatness = (1 + 0.12F * random.normal()) * (1 + 0.15F * fine);
  // Lamps are never imaged smaller than a pixel, or highlights would flicker as they move.
  const float glint_area = look.glint_width * look.glint_width + 1.5F / (bubble.radius * bubble.radius);
  const float sheen_width = look.sheen_width * (1 - 0.4F * bald);
  return {
      .lean = bubble.tilt * (1 + fine) +
              (cv::Point2f(bubble.centre) - middle) * (look.parallax / std::max(middle.x, 200.F)),
      .steepness = bubble.radius / flatness,
      .wrinkle = look.wrinkle * random.uniform(0.4F, 1.5F),
      .mush = 0.7F * look.grain * bald + look.mush * fine * fine * (1 - 0.7F * bubble.height),
      .per_sheen_area = 1 / (sheen_width * sheen_width),
      .per_glint_area = 0.5F / glint_area,
      .film = look.film * exposure * glow,
      .coat = look.coat * exposure * glow,
      .sheen = look.sheen * exposure * (1 - 0.45F * bald),
      .glint = look.glint * exposure,
      .cover = 1 - 0.92F * bald * bald,
      .window_level = 6.2F * bald - 3.1F,
      .cracks = look.windows * std::clamp(3 * bald - 0.6F, 0.F, 0.8F) * random.uniform(0.2F, 1) * (1 - fine),
      .mottle = look.grain * (0.2F + 2.6F * bald),
      .per_groove_px = 1 / (look.wall_px * (1.5F + look.groove * bubble.radius))};
}

class Shader {
 public:
  explicit Shader(const Scene& scene)
      : scene_(scene), look_(scene.look), textures_(textures()), wet_(textures_.wet, scene.travel_px, 0) {
    for (const Lamp& lamp : look_.lamps) {
      const cv::Point2f axis(std::cos(lamp.angle_rad), std::sin(lamp.angle_rad));
      beams_.push_back(
          {{lamp.x, lamp.y}, axis / lamp.stretch, cv::Point2f(-axis.y, axis.x) * lamp.stretch, lamp.power});
    }
  }

  HWY_NOINLINE void shade_dome(Dome dome, Band band) const {
    const cv::Rect box = band.clip(dome.box);
    if (box.empty()) return;
    const Bubble& bubble = *dome.bubble;
    const Finish finish = finish_of(bubble, scene_);
    const Sampler grain(textures_.grain, bubble.centre, bubble.seed);
    const Sampler blotch(textures_.blotch, bubble.centre, bubble.seed >> 16);
    const Sampler swell(textures_.swell, bubble.centre, bubble.seed >> 32);
    for (int y = box.y; y < box.br().y; ++y) {
      for (int x = box.x; x < box.br().x; x += kLanes) {
        const Pixels pixels = band.at(x, y);
        const Mask mine = pixels[kOwner] == all(dome.id);
        if (hn::AllFalse(D(), mine)) continue;
        const V out = all(1) - pixels[kHeight] * all(1 / dome.peak);  // squared, in radii
        const V rough = grain.at(x, y);
        const V patch = blotch.at(x, y);
        const V steep = all(finish.steepness / (2 * dome.peak)) * (all(0.88F) + all(0.2F) * out);
        const V wave = swell.at(x, y) * all(finish.wrinkle);
        const V slope_x = pixels[kSlopeX] * steep + pixels[kPressX] * all(kPressure) + all(finish.lean.x) +
                          wave + rough * all(finish.mush);
        const V slope_y = pixels[kSlopeY] * steep + pixels[kPressY] * all(kPressure) + all(finish.lean.y) +
                          patch * all(finish.mush + 0.3F * finish.wrinkle) - wave * all(0.5F);
        const Highlights lit = highlights(slope_x, slope_y, finish.per_sheen_area, finish.per_glint_area);

        // The coat slides off the top of a dome first, cracks, and leaves ragged windows.
        const V window = saturate(all(1.3F) * (patch - out) + all(finish.window_level));
        const V crack = hn::Max(all(0), all(finish.cracks) * (all(1) - hn::Abs(patch) * all(3.5F)));
        const V coat = all(finish.cover) * (all(1) - hn::Max(crack, window * all(look_.windows)));
        const V rim =
            all(1) - all(look_.rim_shade) * hn::Min(all(1), all(0.6F) * (square(slope_x) + square(slope_y))) +
            slope_x * all(look_.side_light.x) + slope_y * all(look_.side_light.y);
        const V matte =
            blend(all(finish.film), all(finish.coat), coat) * rim + lit.sheen * all(finish.sheen) * coat;
        const V mottle = all(1) + all(finish.mottle) * (rough + all(0.7F) * patch);
        const V groove = square(hn::Max(all(0), all(1) - pixels[kWallPx] * all(finish.per_groove_px)));
        const V value = (matte * mottle + lit.glint * all(finish.glint) * (all(1) - all(0.85F) * coat)) *
                        (all(1) - all(look_.crease) * groove);
        pixels.set(kRadiance, mine, value);
      }
    }
  }

  /// Specks and tiny bubbles on a large one. They belong to it in the truth.
  HWY_NOINLINE void shade_riders(Dome dome, Band band) const {
    const Bubble& host = *dome.bubble;
    if (host.radius < 15 || band.clip(dome.box).empty()) return;
    Random random(host.seed);
    const float crowd = scene_.froth.specks * random.factor(0.6F);
    cv::Point2f place;
    for (int left = random.count(crowd * (host.radius * host.radius - 200) / 380); left > 0; --left) {
      const cv::Point2f step{random.within(1), random.within(1)};
      place = random.chance(0.3F) ? place + step * (9 + 0.05F * host.radius) : step * host.radius;
      const cv::Point2f centre = dome.outline.centre + place;
      const float size = random.uniform();
      const float cube = size * size * size;
      const float radius = 1.5F + std::min(12.F, 0.14F * host.radius) * cube * cube * size;
      Random own(random.bits());
      const int half = cvCeil(1.6F * radius) + 1;
      const cv::Rect box = band.clip(dome.box & cv::Rect(cvFloor(centre.x) - half, cvFloor(centre.y) - half,
                                                         2 * half + 1, 2 * half + 1));
      if (box.empty()) continue;
      const float darkness = (own.uniform(0.02F, 0.3F) + 0.03F * radius) * std::min(1.F, 0.4F + look_.sheen);
      const float shine = look_.sheen * (own.uniform(-0.15F, 0.3F) + 0.08F * std::min(radius, 7.F));
      const cv::Point2f narrow = cv::Point2f{own.uniform(0.8F, 1.2F), own.uniform(0.8F, 1.2F)} / radius;
      // A rider sits on a slope, so its highlight is on the side of its host's.
      const cv::Point2f lean = place * (0.5F / host.radius);
      for (int y = box.y; y < box.br().y; ++y) {
        for (int x = box.x; x < box.br().x; x += kLanes) {
          const Pixels pixels = band.at(x, y);
          const V u = (ramp(static_cast<float>(x)) - all(centre.x)) * all(narrow.x);
          const V v = all((static_cast<float>(y) - centre.y) * narrow.y);
          const V cover = saturate(all(1.6F) - u * u - v * v);
          const V lit = highlights(u + all(lean.x), v + all(lean.y), 3, 1).sheen;
          const V under = pixels[kRadiance];
          const V rider = hn::Min(under, all(0.9F)) * all(1 - darkness) + lit * all(shine);
          pixels.set(kRadiance, pixels[kOwner] == all(dome.id), blend(under, rider, cover));
        }
      }
    }
  }

  /// Adds what lies between the bubbles: pulp, shadows and the wet lines along their walls.
  HWY_NOINLINE void finish_row(Band band, int y, float* radiance, int* owner) const {
    const Sampler wetness = wet_;
    const V depth = all(pulp_depth(scene_.froth));
    for (int x = 0; x < band.width; x += kLanes) {
      const Pixels pixels = band.at(x, y);
      const V wet = wetness.at(x, y);
      const V slope = hn::Sqrt(square(pixels[kSlopeX]) + square(pixels[kSlopeY]) + all(1e-6F));
      const V ashore = hn::Min(all(1), (pixels[kHeight] + depth) / slope);
      const V pulp = all(look_.pulp) * (all(1) + all(0.04F) * wet);
      const V lit = all(1) / hn::Max(all(0.7F), all(1) + all(2.5F * look_.shadow) * pixels[kShadow]);
      const V beads = all(0.45F) + square(hn::Max(all(0), all(0.6F) + all(0.45F) * wet));
      const V value =
          blend(pulp, pixels[kRadiance], ashore) * lit + pixels[kLamella] * all(look_.lamella) * beads;
      hn::StoreU(value, D(), radiance + x);
      hn::StoreU(hn::NearestInt(pixels[kOwner]), hn::RebindToSigned<D>(), owner + x);
    }
  }

 private:
  static constexpr float kPressure = 0.3F;  // the slope that a wall adds to the domes beside it

  [[nodiscard]] HWY_INLINE Highlights highlights(V slope_x, V slope_y, float per_sheen_area,
                                                 float per_glint_area) const {
    Highlights sum{all(0), all(0)};
    for (const Beam& beam : beams_) {
      const V x = slope_x - all(beam.centre.x);
      const V y = slope_y - all(beam.centre.y);
      const V off = square(x * all(beam.along.x) + y * all(beam.along.y)) +
                    square(x * all(beam.across.x) + y * all(beam.across.y));
      sum.sheen += all(beam.power) / square(all(1) + off * all(per_sheen_area));
      sum.glint += all(beam.power) / square(square(all(1) + off * all(per_glint_area)));
    }
    return sum;
  }

  const Scene& scene_;
  const Look& look_;
  const Textures& textures_;
  Sampler wet_;
  std::vector<Beam> beams_;
};

}  // namespace

void shade_bands(const Scene& scene, Surface& surface) {
  std::vector<std::vector<Dome>> bands((scene.size.height + kBandRows - 1) / kBandRows);
  for (std::size_t index = 0; index < scene.bubbles.size(); ++index) {
    const Dome dome = make_dome(scene, index);
    const cv::Rect& box = dome.reach_box;
    if (box.empty()) continue;
    for (int band = box.y / kBandRows; band * kBandRows < box.br().y; ++band) {
      bands[band].push_back(dome);
    }
  }
  const Shader shader(scene);
  const int width = (scene.size.width + kLanes - 1) / kLanes * kLanes;
  cv::Mat1f store(kBandRows, width * kPlanes, 0.F);
  for (int top = 0; top < scene.size.height; top += kBandRows) {
    const std::vector<Dome>& domes = bands[top / kBandRows];
    const Band band{store[0], width, top};
    clear(band, -pulp_depth(scene.froth));
    for (const Dome& dome : domes) claim(dome, band);
    for (const Dome& dome : domes) press(dome, scene.look, band);
    for (const Dome& dome : domes) {
      shader.shade_dome(dome, band);
      shader.shade_riders(dome, band);
    }
    for (int y = top; y < std::min(top + kBandRows, scene.size.height); ++y) {
      shader.finish_row(band, y, surface.radiance[y], surface.owner[y]);
    }
  }
}

}  // namespace oreflow::frothsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oreflow::frothsim {

HWY_EXPORT(shade_bands);

Surface shade_surface(const Scene& scene) {
  const cv::Size roomy = scene.size + cv::Size(kRowSlack, 0);
  Surface surface{cv::Mat1f(roomy).colRange(0, scene.size.width),
                  cv::Mat1i(roomy).colRange(0, scene.size.width)};
  HWY_DYNAMIC_DISPATCH(shade_bands)(scene, surface);
  return surface;
}

}  // namespace oreflow::frothsim
#endif
