#include "kernels.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learners/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oreflow::learners::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// A block of `a` stays in the second cache, and a strip of `b` in the first.
constexpr std::size_t kBlockRows = 128;
constexpr std::size_t kBlockDepth = 256;
constexpr std::size_t kTileRows = 4;

// kRows rows and kVectors vectors of the sum, kept in registers.
template <std::size_t kRows, std::size_t kVectors, class D, class T>
HWY_INLINE void add_tile(D d, const View<const T>& a, std::size_t top, const T* b, std::size_t b_step, T* sum,
                         std::size_t sum_step) {
  constexpr std::size_t kLanes = hn::MaxLanes(D());
  hn::Vec<D> tile[kRows * kVectors];
  HWY_UNROLL(8)
  for (std::size_t i = 0; i < kRows * kVectors; ++i)
    tile[i] = hn::LoadU(d, sum + i / kVectors * sum_step + i % kVectors * kLanes);
  const T* column = &a(top, 0);
  for (std::size_t k = 0; k < a.columns; ++k, column += a.column_step, b += b_step) {
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < kRows * kVectors; ++i)
      tile[i] += hn::Set(d, column[i / kVectors * a.row_step]) * hn::LoadU(d, b + i % kVectors * kLanes);
  }
  HWY_UNROLL(8)
  for (std::size_t i = 0; i < kRows * kVectors; ++i)
    hn::StoreU(tile[i], d, sum + i / kVectors * sum_step + i % kVectors * kLanes);
}

// Adds strips of kVectors vectors from the column `left` on, while they fit.
template <std::size_t kRows, std::size_t kVectors, class D, class T>
HWY_INLINE void add_strips(D d, const View<const T> a, const View<const T> b, const View<T> sum,
                           std::size_t& left) {
  constexpr std::size_t kWidth = kVectors * hn::MaxLanes(D());
  HWY_ALIGN std::array<T, kBlockDepth * kWidth> packed;
  for (; left + kWidth <= b.columns; left += kWidth) {
    View<const T> strip = b.block(0, left, b.rows, kWidth);
    if (b.column_step != 1 || (a.rows > kTileRows && b.row_step > kBlockDepth / 2)) {
      for (std::size_t k = 0; k < b.rows; ++k) {
        HWY_UNROLL(8)
        for (std::size_t j = 0; j < kWidth; ++j) packed[k * kWidth + j] = strip(k, j);
      }
      strip = {packed.data(), b.rows, kWidth};
    }
    std::size_t top = 0;
    for (; top + kRows <= a.rows; top += kRows)
      add_tile<kRows, kVectors>(d, a, top, strip.data, strip.row_step, &sum(top, left), sum.row_step);
    for (; kRows > 1 && top < a.rows; ++top)
      add_tile<1, kVectors>(d, a, top, strip.data, strip.row_step, &sum(top, left), sum.row_step);
  }
}

template <class T>
HWY_INLINE void add_blocks(View<const T> a, View<const T> b, View<T> sum) {
  // A single row reads `b` once, and does so best along a few of its rows at a time.
  const std::size_t most_depth = a.rows == 1 ? 16 : kBlockDepth;
  for (std::size_t first = 0; first < a.columns; first += most_depth) {
    const std::size_t depth = std::min(most_depth, a.columns - first);
    const View<const T> b_block = b.block(first, 0, depth, b.columns);
    for (std::size_t top = 0; top < a.rows; top += kBlockRows) {
      const std::size_t height = std::min(kBlockRows, a.rows - top);
      const View<const T> a_block = a.block(top, first, height, depth);
      const View<T> sum_block = sum.block(top, 0, height, sum.columns);
      std::size_t left = 0;
      if (height == 1) add_strips<1, 8>(hn::ScalableTag<T>(), a_block, b_block, sum_block, left);
      add_strips<kTileRows, 2>(hn::ScalableTag<T>(), a_block, b_block, sum_block, left);
      add_strips<kTileRows, 1>(hn::CappedTag<T, 4>(), a_block, b_block, sum_block, left);
      add_strips<kTileRows, 1>(hn::CappedTag<T, 1>(), a_block, b_block, sum_block, left);
    }
  }
}

