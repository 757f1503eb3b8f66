#pragma once

#include <oreflow/trainable.hpp>

namespace oreflow {

// Tells inputs that are unlike the training data: one feature far outside its training range, or many
// a little outside. How far is ordinary is learned by holding out each part of the rows in turn.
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

  // One value a feature, as measured. Empty ones (NaN) are passed over.
  std::optional<Finding> check(std::span<const double> values) const;

 private:
  struct Excess {
    double largest = 0;  // in widths of the range
    double total = 0;
    std::size_t feature = 0;
  };

  void set_gains();
  Excess excess(std::span<const double> values) const;

  std::vector<double> lows_;
  std::vector<double> highs_;
  std::vector<double> gains_;  // 1 / width
  Excess limit_;
};

}  // namespace oreflow
