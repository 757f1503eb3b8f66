#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <oreflow/sampling.hpp>

#include "estimator_scaling.hpp"
#include "novelty_gauges.hpp"

namespace oreflow::novelty {
namespace {

constexpr std::size_t kBlock = DistanceGauge::kBlock;
constexpr std::size_t kStrip = 8;  // surprises that are summed side by side
// Added to the standardised variances: a direction in which training hardly varied must not count endlessly.
constexpr double kRidge = 0.1;
// The limit is a multiple of the 90th percentile, which one odd clip does not move.
constexpr double kMultiple = 2.25;

// Of the features in the block of `feature`, how many start with it.
std::size_t rest_of_block(std::size_t feature, std::size_t features) {
  return std::min(kBlock - feature % kBlock, features - feature);
}

void add_scaled(double* __restrict to, double weight, const double* __restrict from, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) to[i] += weight * from[i];
}

// Of standardised rows. The products are laid out as the factor is.
struct Sums {
  explicit Sums(std::size_t features)
      : values(features), products(features * DistanceGauge::row_step(features)) {}

  void add_row(std::span<const double> row) {
    ++count;
    add_scaled(values.data(), 1, row.data(), row.size());
    for (std::size_t i = 0; i < row.size(); ++i)
      add_scaled(&products[i * DistanceGauge::row_step(row.size())], row[i], &row[i],
                 rest_of_block(i, row.size()));
  }
  void add(double weight, const Sums& other) {
    count += weight * other.count;
    add_scaled(values.data(), weight, other.values.data(), values.size());
    add_scaled(products.data(), weight, other.products.data(), products.size());
  }

  double count = 0;
  std::vector<double> values;
  std::vector<double> products;
};

// `scales` has the centre and gains by which the rows were standardised.
DistanceGauge gauge_of(Sums sums, const DistanceGauge& scales) {
  const std::size_t features = sums.values.size();
  const std::size_t step = DistanceGauge::row_step(features);
  DistanceGauge gauge{scales.centre, scales.gains, std::move(sums.products)};
  for (double& value : gauge.factor) value /= sums.count;
  for (double& value : sums.values) value /= sums.count;
  for (std::size_t i = 0; i < features; ++i) {
    if (gauge.gains[i] > 0) gauge.centre[i] += sums.values[i] / gauge.gains[i];
    double* const row = &gauge.factor[i * step];
    const std::size_t length = rest_of_block(i, features);
    add_scaled(row, -sums.values[i], &sums.values[i], length);
    row[0] = 1 / std::sqrt(row[0] + kRidge);
    for (std::size_t j = 1; j < length; ++j) row[j] *= row[0];
    for (std::size_t j = 1; j < length; ++j) add_scaled(row + j * step, -row[j], row + j, length - j);
  }
  gauge.set_whitener();
  return gauge;
}

}  // namespace

DistanceGauge DistanceGauge::fit(const Dataset& data, std::span<const std::size_t> rows) {
  const std::size_t features = data.features.size();
  std::vector<std::size_t> sample = spread_sample(rows.size(), std::max<std::size_t>(500, 20'000 / features));
  for (std::size_t& position : sample) position = rows[position];
  const Moments moments = moments_of(data.values, data.features, sample);
  const DistanceGauge scales{moments.means, gains_of(moments.deviations)};
  std::vector<Sums> groups(kGroups, Sums(features));
  std::vector<double> offsets(features);
  for (const std::size_t row : sample) {
    standardise(data.row(row), scales.centre.data(), scales.gains.data(), offsets.data());
    groups[group_of(data, row)].add_row(offsets);
  }
  Sums all(features);
  for (const Sums& group : groups) all.add(1, group);

  std::vector<double> scores;
  std::vector<double> tails;
  for (std::size_t group = 0; group < kGroups; ++group) {
    if (groups[group].count == 0) continue;
    Sums others = all;
    if (groups[group].count < all.count) others.add(-1, groups[group]);
    const DistanceGauge rest = gauge_of(std::move(others), scales);
    std::vector<double> own;
    for (const std::size_t row : sample)
      if (group_of(data, row) == group) own.push_back(rest.distance(data.row(row)));
    tails.push_back(quantile(own, 0.99));
    scores.insert(scores.end(), own.begin(), own.end());
  }
  DistanceGauge whole = gauge_of(std::move(all), scales);
  // A long tail that most groups have is ordinary.
  whole.limit = std::max(kMultiple * quantile(scores, 0.9), kMargin * quantile(tails, 0.5)) *
                few_rows_factor(sample.size());
  return whole;
}

// Forward substitution, done once for each feature alone: a row then needs only sums that run side by side.
void DistanceGauge::set_whitener() {
  const std::size_t features = centre.size();
  const std::size_t step = row_step(features);
  for (std::size_t first = 0; first < features; first += kBlock) {
    const std::size_t length = rest_of_block(first, features);
    std::vector<std::array<double, kBlock>> inverse(length);
    for (std::size_t from = 0; from < length; ++from) {
      inverse[from][from] = 1;
      for (std::size_t i = from; i < length; ++i) {
        const double* const row = &factor[(first + i) * step];
        inverse[from][i] *= row[0];
        add_scaled(inverse[from].data() + i + 1, -inverse[from][i], row + 1, length - i - 1);
      }
    }
    for (std::size_t left = 0; left < length; left += kStrip)
      for (std::size_t from = 0; from < std::min(length, left + kStrip); ++from)
        whitener.insert(whitener.end(), &inverse[from][left], inverse[from].data() + left + kStrip);
  }
}

// Calls visit(feature, surprises) for each strip of features. Surprises past the last feature are 0.
template <class Visit>
void DistanceGauge::surprises(std::span<const double> values, const Visit& visit) const {
  const float* weights = whitener.data();
  std::array<double, kBlock> offsets;
  for (std::size_t first = 0; first < values.size(); first += kBlock) {
    const std::size_t length = rest_of_block(first, values.size());
    standardise(values.subspan(first, length), &centre[first], &gains[first], offsets.data());
    for (std::size_t left = 0; left < length; left += kStrip) {
      std::array<float, kStrip> sums{};
      for (std::size_t from = 0; from < std::min(length, left + kStrip); ++from, weights += kStrip) {
        const auto offset = static_cast<float>(offsets[from]);
#pragma GCC unroll 2
        for (std::size_t i = 0; i < kStrip; ++i) sums[i] += offset * weights[i];
      }
      visit(first + left, sums);
    }
  }
}

double DistanceGauge::distance(std::span<const double> values) const {
  std::array<float, kStrip> squares{};
  surprises(values, [&](std::size_t /*feature*/, const std::array<float, kStrip>& strip) {
    for (std::size_t i = 0; i < kStrip; ++i) squares[i] += strip[i] * strip[i];
  });
  return std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0));
}

Novelty::Finding DistanceGauge::finding(std::span<const double> values) const {
  Novelty::Finding worst{};
  float largest = 0;
  surprises(values, [&](std::size_t feature, const std::array<float, kStrip>& strip) {
    for (std::size_t i = 0; i < std::min(kStrip, values.size() - feature); ++i) {
      if (!(std::abs(strip[i]) > largest)) continue;
      largest = std::abs(strip[i]);
      worst = {feature + i, strip[i] > 0};
    }
  });
  return worst;
}

}  // namespace oreflow::novelty
