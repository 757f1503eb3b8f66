#pragma once

#include <oreflow/estimator.hpp>

#include "matrix.hpp"

namespace oreflow::learners {

// Of the labelled rows.
struct ClassMoments {
  explicit ClassMoments(const TrainingSet& set);

  std::vector<double> counts;
  std::vector<double> priors;  // with the rows' weights
  Matrix means;                // a row a class
};

// The sum of weighted outer products of rows about a centre, taken a batch at a time.
class Scatter {
 public:
  explicit Scatter(std::size_t features) : batch_(kBatch, features), sum_(features, features) {}

  void add(std::span<const double> row, std::span<const double> centre, double weight);
  // Only the lower triangle counts.
  Matrix take();

 private:
  static constexpr std::size_t kBatch = 128;
  void flush();

  Matrix batch_;
  std::size_t waiting_ = 0;
  Matrix sum_;
};

}  // namespace oreflow::learners
