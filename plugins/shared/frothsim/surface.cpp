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

constexpr int kBandRows = 16;

/// A bubble, ready to draw.
struct Dome {
  const Bubble* bubble = nullptr;
  float id = 0;
  cv::Point2f centre;
  cv::Point2f along;   // pixels to the unit circle's u
  cv::Point2f across;  // and v
  float peak = 0;
  float reach_squared = 0;  // in radii: nothing is touched further out
  cv::Rect box;
};

/// The pulp is a level floor this far below the bubbles' outlines.
float pulp_depth(const Froth& froth) { return 0.3F * froth.finest_px * froth.finest_px; }

Dome make_dome(const Scene& scene, std::size_t index) {
  const Bubble& bubble = scene.bubbles[index];
  const float r = bubble.radius;
  // An exponent of 2 would make all walls straight. Below it, small bubbles bulge into large ones.
  const float peak = r * r * std::pow(scene.froth.finest_px / (2 * r), 0.3F);
  const float reach = std::max(1.3F, std::sqrt(1 + pulp_depth(scene.froth) / peak) + 1 / r);
  const float a = r * bubble.stretch;
  const float b = r / bubble.stretch;
  const float wide = b * (1 + 0.5F * std::abs(bubble.bend) + 0.3F * std::abs(bubble.taper));
  const cv::Point2f axis = bubble.axis;
  const cv::Point2f centre = bubble.centre;
  const cv::Point2f half =
      cv::Point2f(std::hypot(a * axis.x, wide * axis.y), std::hypot(a * axis.y, wide * axis.x)) * reach;
  const cv::Rect box(cv::Point(cvCeil(centre.x - half.x), cvCeil(centre.y - half.y)),
                     cv::Point(cvCeil(centre.x + half.x), cvCeil(centre.y + half.y)));
  return {&bubble,       static_cast<float>(index + 1),    centre,
          axis / a,      cv::Point2f(-axis.y, axis.x) / b, peak,
          reach * reach, box & cv::Rect({}, scene.size)};
}

/// Squared distance from a dome's centre in radii, and half its gradient per pixel.
struct Reach {
  V squared;
  V dx;
  V dy;
};

HWY_INLINE Reach reach_at(const Dome& dome, int x, int y) {
  const V dx = ramp(static_cast<float>(x) - dome.centre.x);
  const float dy = static_cast<float>(y) - dome.centre.y;
  const V u = dx * all(dome.along.x) + all(dy * dome.along.y);
  const V bend = all(dome.bubble->bend);
  const V v = dx * all(dome.across.x) + all(dy * dome.across.y) + bend * (u * u - all(0.25F));
  const V narrowed = v * hn::Max(all(0.4F), all(1) + all(dome.bubble->taper) * u);
  const V du = u + all(2) * narrowed * bend * u + all(0.5F * dome.bubble->taper) * v * v;
  return {u * u + v * narrowed, du * all(dome.along.x) + narrowed * all(dome.across.x),
          du * all(dome.along.y) + narrowed * all(dome.across.y)};
}

/// A texture fixed to something that moves by fractions of a pixel.
class Sampler {
 public:
  Sampler(const cv::Mat1f& tile, cv::Point2d anchor, std::uint64_t seed) : tile_(tile) {
    const cv::Point2d start(std::fmod(-anchor.x, Textures::kTile), std::fmod(-anchor.y, Textures::kTile));
    offset_ = {cvFloor(start.x), cvFloor(start.y)};
    fraction_ = start - cv::Point2d(offset_);
    offset_ += cv::Point(static_cast<int>(seed & kMask), static_cast<int>(seed >> 8 & kMask));
  }

  [[nodiscard]] HWY_INLINE V at(int x, int y) const {
    const float* top = tile_[(y + offset_.y) & kMask] + ((x + offset_.x) & kMask);
    const float* bottom = top + tile_.cols;
    return blend(blend(load(top), load(top + 1), all(fraction_.x)),
                 blend(load(bottom), load(bottom + 1), all(fraction_.x)), all(fraction_.y));
  }

 private:
  static constexpr int kMask = Textures::kTile - 1;
  const cv::Mat1f& tile_;
  cv::Point offset_;
  cv::Point2f fraction_;
};

/// What the passes know of each pixel in a few rows, which stay in the cache.
class Band {
 public:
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

  explicit Band(int width) : stride_(width + kRowSlack), planes_(kBandRows * kPlanes, stride_) {}

  void start(int top, float floor) {
    top_ = top;
    planes_ = 0.F;
    for (int y = top; y < top + kBandRows; ++y) {
      std::fill_n(at(kHeight, 0, y), stride_, floor);
      std::fill_n(at(kWallPx, 0, y), stride_, 1e3F);
    }
  }

