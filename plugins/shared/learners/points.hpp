#pragma once

#include <cstdint>

#include "matrix.hpp"

namespace oreflow::learners {

// Points to which distances are measured many at a time, as |a|^2 + |b|^2 - 2 a.b.
class Points {
 public:
  explicit Points(View<const double> rows);

  std::size_t size() const { return squares_.size(); }
  // A row for each of `from`, whose columns are adjacent, and a column for each of the first `count` points.
  Matrix squared_distances(View<const double> from, std::size_t count = SIZE_MAX) const;
  // The Gaussian kernel exp(-gamma distance^2), likewise.
  Matrix kernel(View<const double> from, double gamma, std::size_t count = SIZE_MAX) const;

 private:
  Matrix coordinates_;  // a column a point, times -2
  std::vector<double> squares_;
};

}  // namespace oreflow::learners
