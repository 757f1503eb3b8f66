#include "watershed/rays.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "watershed/rays.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include "watershed/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oreflow::watershed::HWY_NAMESPACE {

// A ray's evidence, from levels in units of the picture's contrast. Each step from ring to ring counts
// only up to a limit, so that no speck decides.
constexpr float kFallLimit = 0.15F;   // a fall speaks for the inside of a dome,
constexpr float kRiseLimit = 0.3F;    // a rise against it,
constexpr float kRisePenalty = 2.6F;  // and more strongly
constexpr float kMemory = 0.91F;      // steps far inside fade, and with them the glitter around a highlight
constexpr float kOutlineLimit = 1;    // a rise over the next two rings speaks for an outline
constexpr float kOutlineReward = 1.6F;
// After a steep fall the bubble has ended, and the next rise is the far side of a gap.
constexpr float kCliff = 0.25F;
constexpr float kCliffPenalty = 1.8F;
constexpr float kCliffMemory = 0.65F;
// Chance outlines are common at small radii, and the watershed finds small bubbles by itself.
constexpr float kSmallRingPenalty = 0.045F;
constexpr int kFullSizeRing = 22;
// From one ray to the next, the outline may move by two rings, at this cost for each.
constexpr float kBendPenalty = 0.55F;

// Means over the rays.
constexpr float kHopelessRise = 1.5F;
constexpr float kConvincing = 0.25F;

// All of it is computed in 16 bits, with this for one contrast.
constexpr int kOne = 256;
constexpr std::int16_t kImpossible = std::numeric_limits<std::int16_t>::min();

constexpr std::int16_t fixed(float value, int one = kOne) {
  return static_cast<std::int16_t>(static_cast<int>(2 * value * one + 1) / 2);
}

using Shorts = hn::Vec<decltype(kShorts)>;
HWY_INLINE Shorts all(float value) { return hn::Set(kShorts, fixed(value)); }
HWY_INLINE Shorts limited(Shorts value, float limit) { return hn::Clamp(value, all(0), all(limit)); }
// By a factor below 4.
HWY_INLINE Shorts times(Shorts value, float factor) {
  return hn::MulFixedPoint15(hn::ShiftLeft<2>(value), hn::Set(kShorts, fixed(factor, 1 << 13)));
}

struct alignas(32) PerRay : std::array<std::int16_t, kRays> {};

HWY_INLINE int sum(const PerRay& values) {
  int total = 0;
  for (const std::int16_t value : values) total += value;
  return total;
}

// Plain loads: the gather instruction is no quicker on AMD processors, and far slower on some of Intel's.
HWY_INLINE void look_up(const std::int16_t* origin, const std::int32_t* offsets, PerRay& levels) {
  HWY_UNROLL(32)
  for (int ray = 0; ray < kRays; ++ray) levels[ray] = origin[offsets[ray]];
}

// `room` is the distance to the picture's nearest edge. A ray beyond an edge reads the plane's surround.
HWY_INLINE void sample_ring(const Ring& ring, int x, int y, float room, PerRay& levels) {
  const Plane<std::int16_t>& plane = *ring.plane;
  if (ring.octave == 0 && ring.radius <= room) return look_up(plane[y] + x, ring.offset.data(), levels);
  std::array<std::int32_t, kRays> offsets;
  for (int ray = 0; ray < kRays; ray += hn::Lanes(kInts)) {
    const auto position = [&](int centre, const auto& away, int size) HWY_ATTR {
      const auto cell = hn::Set(kInts, centre + (1 << ring.octave) / 2) + hn::LoadU(kInts, &away[ray]);
      return hn::Clamp(hn::ShiftRightSame(cell, ring.octave), hn::Set(kInts, -1), hn::Set(kInts, size));
    };
    hn::StoreU(position(y, ring.down, plane.height()) * hn::Set(kInts, plane.stride()) +
                   position(x, ring.right, plane.width()),
               kInts, &offsets[ray]);
  }
  look_up(plane[0], offsets.data(), levels);
}

// How much each ray speaks for an outline at each ring.
struct Evidence {
  std::array<PerRay, kRings> at;
  PerRay best;
  int rings;
};

