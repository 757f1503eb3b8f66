#pragma once

#include <optional>
#include <oreflow/record.hpp>
#include <oreflow/setting.hpp>

namespace oreflow::core {

// What a test file says that one figure should be.
struct Expectation {
  // Under `expect:`, for a column of that kind. Throws SettingError.
  static std::vector<Expectation> of_column(const Setting& column, const Setting& wanted, ColumnKind kind);
  // A number, or [least, most] where either may be null.
  static Expectation of_number(const Setting& name, const Setting& wanted);

  // Each gives what is wrong, if anything. The cells are one for each sample that was not skipped.
  std::optional<std::string> judge(const std::vector<Cell>& cells) const;
  std::optional<std::string> judge(std::optional<double> figure) const;

  Location where;
  std::string subject;
  std::string statistic;  // of numbers; for text, the value whose share is meant
  bool of_text = false;
  double least = 0;
  double most = 0;
};

}  // namespace oreflow::core
