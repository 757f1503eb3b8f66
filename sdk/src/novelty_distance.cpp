#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "estimator_scaling.hpp"
#include "novelty_gauges.hpp"

namespace oreflow::novelty {
namespace {

constexpr std::size_t kBlock = DistanceGauge::kBlock;
// Added to the standardised variances: a direction in which training hardly varied must not count endlessly.
constexpr double kRidge = 0.1;
// The limit is a multiple of the 90th percentile, which one odd clip does not move.
constexpr double kMultiple = 2.25;

// Of the features in the block of `feature`, how many start with it.
std::size_t rest_of_block(std::size_t feature, std::size_t features) {
  return std::min(kBlock - feature % kBlock, features - feature);
}

// to += weight * from. In fours, which the compiler turns into vector code.
void add_scaled(double* __restrict to, double weight, const double* __restrict from, std::size_t count) {
  std::size_t i = 0;
  for (; i + 4 <= count; i += 4)
    for (std::size_t j = 0; j < 4; ++j) to[i + j] += weight * from[i + j];
  for (; i < count; ++i) to[i] += weight * from[i];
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
  return gauge;
}

// Steps of the golden ratio spread evenly, and do not beat with classes that take turns.
std::vector<std::size_t> sample_of(std::span<const std::size_t> rows, std::size_t features) {
  const std::size_t count = std::max<std::size_t>(500, 20'000 / features);
  if (rows.size() <= count) return {rows.begin(), rows.end()};
  std::vector<std::size_t> sample;
  for (double place = 0; sample.size() < count; place = std::fmod(place + std::numbers::phi, 1))
    sample.push_back(rows[static_cast<std::size_t>(place * static_cast<double>(rows.size()))]);
  return sample;
}

}  // namespace

DistanceGauge DistanceGauge::fit(const Dataset& data, std::span<const std::size_t> rows) {
  const std::size_t features = data.features.size();
  const std::vector<std::size_t> sample = sample_of(rows, features);
  const Moments moments = moments_of(data.values, data.features, sample);
  const DistanceGauge scales{moments.means, gains_of(moments.deviations)};
  std::vector<Sums> groups(kGroups, Sums(features));
  std::vector<double> offsets(features);
  for (const std::size_t row : sample) {
    for (std::size_t i = 0; i < features; ++i)
      offsets[i] = standardised(data.row(row)[i], scales.centre[i], scales.gains[i]);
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
      if (group_of(data, row) == group) own.push_back(rest.read(data.row(row)).size);
    tails.push_back(quantile(own, 0.99));
    scores.insert(scores.end(), own.begin(), own.end());
  }
  DistanceGauge whole = gauge_of(std::move(all), scales);
  // A long tail that most groups have is ordinary.
  whole.limit = std::max(kMultiple * quantile(scores, 0.9), kMargin * quantile(tails, 0.5)) *
                few_rows_factor(sample.size());
  return whole;
}

// The most unusual feature is the one that those before it in its block predict worst.
Reading DistanceGauge::read(std::span<const double> values) const {
  const std::size_t step = row_step(values.size());
  Reading reading;
  double largest = 0;
  std::array<double, kBlock> offsets;
  for (std::size_t first = 0; first < values.size(); first += kBlock) {
    const std::size_t length = rest_of_block(first, values.size());
    for (std::size_t i = 0; i < length; ++i)
      offsets[i] = standardised(values[first + i], centre[first + i], gains[first + i]);
    for (std::size_t i = 0; i < length; ++i) {
      const double* const row = &factor[(first + i) * step];
      const double surprise = offsets[i] * row[0];
      add_scaled(offsets.data() + i + 1, -surprise, row + 1, length - i - 1);
      reading.size += surprise * surprise;
      if (std::abs(surprise) > largest) {
        largest = std::abs(surprise);
        reading.finding = {first + i, surprise > 0};
      }
    }
  }
  reading.size = std::sqrt(reading.size);
  return reading;
}

}  // namespace oreflow::novelty