void add_doubles(View<const double> a, View<const double> b, View<double> sum) { add_blocks(a, b, sum); }
void add_floats(View<const float> a, View<const float> b, View<float> sum) { add_blocks(a, b, sum); }

// Calls visit(tag, position) for whole vectors, then for single lanes.
template <class T, class Visit>
HWY_INLINE void each_vector(std::size_t size, const Visit& visit) {
  const hn::ScalableTag<T> d;
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= size; i += hn::Lanes(d)) visit(d, i);
  for (; i < size; ++i) visit(hn::CappedTag<T, 1>(), i);
}

// Highway's own Exp fuses where the processor can. This is 2^n times a Taylor series of the remainder.
template <class D>
HWY_INLINE hn::Vec<D> exp_of(D d, hn::Vec<D> x) {
  using T = hn::TFromD<D>;
  constexpr bool kDouble = sizeof(T) == sizeof(double);
  constexpr int kMantissa = std::numeric_limits<T>::digits - 1;
  constexpr int kTerms = kDouble ? 11 : 7;
  constexpr T kReach = kDouble ? 230 : 30;
  constexpr auto kFactors = [] {
    std::array<T, kTerms> factors{1};
    for (int i = 1; i < kTerms; ++i) factors[i] = factors[i - 1] / i;
    return factors;
  }();
  x = hn::Min(hn::Max(x, hn::Set(d, -kReach)), hn::Set(d, kReach));
  // Adding this rounds to a whole number, and leaves the biased exponent in the lowest bits.
  const auto rounder = hn::Set(d, T(3ULL << (kMantissa - 1)) + (std::numeric_limits<T>::max_exponent - 1));
  const auto shifted = x * hn::Set(d, std::numbers::log2e_v<T>) + rounder;
  const auto rest = x - (shifted - rounder) * hn::Set(d, std::numbers::ln2_v<T>);
  auto series = hn::Set(d, kFactors[kTerms - 1]);
  HWY_UNROLL(12)
  for (int i = kTerms - 2; i >= 0; --i) series = series * rest + hn::Set(d, kFactors[i]);
  return series * hn::BitCast(d, hn::ShiftLeft<kMantissa>(hn::BitCast(hn::RebindToUnsigned<D>(), shifted)));
}

void exponentiate_all(std::span<double> values) {
  each_vector<double>(values.size(), [&](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(exp_of(d, hn::LoadU(d, &values[i])), d, &values[i]);
  });
}

void gaussian_all(float gamma, std::span<float> distances) {
  each_vector<float>(distances.size(), [&](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(exp_of(d, hn::Set(d, -gamma) * hn::LoadU(d, &distances[i])), d, &distances[i]);
  });
}

void measure_all(std::span<const float> blocks, std::span<const float> from, std::span<float> distances) {
  using Tag = hn::CappedTag<float, kBlockPoints>;
  const Tag d;
  constexpr std::size_t kLanes = hn::MaxLanes(Tag());
  constexpr std::size_t kVectors = kBlockPoints / kLanes;
  const float* next = blocks.data();
  for (std::size_t first = 0; first < distances.size(); first += kBlockPoints) {
    hn::Vec<Tag> sums[kVectors];
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < kVectors; ++i) sums[i] = hn::Zero(d);
    for (const float coordinate : from) {
      HWY_UNROLL(8)
      for (std::size_t i = 0; i < kVectors; ++i) {
        const auto offset = hn::Set(d, coordinate) - hn::LoadU(d, next + i * kLanes);
        sums[i] += offset * offset;
      }
      next += kBlockPoints;
    }
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < kVectors; ++i) hn::StoreU(sums[i], d, &distances[first + i * kLanes]);
  }
}