  [[nodiscard]] cv::Rect clip(const cv::Rect& box) const {
    return box & cv::Rect(0, top_, stride_, kBandRows);
  }
  float* at(Plane plane, int x, int y) { return planes_[(y - top_) * kPlanes + plane] + x; }
  HWY_INLINE V get(Plane plane, int x, int y) { return load(at(plane, x, y)); }
  HWY_INLINE void set(Plane plane, int x, int y, Mask where, V value) {
    hn::StoreU(hn::IfThenElse(where, value, get(plane, x, y)), D(), at(plane, x, y));
  }

 private:
  int top_ = 0;
  int stride_;
  cv::Mat1f planes_;
};

void claim(const Dome& dome, Band& band) {
  const cv::Rect box = band.clip(dome.box);
  for (int y = box.y; y < box.br().y; ++y) {
    for (int x = box.x; x < box.br().x; x += kLanes) {
      const Reach reach = reach_at(dome, x, y);
      const V height = all(dome.peak) * (all(1) - reach.squared);
      const Mask won = hn::And(height > band.get(Band::kHeight, x, y), before(box.br().x - x));
      if (hn::AllFalse(D(), won)) continue;
      band.set(Band::kHeight, x, y, won, height);
      band.set(Band::kOwner, x, y, won, all(dome.id));
      band.set(Band::kRadius, x, y, won, all(dome.bubble->radius));
      band.set(Band::kSlopeX, x, y, won, reach.dx * all(2 * dome.peak));
      band.set(Band::kSlopeY, x, y, won, reach.dy * all(2 * dome.peak));
    }
  }
}

