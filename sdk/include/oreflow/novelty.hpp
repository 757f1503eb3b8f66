#pragma once

#include <oreflow/trainable.hpp>

namespace oreflow {

// Tells inputs that are unlike the training data: one feature far outside its training range, or all of
// them together far from the training rows. How far is ordinary is learned by holding out each part in turn.
class Novelty {
 public:
  struct Finding {
    std::size_t feature;  // the most unusual one
    bool high;
  };

  Novelty() = default;
  Novelty(const Dataset& data, std::span<const std::size_t> rows);
  Novelty(const FittedState& state, std::size_t features);
  void save(FittedState& state) const;

  // One value a feature, as measured. Where some are empty (NaN), only the others' ranges are checked.
  std::optional<Finding> check(std::span<const double> values) const;

 private:
  struct Gauges;
  std::shared_ptr<const Gauges> gauges_;
};

}  // namespace oreflow
