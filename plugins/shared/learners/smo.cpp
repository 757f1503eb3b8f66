#include "smo.hpp"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learners/smo.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oreflow::learners::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, 8>;
using Doubles = hn::Vec<Tag>;

// Of equal values the first, so that the width of a vector changes nothing.
struct Least {
  HWY_INLINE Least()
      : values(hn::Set(Tag(), HUGE_VAL)), positions(hn::Zero(Tag())), next(hn::Iota(Tag(), 0)) {}

  HWY_INLINE void add(Doubles more) {
    positions = hn::IfThenElse(more < values, next, positions);
    values = hn::Min(more, values);
    next += hn::Set(Tag(), static_cast<double>(hn::Lanes(Tag())));
  }
  HWY_INLINE std::size_t position() const {
    const auto tied = hn::IfThenElse(values == hn::MinOfLanes(Tag(), values), positions, next);
    return static_cast<std::size_t>(static_cast<long>(hn::GetLane(hn::MinOfLanes(Tag(), tied))));
  }

  Doubles values;
  Doubles positions;
  Doubles next;
};

// Minimises b'Kb / 2 - y'b + epsilon |b| with every b in its bounds and their sum 0, by raising one
// coefficient and lowering another as much.
Machine minimise_pairs(const Matrix& kernel, const MachineTask& task, double tolerance) {
  const std::span<const double> targets = task.targets;
  const double epsilon = task.epsilon;
  constexpr int kMostSteps = 10'000'000;
  constexpr double kLeastCurvature = 1e-12;
  const Tag d;
  const std::size_t width = kernel.columns;
  std::vector<double> coefficients(targets.size());
  // The objective's slope is gradient + rising above a coefficient, and gradient + falling below it. Both are
  // infinite where it cannot move that way.
  std::vector<double> gradient(width);
  std::vector<double> rising(width, HUGE_VAL);
  std::vector<double> falling(width, -HUGE_VAL);
  const auto place = [&](std::size_t row, double value) {
    coefficients[row] = value;
    rising[row] = value >= task.highs[row] ? HUGE_VAL : (value >= 0 ? epsilon : -epsilon);
    falling[row] = value <= task.lows[row] ? -HUGE_VAL : (value > 0 ? epsilon : -epsilon);
  };
  for (std::size_t row = 0; row < targets.size(); ++row) {
    gradient[row] = -targets[row];
    place(row, 0);
  }

  std::size_t up = 0;
  std::size_t down = 0;
  double step = 0;
  double lowest = 0;
  double highest = 0;
  for (int steps = 0; steps < kMostSteps; ++steps) {
    Least cheapest;
    Doubles dearest = hn::Set(d, -HUGE_VAL);
    const double* const raised = kernel.row(up).data();
    const double* const lowered = kernel.row(down).data();
    double* const slopes = gradient.data();
    const double* const above = rising.data();
    const double* const below = falling.data();
    for (std::size_t i = 0; i < width; i += hn::Lanes(d)) {
      const Doubles slope = hn::LoadU(d, slopes + i) +
                            hn::Set(d, step) * (hn::LoadU(d, raised + i) - hn::LoadU(d, lowered + i));
      hn::StoreU(slope, d, slopes + i);
      cheapest.add(slope + hn::LoadU(d, above + i));
      dearest = hn::Max(dearest, slope + hn::LoadU(d, below + i));
    }
    up = cheapest.position();
    lowest = gradient[up] + rising[up];
    highest = hn::GetLane(hn::MaxOfLanes(d, dearest));
    if (!(highest - lowest >= tolerance)) break;

    Least best;
    const double* const similar = kernel.row(up).data();
    for (std::size_t i = 0; i < width; i += hn::Lanes(d)) {
      const Doubles gain =
          hn::Max(hn::LoadU(d, slopes + i) + hn::LoadU(d, below + i) - hn::Set(d, lowest), hn::Zero(d));
      best.add(gain * gain /
               hn::Min(hn::LoadU(d, similar + i) - hn::Set(d, 1), hn::Set(d, -kLeastCurvature)));
    }
    down = best.position();
    // The slope changes at 0, so a step ends there as at a bound.
    const double ceiling = coefficients[up] < 0 ? 0 : task.highs[up];
    const double floor = coefficients[down] > 0 ? 0 : task.lows[down];
    const double headroom = ceiling - coefficients[up];
    const double footroom = coefficients[down] - floor;
    step = (gradient[down] + falling[down] - lowest) / (2 * std::max(1 - similar[down], kLeastCurvature));
    step = std::min({step, headroom, footroom});
    place(up, step == headroom ? ceiling : coefficients[up] + step);
    place(down, step == footroom ? floor : coefficients[down] - step);
  }
  return {std::move(coefficients), -(lowest + highest) / 2};
}

}  // namespace oreflow::learners::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oreflow::learners {

HWY_EXPORT(minimise_pairs);

Machine solve_machine(const Matrix& kernel, const MachineTask& task, double tolerance) {
  return HWY_DYNAMIC_DISPATCH(minimise_pairs)(kernel, task, tolerance);
}

}  // namespace oreflow::learners
#endif