/// What a dome does to its neighbours: a wall, a surface that curves down to it, and a shadow.
void press(const Dome& dome, const Look& look, Band& band) {
  const cv::Rect box = band.clip(dome.box);
  const V radius = all(dome.bubble->radius);
  for (int y = box.y; y < box.br().y; ++y) {
    for (int x = box.x; x < box.br().x; x += kLanes) {
      const Reach reach = reach_at(dome, x, y);
      const V room = all(dome.reach_squared) - reach.squared;
      const Mask near = hn::AndNot(band.get(Band::kOwner, x, y) == all(dome.id),
                                   hn::And(room > all(0), before(box.br().x - x)));
      if (hn::AllFalse(D(), near)) continue;
      const V to_x = band.get(Band::kSlopeX, x, y) - reach.dx * all(2 * dome.peak);
      const V to_y = band.get(Band::kSlopeY, x, y) - reach.dy * all(2 * dome.peak);
      const V per_slope = all(1) / hn::Sqrt(to_x * to_x + to_y * to_y + all(1e-6F));
      const V wall_px =
          (band.get(Band::kHeight, x, y) - all(dome.peak) * (all(1) - reach.squared)) * per_slope;
      band.set(Band::kWallPx, x, y, near, hn::Min(wall_px, band.get(Band::kWallPx, x, y)));

      const V owner_radius = band.get(Band::kRadius, x, y) + all(1e-3F);
      const V smaller = hn::Min(radius, owner_radius);
      const V likeness = smaller / hn::Max(radius, owner_radius);
      const V line = saturate(all(1) - wall_px * all(0.7F / look.wall_px)) * likeness *
                     saturate(smaller * all(0.06F) + all(0.3F));
      band.set(Band::kLamella, x, y, near, hn::Max(line, band.get(Band::kLamella, x, y)));

      const V fade = saturate(room * all(1 / (dome.reach_squared - 1)));
      const V curve = square(saturate(all(1) - wall_px * all(1.8F) / smaller)) * fade * per_slope;
      band.set(Band::kPressX, x, y, near, band.get(Band::kPressX, x, y) + curve * to_x);
      band.set(Band::kPressY, x, y, near, band.get(Band::kPressY, x, y) + curve * to_y);
      const V shadow = square(fade) * hn::IfThenElseZero(radius > owner_radius, all(1) - likeness);
      band.set(Band::kShadow, x, y, near, band.get(Band::kShadow, x, y) + shadow);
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

class Shader {
 public:
  explicit Shader(const Scene& scene)
      : scene_(scene), look_(scene.look), textures_(textures()), wet_(textures_.blotch, scene.travel_px, 0) {
    for (const Lamp& lamp : look_.lamps) {
      const cv::Point2f axis(std::cos(lamp.angle_rad), std::sin(lamp.angle_rad));
      beams_.push_back(
          {{lamp.x, lamp.y}, axis / lamp.stretch, cv::Point2f(-axis.y, axis.x) * lamp.stretch, lamp.power});
    }
  }

  void shade_dome(const Dome& dome, Band& band) const {
    const Bubble& bubble = *dome.bubble;
    const Sampler grain(textures_.grain, bubble.centre, bubble.seed);
    const Sampler blotch(textures_.blotch, bubble.centre, bubble.seed >> 16);
    const Sampler swell_x(textures_.swell, bubble.centre, bubble.seed >> 32);
    const Sampler swell_y(textures_.swell, bubble.centre, bubble.seed >> 48);
    const cv::Point2f lean = lean_of(dome);
    // Lamps are never imaged smaller than a pixel, or highlights would flicker as they move.
    const float glint_width = std::hypot(look_.glint_width, 1.1F / bubble.radius);
    const float sheen_width = look_.sheen_width * (0.55F + 0.45F * bubble.loading);
    const float exposure = 1 + look_.relief * bubble.height;
    const float bald = 1 - bubble.loading;
    const cv::Rect box = band.clip(dome.box);
    for (int y = box.y; y < box.br().y; ++y) {
      for (int x = box.x; x < box.br().x; x += kLanes) {
        const Mask mine = band.get(Band::kOwner, x, y) == all(dome.id);
        if (hn::AllFalse(D(), mine)) continue;
        const Reach reach = reach_at(dome, x, y);
        const V rough = grain.at(x, y);
        const V patch = blotch.at(x, y);
        const V steep = all(bubble.radius) * (all(0.85F) + all(0.3F) * reach.squared);
        const V slope_x = reach.dx * steep + band.get(Band::kPressX, x, y) * all(0.45F) +
                          swell_x.at(x, y) * all(look_.wrinkle) + all(lean.x);
        const V slope_y = reach.dy * steep + band.get(Band::kPressY, x, y) * all(0.45F) +
                          swell_y.at(x, y) * all(look_.wrinkle) + all(lean.y);
        const V scatter = rough * all(0.25F * look_.grain);
        const Highlights lit = highlights(slope_x + scatter, slope_y - scatter, sheen_width, glint_width);

        // The coat slides off the top of a dome first, and leaves ragged windows.
        const V window = saturate(all(1.5F) * (patch - reach.squared * all(1.2F)) + all(6.5F * bald - 3.4F));
        const V coat = all(1 - bald * bald) * (all(1) - window * all(look_.windows));
        const V rim =
            all(1) - all(look_.rim_shade) * saturate(all(0.6F) * (square(slope_x) + square(slope_y)));
        const V mottle = all(1) + all(look_.grain * (0.4F + 2 * bald)) * (rough + all(0.6F) * patch);
        V value = blend(all(look_.film), all(look_.coat), coat) * rim +
                  lit.sheen * all(look_.sheen) * (all(0.06F) + coat * all(0.94F - 0.4F * bald));
        value = value * mottle + lit.glint * all(look_.glint) * (all(1) - all(0.85F) * coat);

        const V shore_px = (band.get(Band::kHeight, x, y) + all(pulp_depth(scene_.froth))) /
                           (all(2 * dome.peak) * hn::Sqrt(square(reach.dx) + square(reach.dy) + all(1e-12F)));
        const V wall_px = hn::Min(shore_px, band.get(Band::kWallPx, x, y));
        const V groove =
            square(saturate(all(1) - wall_px * all(1 / (look_.wall_px * (1.5F + 0.06F * bubble.radius)))));
        value = value * all(exposure) * (all(1) - all(look_.crease) * groove);
        const V wet = wet_.at(x, y);
        value = blend(pulp(wet), value, saturate(shore_px)) * shadow(band, x, y) +
                band.get(Band::kLamella, x, y) * all(look_.lamella) *
                    hn::Max(all(0), all(0.8F) + all(0.6F) * wet);
        band.set(Band::kRadiance, x, y, mine, value);
      }
    }
  }

  /// Specks and tiny bubbles on a large one. They belong to it in the truth.
  void shade_riders(const Dome& dome, Band& band) const {
    const Bubble& host = *dome.bubble;
    Random random(host.seed);
    const float crowd = scene_.froth.specks * random.factor(0.6F);
    for (int left = random.count(crowd * (host.radius * host.radius - 200) / 330); left > 0; --left) {
      const cv::Point2f centre = dome.centre + cv::Point2f{random.within(1), random.within(1)} * host.radius;
      const float size = random.uniform();
      const float radius = 1.6F + std::min(10.F, 0.12F * host.radius) * size * size * size * size * size;
      const float darkness = random.uniform(0.1F, 0.4F) + 0.025F * radius;
      const float shine = random.uniform(-0.1F, 0.45F) + 0.035F * radius;
      const int half = cvCeil(1.3F * radius) + 1;
      const cv::Rect box = band.clip(dome.box & cv::Rect(cvFloor(centre.x) - half, cvFloor(centre.y) - half,
                                                         2 * half + 1, 2 * half + 1));
      // A rider sits on a slope, so its highlight is on the side of its host's.
      const cv::Point2f lean = (centre - dome.centre) * (0.45F / host.radius);
      for (int y = box.y; y < box.br().y; ++y) {
        for (int x = box.x; x < box.br().x; x += kLanes) {
          const V u = ramp(static_cast<float>(x) - centre.x) * all(1 / radius);
          const V v = all((static_cast<float>(y) - centre.y) / radius);
          const V cover = saturate((all(1.5F) - u * u - v * v) * all(1.4F));
          const V lit = highlights(u + all(lean.x), v + all(lean.y), 0.55F, 1).sheen;
          const V under = band.get(Band::kRadiance, x, y);
          const V rider = hn::Min(under, all(0.9F)) * all(1 - darkness) + lit * all(2 * shine * look_.sheen);
          band.set(Band::kRadiance, x, y, band.get(Band::kOwner, x, y) == all(dome.id),
                   blend(under, rider, cover));
        }
      }
    }
  }

  void shade_pulp(int y, Band& band) const {
    for (int x = 0; x < scene_.size.width; x += kLanes) {
      const Mask open = band.get(Band::kOwner, x, y) == all(0);
      if (hn::AllFalse(D(), open)) continue;
      band.set(Band::kRadiance, x, y, open, pulp(wet_.at(x, y)) * shadow(band, x, y));
    }
  }

 private:
  [[nodiscard]] cv::Point2f lean_of(const Dome& dome) const {
    const cv::Point2f middle = cv::Point2f(cv::Point(scene_.size)) / 2;
    return dome.bubble->tilt + (dome.centre - middle) * (look_.parallax / std::max(middle.x, 200.F));
  }

  [[nodiscard]] HWY_INLINE Highlights highlights(V slope_x, V slope_y, float sheen_width,
                                                 float glint_width) const {
    Highlights sum{all(0), all(0)};
    for (const Beam& beam : beams_) {
      const V x = slope_x - all(beam.centre.x);
      const V y = slope_y - all(beam.centre.y);
      const V off = square(x * all(beam.along.x) + y * all(beam.along.y)) +
                    square(x * all(beam.across.x) + y * all(beam.across.y));
      sum.sheen += all(beam.power) / square(all(1) + off * all(1 / (sheen_width * sheen_width)));
      sum.glint += all(beam.power) / square(square(all(1) + off * all(0.5F / (glint_width * glint_width))));
    }
    return sum;
  }

  [[nodiscard]] HWY_INLINE V pulp(V wet) const { return all(look_.pulp) * (all(1) + all(0.07F) * wet); }

  [[nodiscard]] HWY_INLINE V shadow(Band& band, int x, int y) const {
    return all(1) / (all(1) + all(1.5F * look_.shadow) * band.get(Band::kShadow, x, y));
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
    if (dome.box.empty()) continue;
    for (int band = dome.box.y / kBandRows; band * kBandRows < dome.box.br().y; ++band) {
      bands[band].push_back(dome);
    }
  }
  const Shader shader(scene);
  Band band(scene.size.width);
  for (int top = 0; top < scene.size.height; top += kBandRows) {
    const std::vector<Dome>& domes = bands[top / kBandRows];
    band.start(top, -pulp_depth(scene.froth));
    for (const Dome& dome : domes) claim(dome, band);
    for (const Dome& dome : domes) press(dome, scene.look, band);
    for (const Dome& dome : domes) {
      shader.shade_dome(dome, band);
      if (dome.bubble->radius > 15) shader.shade_riders(dome, band);
    }
    for (int y = top; y < std::min(top + kBandRows, scene.size.height); ++y) {
      shader.shade_pulp(y, band);
      std::copy_n(band.at(Band::kRadiance, 0, y), scene.size.width, surface.radiance[y]);
      cv::Mat1f(1, scene.size.width, band.at(Band::kOwner, 0, y)).convertTo(surface.owner.row(y), CV_32S);
    }
  }
}

}  // namespace oreflow::frothsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oreflow::frothsim {

HWY_EXPORT(shade_bands);

Surface shade_surface(const Scene& scene) {
  Surface surface{cv::Mat1f(scene.size), cv::Mat1i(scene.size)};
  HWY_DYNAMIC_DISPATCH(shade_bands)(scene, surface);
  return surface;
}

}  // namespace oreflow::frothsim
#endif
