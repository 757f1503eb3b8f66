// The two-product balance of a separator. Grades and results are in per cent.
#pragma once

namespace oreflow::assay {

inline constexpr double kWolframiteGrade = 76.5;  // WO3 in the pure mineral

struct Grades {
  double feed;
  double concentrate;
  double tailings;
};

// The share of the feed's mass that goes to the concentrate.
constexpr double yield_pct(const Grades& grades) {
  return 100 * (grades.feed - grades.tailings) / (grades.concentrate - grades.tailings);
}

constexpr double recovery_pct(const Grades& grades) {
  return yield_pct(grades) * grades.concentrate / grades.feed;
}

// Hancock's efficiency: 0 where nothing is separated, 100 where the concentrate is all of the pure mineral.
constexpr double efficiency_pct(const Grades& grades, double mineral_grade) {
  return (recovery_pct(grades) - yield_pct(grades)) / (1 - grades.feed / mineral_grade);
}

}  // namespace oreflow::assay