void activate_all(Activation activation, std::span<float> values) {
  each_vector<float>(values.size(), [&](auto d, std::size_t i) HWY_ATTR {
    const auto one = hn::Set(d, 1);
    auto x = hn::LoadU(d, &values[i]);
    if (activation == Activation::relu)
      x = hn::Max(x, hn::Zero(d));
    else if (activation == Activation::tanh)
      x = one - (one + one) / (exp_of(d, x + x) + one);
    else
      x = one / (exp_of(d, hn::Neg(x)) + one);
    hn::StoreU(x, d, &values[i]);
  });
}

void apply_slopes(Activation activation, std::span<const float> outputs, std::span<float> errors) {
  each_vector<float>(errors.size(), [&](auto d, std::size_t i) HWY_ATTR {
    const auto one = hn::Set(d, 1);
    const auto y = hn::LoadU(d, &outputs[i]);
    const auto slope = activation == Activation::relu   ? hn::IfThenElseZero(y > hn::Zero(d), one)
                       : activation == Activation::tanh ? one - y * y
                                                        : y * (one - y);
    hn::StoreU(hn::LoadU(d, &errors[i]) * slope, d, &errors[i]);
  });
}

void step_all(Adam& adam, float rate, std::span<float> weights) {
  float* const gradients = adam.gradient.data();
  float* const firsts = adam.first_moment.data();
  float* const seconds = adam.second_moment.data();
  each_vector<float>(weights.size(), [&](auto d, std::size_t i) HWY_ATTR {
    // The moments of an idle weight would decay into subnormal numbers, which are slow.
    const auto flush = [&](auto x, float least)
                           HWY_ATTR { return hn::IfThenZeroElse(hn::Abs(x) < hn::Set(d, least), x); };
    const auto blend = [&](const float* old, auto fresh, float decay) HWY_ATTR {
      return flush(hn::LoadU(d, old) * hn::Set(d, decay) + fresh * hn::Set(d, 1 - decay), 1e-30F);
    };
    const auto gradient = flush(hn::LoadU(d, gradients + i), 1e-15F);
    const auto first = blend(firsts + i, gradient, Adam::kFirstDecay);
    const auto second = blend(seconds + i, gradient * gradient, Adam::kSecondDecay);
    const auto step = hn::Set(d, rate) * first / (hn::Sqrt(second) + hn::Set(d, 1e-8F));
    hn::StoreU(hn::LoadU(d, &weights[i]) - step, d, &weights[i]);
    hn::StoreU(first, d, firsts + i);
    hn::StoreU(second, d, seconds + i);
    hn::StoreU(hn::Zero(d), d, gradients + i);
  });
}

}  // namespace oreflow::learners::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oreflow::learners {

HWY_EXPORT(add_doubles);
HWY_EXPORT(add_floats);
HWY_EXPORT(exponentiate_all);
HWY_EXPORT(gaussian_all);
HWY_EXPORT(measure_all);
HWY_EXPORT(activate_all);
HWY_EXPORT(apply_slopes);
HWY_EXPORT(step_all);

void add_product(View<const double> a, View<const double> b, View<double> sum) {
  HWY_DYNAMIC_DISPATCH(add_doubles)(a, b, sum);
}
void add_product(View<const float> a, View<const float> b, View<float> sum) {
  HWY_DYNAMIC_DISPATCH(add_floats)(a, b, sum);
}
void exponentiate(std::span<double> values) { HWY_DYNAMIC_DISPATCH(exponentiate_all)(values); }
void to_gaussian(float gamma, std::span<float> distances) {
  HWY_DYNAMIC_DISPATCH(gaussian_all)(gamma, distances);
}
void measure_blocks(std::span<const float> blocks, std::span<const float> from, std::span<float> distances) {
  HWY_DYNAMIC_DISPATCH(measure_all)(blocks, from, distances);
}
void activate(Activation activation, std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(activate_all)(activation, values);
}
void apply_slope(Activation activation, std::span<const float> outputs, std::span<float> errors) {
  HWY_DYNAMIC_DISPATCH(apply_slopes)(activation, outputs, errors);
}
void adam_step(Adam& adam, float rate, std::span<float> weights) {
  HWY_DYNAMIC_DISPATCH(step_all)(adam, rate, weights);
}

}  // namespace oreflow::learners
#endif
