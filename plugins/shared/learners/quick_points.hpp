#pragma once

#include "matrix.hpp"

namespace oreflow::learners {

// Points in single precision, laid out to be measured from one row at a time. Reading them is most of the
// work, so this takes half the time of Points or less.
class QuickPoints {
 public:
  explicit QuickPoints(View<const double> rows);

  std::size_t size() const { return size_; }
  std::vector<float> squared_distances(std::span<const double> from) const;

 private:
  std::size_t size_;
  std::vector<float> blocks_;
};

}  // namespace oreflow::learners
