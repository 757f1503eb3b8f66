#include "bandpass.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bandpass.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include "neighbours-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oreflow::appearance::HWY_NAMESPACE {

HWY_INLINE FloatVector root_of_length(FloatVector x, FloatVector y) {
  return hn::Sqrt(hn::Sqrt(hn::Add(hn::Mul(x, x), hn::Mul(y, y))));
}

HWY_INLINE void respond(const Neighbours& pixels, FloatVector* responses) {
  using enum Neighbours::Place;
  const Floats floats;
  const FloatVector* ring = pixels.ring;
  const auto twice = hn::Add(pixels.centre, pixels.centre);
  const auto xx = hn::Sub(hn::Add(ring[kEast], ring[kWest]), twice);
  const auto yy = hn::Sub(hn::Add(ring[kSouth], ring[kNorth]), twice);
  const auto twist =
      hn::Sub(hn::Add(ring[kSouthEast], ring[kNorthWest]), hn::Add(ring[kSouthWest], ring[kNorthEast]));
  const auto laplacian = hn::Add(xx, yy);
  const auto bend = hn::Sqrt(hn::Abs(laplacian));
  const auto is_dome = hn::Lt(laplacian, hn::Zero(floats));
  responses[kLevel] = pixels.centre;
  responses[kSlope] = root_of_length(hn::Sub(ring[kEast], ring[kWest]), hn::Sub(ring[kSouth], ring[kNorth]));
  responses[kDome] = hn::IfThenElseZero(is_dome, bend);
  responses[kValley] = hn::IfThenZeroElse(is_dome, bend);
  responses[kRidge] = root_of_length(hn::Sub(xx, yy), hn::Mul(twist, hn::Set(floats, 0.5F)));
}

// Floats hold one row's sums only, so that large pictures lose no precision. Gives the pixels counted.
size_t sum_responses(const Shading& shading, double* sums, double* squares) {
  const Floats floats;
  size_t count = 0;
  for (int y = 1; y + 1 < shading.size().height; ++y) {
    FloatVector row_sums[kResponses], row_squares[kResponses];
    for (int i = 0; i < kResponses; ++i) row_sums[i] = row_squares[i] = hn::Zero(floats);
    for (int x = 1; x + 1 < shading.size().width; x += static_cast<int>(hn::Lanes(floats))) {
      const Neighbours pixels(shading, y, x);
      FloatVector responses[kResponses];
      respond(pixels, responses);
      count += hn::CountTrue(floats, pixels.inside);
#pragma GCC unroll 8
      for (int i = 0; i < kResponses; ++i) {
        const auto response = hn::IfThenElseZero(pixels.inside, responses[i]);
        row_sums[i] = hn::Add(row_sums[i], response);
        row_squares[i] = hn::Add(row_squares[i], hn::Mul(response, response));
      }
    }
    for (int i = 0; i < kResponses; ++i) {
      sums[i] += hn::GetLane(hn::SumOfLanes(floats, row_sums[i]));
      squares[i] += hn::GetLane(hn::SumOfLanes(floats, row_squares[i]));
    }
  }
  return count;
}

}  // namespace oreflow::appearance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oreflow::appearance {

HWY_EXPORT(sum_responses);

std::optional<ResponseMoments> measure_responses(const Shading& shading) {
  std::array<double, kResponses> sums{}, squares{};
  const double count = HWY_DYNAMIC_DISPATCH(sum_responses)(shading, sums.data(), squares.data());
  if (count == 0) return std::nullopt;

  ResponseMoments moments;
  for (int i = 0; i < kResponses; ++i) {
    const double mean = sums[i] / count;
    moments.mean[i] = mean;
    moments.deviation[i] = std::sqrt(std::max(squares[i] / count - mean * mean, 0.0));
  }
  return moments;
}

}  // namespace oreflow::appearance
#endif
