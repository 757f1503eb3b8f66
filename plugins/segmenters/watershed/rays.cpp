#include "watershed/rays.hpp"

#include <bit>
#include <cmath>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "watershed/rays.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oreflow::watershed::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> kFloats;
constexpr hn::RebindToSigned<decltype(kFloats)> kInts;

// Rings grow by a ratio and are blurred in proportion to their radius, so all sizes are judged alike.
constexpr int kRings = 48;
constexpr float kFirstRadiusCells = 3;
constexpr float kRingRatio = 1.1F;
constexpr float kFirstBlurredRadiusCells = 17;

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
constexpr float kFullSizeRing = 22;
// From one ray to the next, the outline may move by two rings, at this cost for each.
constexpr float kBendPenalty = 0.55F;

// Means over the rays.
constexpr float kHopelessRise = 1.5F;
constexpr float kConvincing = 0.25F;

constexpr float kOutside = 1e6F;
constexpr float kImpossible = -1e9F;

using Ring = std::array<float, kRays>;

void sample_ring(const Relief& relief, int x, int y, float radius, Ring& ring) {
  const int blur = std::min<int>(std::bit_width(static_cast<unsigned>(radius / kFirstBlurredRadiusCells)),
                                 Relief::kOctaves);
  const Plane<float>& plane = blur == 0 ? relief.level : relief.octaves[blur - 1];
  const auto scale = hn::Set(kFloats, 1.F / (1 << std::max(blur - 1, 0)));
  const RayDirections& directions = ray_directions();
  std::array<std::int32_t, kRays> indices;
  for (int ray = 0; ray < kRays; ray += hn::Lanes(kFloats)) {
    auto inside = hn::FirstN(kFloats, kRays);
    const auto position = [&](int centre, const Ring& direction, int cells, int size) HWY_ATTR {
      const auto cell =
          hn::Set(kFloats, centre) + hn::LoadU(kFloats, &direction[ray]) * hn::Set(kFloats, radius);
      inside = hn::And(inside, hn::And(cell >= hn::Zero(kFloats), cell < hn::Set(kFloats, cells)));
      return hn::Clamp(hn::NearestInt(cell * scale), hn::Zero(kInts), hn::Set(kInts, size - 1));
    };
    const auto column = position(x, directions.x, relief.level.width(), plane.width());
    const auto row = position(y, directions.y, relief.level.height(), plane.height());
    const auto index = row * hn::Set(kInts, plane.stride()) + column;
    hn::StoreU(index, kInts, &indices[ray]);
    hn::StoreU(hn::IfThenZeroElse(inside, hn::Set(kFloats, kOutside)), kFloats, &ring[ray]);
  }
  // Plain loads: the gather instruction is slower on AMD processors.
  const float* levels = plane[0];
  const float per_contrast = 1 / relief.contrast;
  HWY_UNROLL(8)
  for (int ray = 0; ray < kRays; ++ray) ring[ray] = std::max(ring[ray], levels[indices[ray]] * per_contrast);
}

// In one order on every processor.
float mean(const Ring& ring) {
  std::array<float, 4> sums{};
  for (int ray = 0; ray < kRays; ray += 4)
    for (int lane = 0; lane < 4; ++lane) sums[lane] += ring[ray + lane];
  return (sums[0] + sums[1] + sums[2] + sums[3]) / kRays;
}

// How much each ray speaks for an outline at each ring.
struct Evidence {
  std::array<Ring, kRings> at;
  std::array<float, kRings + 2> radius;
  Ring best;
  int rings = 0;
};

