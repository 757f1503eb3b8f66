// Two measures of how unusual a row is, each with the limit that held-out rows suggest.
#pragma once

#include <oreflow/novelty.hpp>

namespace oreflow::novelty {

inline constexpr std::size_t kGroups = 5;
// Limits are widened for drift that training never saw.
inline constexpr double kMargin = 1.25;

// How far the farthest feature lies outside its training range, in widths of that range.
struct RangeGauge {
  static RangeGauge fit(const Dataset& data, std::span<const std::size_t> rows);
  void set_gains();
  double excess(std::span<const double> values) const;
  Novelty::Finding finding(std::span<const double> values) const;

  std::vector<double> lows;
  std::vector<double> highs;
  double limit = 0;
  std::vector<double> gains;  // 1 / width
};

// The Mahalanobis distance from the training rows, with empty values at the centre. To stay linear in the
// features, it knows correlations only within blocks of neighbouring ones.
struct DistanceGauge {
  static constexpr std::size_t kBlock = 64;
  static std::size_t row_step(std::size_t features) { return std::min(features, kBlock); }

  static DistanceGauge fit(const Dataset& data, std::span<const std::size_t> rows);
  void set_whitener();
  double distance(std::span<const double> values) const;
  // The feature that those before it in its block predict worst.
  Novelty::Finding finding(std::span<const double> values) const;

  std::vector<double> centre;
  std::vector<double> gains;  // 1 / deviation
  // A row a feature, from the diagonal to the block's end: the Cholesky factor, its diagonal inverted.
  std::vector<double> factor;
  double limit = 0;
  // The factor's inverse, in the order in which `surprises` reads it.
  std::vector<float> whitener;

 private:
  template <class Visit>
  void surprises(std::span<const double> values, const Visit& visit) const;
};

inline std::size_t group_of(const Dataset& data, std::size_t row) {
  return data.parts.empty() ? 0 : data.parts[row] % kGroups;
}

// Of at least one score.
double quantile(std::vector<double>& scores, double share);
// Few rows say little about their tails, so a limit is widened by this.
inline double few_rows_factor(std::size_t rows) { return 1 + 20 / static_cast<double>(rows); }

}  // namespace oreflow::novelty