void gather_evidence(const Rings& rings, float contrast, int x, int y, Evidence& evidence) {
  const Plane<std::int16_t>& cells = *rings[0].plane;
  const float room = std::min({x, y, cells.width() - 1 - x, cells.height() - 1 - y});
  const auto per_contrast = hn::Set(kShorts, fixed(std::min(kOne / contrast, 0.9999F), 1 << 15));
  std::array<PerRay, kRings + 3> levels;
  PerRay interior{};
  PerRay cliffs{};
  PerRay risen{};
  evidence.best.fill(kImpossible);
  int ring = -3;
  // One ring ahead, since a vector cannot be read at once from values that were stored one by one.
  for (; ring < kRings && sum(risen) < kRays * fixed(kHopelessRise); ++ring) {
    sample_ring(rings[ring + 3], x, y, room, levels[ring + 3]);
    if (ring < 0) continue;
    const auto smallness = all(kSmallRingPenalty * std::max(kFullSizeRing - ring, 0));
    for (int ray = 0; ray < kRays; ray += hn::Lanes(kShorts)) {
      const auto load = [&](const PerRay& values) HWY_ATTR { return hn::LoadU(kShorts, &values[ray]); };
      const auto store = [&](Shorts value, PerRay& values)
                             HWY_ATTR { hn::StoreU(value, kShorts, &values[ray]); };
      const auto here = load(levels[ring]);
      const auto rise_to = [&](Shorts there) HWY_ATTR {
        return hn::IfThenZeroElse((here | there) < all(0), hn::MulFixedPoint15(there - here, per_contrast));
      };
      const auto outline = limited(rise_to(load(levels[ring + 2])), kOutlineLimit);
      const auto support =
          load(interior) + times(outline, kOutlineReward) - times(load(cliffs), kCliffPenalty) - smallness;
      store(support, evidence.at[ring]);
      store(hn::Max(support, load(evidence.best)), evidence.best);

      const auto step = rise_to(load(levels[ring + 1]));
      const auto rise = limited(step, kRiseLimit);
      store(times(load(interior), kMemory) + limited(hn::Neg(step), kFallLimit) - times(rise, kRisePenalty),
            interior);
      store(times(load(cliffs), kCliffMemory) + limited(hn::Neg(step) - all(kCliff), 1), cliffs);
      store(load(risen) + rise, risen);
    }
  }
  evidence.rings = ring;
}

using PerRing = std::array<std::int16_t, kRings>;

// Of whole vectors: the rings past the last are impossible.
HWY_INLINE void transpose(const Evidence& evidence, std::array<PerRing, kRays>& along_ray) {
  constexpr int kGroup = 4;
  PerRay impossible;
  impossible.fill(kImpossible);
  const int rings = hwy::RoundUpTo(evidence.rings, hn::Lanes(kShorts));
  for (int first = 0; first < rings; first += kGroup) {
    std::array<std::int16_t, kRays * kGroup> groups;
    for (int ray = 0; ray < kRays; ray += hn::Lanes(kShorts)) {
      const auto load = [&](int ring) HWY_ATTR {
        return hn::LoadU(kShorts, &(ring < evidence.rings ? evidence.at[ring] : impossible)[ray]);
      };
      hn::StoreInterleaved4(load(first), load(first + 1), load(first + 2), load(first + 3), kShorts,
                            &groups[kGroup * ray]);
    }
    HWY_UNROLL(32)
    for (int ray = 0; ray < kRays; ++ray)
      hwy::CopyBytes<kGroup * sizeof(std::int16_t)>(&groups[kGroup * ray], &along_ray[ray][first]);
  }
}

// One half of Viterbi's algorithm: the best paths that lead to each ring of the latest ray.
class Paths {
 public:
  static constexpr int kSteps = kRays * 3 / 4;

  explicit Paths(int rings) : rings_(rings) {
    for (Totals& totals : totals_) totals.fill(kImpossible);
    std::fill_n(&totals_[0][kGuard], rings, 0);
  }

  // Adds a ray's evidence, and bends toward the next ray.
  HWY_INLINE void extend(int step, const PerRing& evidence) {
    const std::int16_t* before = &totals_[step % 2][kGuard];
    std::int16_t* after = &totals_[1 - step % 2][kGuard];
    for (int ring = 0; ring < rings_; ring += hn::Lanes(kShorts)) {
      auto best = hn::LoadU(kShorts, before + ring);
      auto turn = hn::Zero(kShorts);
      const auto bend = [&](int by) HWY_ATTR {
        const auto inner = hn::LoadU(kShorts, before + ring - by);
        const auto outer = hn::LoadU(kShorts, before + ring + by);
        const auto total =
            hn::SaturatedSub(hn::Max(inner, outer), hn::Set(kShorts, by * fixed(kBendPenalty)));
        turn = hn::IfThenElse(
            total > best, hn::IfThenElse(outer > inner, hn::Set(kShorts, by), hn::Set(kShorts, -by)), turn);
        best = hn::Max(best, total);
      };
      bend(1);
      bend(2);
      hn::StoreU(turn, kShorts, &turns_[step][ring]);
      hn::StoreU(hn::SaturatedAdd(best, hn::LoadU(kShorts, &evidence[ring])), kShorts, after + ring);
    }
  }

  int total(int ring) const { return totals_[1 - kSteps % 2][kGuard + ring]; }
  int ring_before(int step, int ring) const { return ring + turns_[step][ring]; }

