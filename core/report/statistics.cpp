#include "report/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace oreflow::core::report {
namespace {

// Welford's running mean and sum of squared deviations.
struct Spread {
  double count = 0;
  double mean = 0;
  double squares = 0;

  void add(double value) {
    const double step = value - mean;
    mean += step / ++count;
    squares += step * (value - mean);
  }
};

}  // namespace

double correlation(std::span<const double> first, std::span<const double> second) {
  Spread x;
  Spread y;
  double products = 0;
  for (std::size_t row = 0; row < first.size(); ++row) {
    if (!std::isfinite(first[row]) || !std::isfinite(second[row])) continue;
    const double step = first[row] - x.mean;
    x.add(first[row]);
    y.add(second[row]);
    products += step * (second[row] - y.mean);
  }
  return x.squares > 0 && y.squares > 0 ? products / std::sqrt(x.squares) / std::sqrt(y.squares) : NAN;
}

double f_score(std::span<const double> values, std::span<const double> classes) {
  Spread all;
  std::map<double, Spread> by_class;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (!std::isfinite(values[row]) || !std::isfinite(classes[row])) continue;
    all.add(values[row]);
    by_class[classes[row]].add(values[row]);
  }
  double within = 0;
  for (const auto& entry : by_class) within += entry.second.squares;
  const double groups = by_class.size();
  if (groups < 2 || all.count <= groups || all.squares <= 0) return NAN;
  return std::max(all.squares - within, 0.0) / (groups - 1) / (within / (all.count - groups));
}

}  // namespace oreflow::core::report
