#include <array>
#include <cmath>
#include <oreflow/node.hpp>

#include "assay/balance.hpp"

namespace oreflow::shaking_table {
namespace {

struct Efficiency : Node {
  Param<std::string> feed{this, "feed", "feed_grade_pct", "column of the feed's grade"};
  Param<std::string> concentrate{this, "concentrate", "concentrate_grade_pct", "column of the concentrate's"};
  Param<std::string> tailings{this, "tailings", "tailings_grade_pct", "column of the tailings'"};
  Param<double> mineral_grade{
      this,
      "mineral_grade",
      assay::kWolframiteGrade,
      {1e-6, 1e6},
      "grade of the pure mineral, in the columns' unit; the default is wolframite's WO3"};

  Column yield{this, "yield_pct", "share of the feed's mass in the concentrate"};
  Column recovery{this, "recovery_pct", "share of the feed's metal in the concentrate"};
  Column efficiency{this, "efficiency_pct", "(recovery - yield) / (1 - feed grade / mineral grade)"};

  void prepare(Setup& setup) override {
    columns_ = {setup.input_column(*feed, feed), setup.input_column(*concentrate, concentrate),
                setup.input_column(*tailings, tailings)};
  }

  Record operator()(const Record& record, Context& context) const {
    const auto grade = [&](std::size_t i) { return record[columns_[i]].number().value_or(NAN); };
    const assay::Grades grades{grade(0), grade(1), grade(2)};
    if (const char* fault = fault_of(grades)) {
      context.flag(Quality::uncertain, fault);
      return {};
    }
    return {{yield, assay::yield_pct(grades)},
            {recovery, assay::recovery_pct(grades)},
            {efficiency, assay::efficiency_pct(grades, *mineral_grade)}};
  }

 private:
  const char* fault_of(const assay::Grades& grades) const {
    if (std::isnan(grades.feed + grades.concentrate + grades.tailings)) return "an assay is missing";
    if (grades.concentrate > *mineral_grade) return "the concentrate is richer than the pure mineral";
    const bool balances = grades.tailings >= 0 && grades.feed >= grades.tailings && grades.feed > 0 &&
                          grades.concentrate > grades.feed;
    return balances ? nullptr : "the feed's grade does not lie between those of tailings and concentrate";
  }

  std::array<std::size_t, 3> columns_{};
};

OREFLOW_NODE(Efficiency, "features.efficiency",
             "Yield, recovery and beneficiation efficiency, from assays of feed, concentrate and tailings");

}  // namespace
}  // namespace oreflow::shaking_table