 private:
  static constexpr int kGuard = 16;
  using Totals = std::array<std::int16_t, kRings + 2 * kGuard>;

  alignas(32) std::array<Totals, 2> totals_;
  alignas(32) std::array<PerRing, kSteps + 1> turns_;
  int rings_;
};

// Each step waits for the one before, so two paths are grown at once, from either side toward ray 0. Together
// they go half a turn more than the circle, so that their ends agree.
std::array<int, kRays> best_outline(const Evidence& evidence) {
  alignas(32) std::array<PerRing, kRays> along_ray;
  transpose(evidence, along_ray);
  Paths forward(evidence.rings);
  Paths backward(evidence.rings);
  for (int step = 0; step <= Paths::kSteps; ++step) {
    const int away = Paths::kSteps - step;
    forward.extend(step, along_ray[(kRays - away) % kRays]);
    backward.extend(step, along_ray[away]);
  }

  std::array<int, kRays> outline;
  int best = std::numeric_limits<int>::min();
  for (int ring = 0; ring < evidence.rings; ++ring)
    best = std::max(best, (forward.total(ring) + backward.total(ring) - along_ray[0][ring]) * 64 + 63 - ring);
  int behind = outline[0] = 63 - (best & 63);
  int ahead = behind;
  for (int away = 1; away <= kRays / 2; ++away) {
    outline[kRays - away] = behind = forward.ring_before(Paths::kSteps + 1 - away, behind);
    outline[away] = ahead = backward.ring_before(Paths::kSteps + 1 - away, ahead);
  }
  return outline;
}

bool trace_dome(const Rings& rings, float contrast, Dome& dome) {
  Evidence evidence;
  gather_evidence(rings, contrast, dome.x, dome.y, evidence);
  if (sum(evidence.best) < kRays * fixed(kConvincing)) return false;

  const std::array<int, kRays> outline = best_outline(evidence);
  int support = 0;
  for (int ray = 0; ray < kRays; ++ray) {
    const int ring = outline[ray];
    support += evidence.at[ring][ray] - std::abs(ring - outline[(ray + 1) % kRays]) * fixed(kBendPenalty);
    dome.radius[ray] = rings[ring].radius;
  }
  dome.evidence = static_cast<float>(support) / (kRays * kOne);
  return dome.evidence >= kConvincing;
}

}  // namespace oreflow::watershed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oreflow::watershed {
namespace {

HWY_EXPORT(trace_dome);

// Rings grow by a ratio and are blurred in proportion to their radius, so all sizes are judged alike.
constexpr float kFirstRadiusCells = 3;
constexpr float kRingRatio = 1.1F;
constexpr float kFirstBlurredRadiusCells = 17;

int blur_of(float radius) { return std::bit_width(static_cast<unsigned>(radius / kFirstBlurredRadiusCells)); }

Rings lay_rings() {
  const RayDirections& directions = ray_directions();
  Rings rings;
  float radius = kFirstRadiusCells;
  for (Ring& ring : rings) {
    ring.radius = radius;
    ring.octave = std::max(blur_of(radius) - 1, 0);
    const float rounding = ring.octave == 0 ? 0.5F : 0;  // a coarser plane's positions are rounded later
    for (int ray = 0; ray < kRays; ++ray) {
      ring.right[ray] = std::floor(radius * directions.x[ray] + rounding);
      ring.down[ray] = std::floor(radius * directions.y[ray] + rounding);
    }
    radius *= kRingRatio;
  }
  return rings;
}

}  // namespace

const RayDirections& ray_directions() {
  static const RayDirections directions = [] {
    RayDirections unit{};
    for (int ray = 0; ray < kRays; ++ray) {
      unit.x[ray] = std::cos(2 * std::numbers::pi * ray / kRays);
      unit.y[ray] = std::sin(2 * std::numbers::pi * ray / kRays);
    }
    return unit;
  }();
  return directions;
}

RayCaster::RayCaster() : rings_(lay_rings()) {}

void RayCaster::start(const Relief& relief) {
  contrast_ = relief.contrast;
  const int stride = relief.level.stride();
  for (Ring& ring : rings_) {
    const int blur = blur_of(ring.radius);
    ring.plane = blur == 0 ? &relief.level : &relief.octaves[blur - 1];
    for (int ray = 0; ray < kRays; ++ray) ring.offset[ray] = ring.down[ray] * stride + ring.right[ray];
  }
}

std::optional<Dome> RayCaster::trace_dome(int x, int y) const {
  Dome dome{.x = x, .y = y};
  return HWY_DYNAMIC_DISPATCH(trace_dome)(rings_, contrast_, dome) ? std::optional(dome) : std::nullopt;
}

}  // namespace oreflow::watershed
#endif
