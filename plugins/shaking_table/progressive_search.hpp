#pragma once

#include <cstdint>
#include <vector>

namespace oreflow::shaking_table {

// A compass search for a high value: step one setting, keep the move if the value rose, and else go back
// and try another. It knows nothing of time; its caller applies each wish and measures the result.
class ProgressiveSearch {
 public:
  using Point = std::vector<double>;
  enum class Phase : std::uint8_t { starting, trying, reached, stalled };

  struct Options {
    Point steps;
    double goal = 0;
    double least_gain = 0;  // a smaller rise is taken for noise
    double resume = 0;      // this far below the goal, or from where it stalled, it searches again
  };

  explicit ProgressiveSearch(Options options);

  // The settled value at `at`, which is as near to the wish as the plant went.
  void observe(const Point& at, double value);
  // Forgets what was measured.
  void restart();

  // Empty where it wants no move.
  const Point& wish() const { return wish_; }
  Phase phase() const { return phase_; }

 private:
  void adopt(const Point& at, double value);
  void try_next();
  std::vector<bool>::reference tried(std::size_t axis, int sign) {
    return tried_[2 * axis + (sign > 0 ? 1 : 0)];
  }

  Options options_;
  Phase phase_ = Phase::starting;
  Point wish_;
  Point best_;
  double best_value_ = 0;
  double scale_ = 1;  // of the steps
  std::size_t axis_ = 0;
  std::vector<int> signs_;   // by axis, of the latest try
  std::vector<bool> tried_;  // the directions from the best point
};

}  // namespace oreflow::shaking_table
