#pragma once

#include <oreflow/estimator.hpp>

namespace oreflow::learners {

// What a row adds to a weighted mean of outputs: its weight to its class, or its target to the only output.
// Shares of classes and means of numbers are then one computation, as are Gini impurity and squared error.
struct Answer {
  Answer(const TrainingSet& set, std::size_t row)
      : output(set.task == Task::regression ? 0 : set.labels[row]),
        weight(set.weights[row]),
        amount(set.task == Task::regression ? weight * set.targets[row] : weight) {}

  std::size_t output;
  double weight;
  double amount;
};

}  // namespace oreflow::learners
