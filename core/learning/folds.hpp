#pragma once

#include "learning/labels.hpp"

namespace oreflow::core {

enum class Split : std::uint8_t { automatic, clip, time, blocks };

// A division of rows that keeps near copies together.
struct Folds {
  static constexpr int kNever = -1;  // unlabelled clips are always trained on

  int count = 0;
  Split split = Split::automatic;
  std::vector<int> of_sample;  // by position in the samples
  std::size_t gap = 0;         // samples beside a test block that training leaves out
  std::string ratio;           // "5:3" for a hold-out, whose only fold is the test rows

  std::string method(Task task) const;
  Rows test(const Rows& rows, int fold, const Labels& labels) const;
  // Leaves out the gap, and the rows whose windows overlap those of the fold.
  Rows training(const Rows& rows, int fold, const Measured& measured) const;
};

// At most `wanted` folds. Throws where the split is by clip and a class has only one.
Folds make_folds(const std::vector<Sample>& samples, const Labels& labels, const Rows& rows, int wanted,
                 Split split);
// Of all rows. Its test rows are the last, or every few clips.
Folds make_hold_out(const std::vector<Sample>& samples, const Labels& labels, int training, int test,
                    Split split);
// For use inside a fold: as make_folds, but in blocks where clips have become too few.
Folds make_inner_folds(const std::vector<Sample>& samples, const Labels& labels, const Rows& rows,
                       Split split, int wanted = 5);

}  // namespace oreflow::core