void gather_evidence(const Relief& relief, int x, int y, Evidence& evidence) {
  std::array<Ring, kRings + 2> levels;
  const auto sample = [&](int ring) HWY_ATTR {
    evidence.radius[ring] = ring == 0 ? kFirstRadiusCells : evidence.radius[ring - 1] * kRingRatio;
    sample_ring(relief, x, y, evidence.radius[ring], levels[ring]);
  };
  sample(0);
  sample(1);

  Ring interior{};
  Ring risen{};
  Ring cliffs{};
  evidence.best.fill(kImpossible);
  for (int& ring = evidence.rings; ring < kRings && mean(risen) < kHopelessRise; ++ring) {
    sample(ring + 2);
    const float smallness = kSmallRingPenalty * std::max(kFullSizeRing - ring, 0.F);
    for (int ray = 0; ray < kRays; ray += hn::Lanes(kFloats)) {
      const auto load = [&](const Ring& values) HWY_ATTR { return hn::LoadU(kFloats, &values[ray]); };
      const auto all = [](float value) HWY_ATTR { return hn::Set(kFloats, value); };
      const auto limited = [&](auto value, float limit)
                               HWY_ATTR { return hn::Clamp(value, all(0), all(limit)); };
      const auto here = load(levels[ring]);
      const auto next = load(levels[ring + 1]);
      const auto beyond = load(levels[ring + 2]);
      const auto outline = hn::IfThenZeroElse(beyond == all(kOutside), limited(beyond - here, kOutlineLimit));
      const auto support =
          load(interior) + outline * all(kOutlineReward) - load(cliffs) * all(kCliffPenalty) - all(smallness);
      hn::StoreU(support, kFloats, &evidence.at[ring][ray]);
      hn::StoreU(hn::Max(support, load(evidence.best)), kFloats, &evidence.best[ray]);

      const auto rise = hn::IfThenZeroElse(next == all(kOutside), limited(next - here, kRiseLimit));
      hn::StoreU(load(interior) * all(kMemory) + limited(here - next, kFallLimit) - rise * all(kRisePenalty),
                 kFloats, &interior[ray]);
      hn::StoreU(load(cliffs) * all(kCliffMemory) + limited(here - next - all(kCliff), 1), kFloats,
                 &cliffs[ray]);
      hn::StoreU(load(risen) + rise, kFloats, &risen[ray]);
    }
  }
}

float bend_penalty(int rings) { return std::abs(rings) * kBendPenalty; }

// Viterbi's algorithm, for half a turn more than the circle so that the path's ends agree.
std::array<int, kRays> best_outline(const Evidence& evidence) {
  constexpr int kSteps = kRays * 3 / 2;
  constexpr int kSettled = kRays / 4;
  constexpr int kMaxBend = 2;
  std::array<std::array<float, kRings>, kRays> along_ray;
  for (auto& values : along_ray) values.fill(kImpossible);
  for (int ring = 0; ring < evidence.rings; ++ring) {
    HWY_UNROLL(32)
    for (int ray = 0; ray < kRays; ++ray) along_ray[ray][ring] = evidence.at[ring][ray];
  }
  std::array<std::array<float, kRings + 2 * kMaxBend>, kSteps + 1> storage;
  const auto totals = [&](int step) { return storage[step].data() + kMaxBend; };
  storage[0].fill(0);
  for (int step = 1; step <= kSteps; ++step) storage[step].fill(kImpossible);
  for (int step = 1; step <= kSteps; ++step)
    for (int ring = 0; ring < evidence.rings; ring += hn::Lanes(kFloats)) {
      const float* before = totals(step - 1) + ring;
      const auto bent = [&](int by) HWY_ATTR {
        return hn::Max(hn::LoadU(kFloats, before - by), hn::LoadU(kFloats, before + by)) -
               hn::Set(kFloats, bend_penalty(by));
      };
      const auto best = hn::Max(hn::LoadU(kFloats, before), hn::Max(bent(1), bent(2)));
      hn::StoreU(best + hn::LoadU(kFloats, &along_ray[step % kRays][ring]), kFloats, totals(step) + ring);
    }

  std::array<int, kRays> outline{};
  int ring = std::max_element(totals(kSteps), totals(kSteps) + evidence.rings) - totals(kSteps);
  for (int step = kSteps; step > kSettled; --step) {
    outline[step % kRays] = ring;
    const float* before = totals(step - 1) + ring;
    float best = before[0];
    int turn = 0;
    for (const int by : {-1, 1, -2, 2}) {
      const float total = before[by] - bend_penalty(by);
      turn = total > best ? by : turn;
      best = std::max(best, total);
    }
    ring += turn;
  }
  return outline;
}

bool trace_dome(const Relief& relief, Dome& dome) {
  Evidence evidence;
  gather_evidence(relief, dome.x, dome.y, evidence);
  if (mean(evidence.best) < kConvincing) return false;

  const std::array<int, kRays> outline = best_outline(evidence);
  float support = 0;
  for (int ray = 0; ray < kRays; ++ray) {
    const int ring = outline[ray];
    support += evidence.at[ring][ray] - bend_penalty(ring - outline[(ray + 1) % kRays]);
    dome.radius[ray] = evidence.radius[ring];
  }
  dome.evidence = support / kRays;
  return dome.evidence >= kConvincing;
}

}  // namespace oreflow::watershed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oreflow::watershed {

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

HWY_EXPORT(trace_dome);
std::optional<Dome> trace_dome(const Relief& relief, int x, int y) {
  Dome dome{.x = x, .y = y};
  return HWY_DYNAMIC_DISPATCH(trace_dome)(relief, dome) ? std::optional(dome) : std::nullopt;
}

}  // namespace oreflow::watershed
#endif
