#include "expectations/expectation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <oreflow/errors.hpp>

namespace oreflow::core {
namespace {

const std::vector<std::string> kStatistics{"median", "mean", "min", "max", "last", "measured_share"};

std::optional<double> statistic_of(const std::string& statistic, const std::vector<Cell>& cells) {
  std::vector<double> numbers;
  for (const Cell& cell : cells)
    if (cell.number()) numbers.push_back(*cell.number());
  const auto count = static_cast<double>(numbers.size());
  if (statistic == "measured_share" && !cells.empty()) return count / static_cast<double>(cells.size());
  if (numbers.empty()) return std::nullopt;
  if (statistic == "last") return numbers.back();
  if (statistic == "mean") return std::accumulate(numbers.begin(), numbers.end(), 0.0) / count;
  std::ranges::sort(numbers);
  if (statistic == "median") return (numbers[(numbers.size() - 1) / 2] + numbers[numbers.size() / 2]) / 2;
  return statistic == "min" ? numbers.front() : numbers.back();
}

}  // namespace

Expectation Expectation::of_number(const Setting& name, const Setting& wanted) {
  Expectation expectation{.where = wanted.where, .subject = name.text, .least = -HUGE_VAL, .most = HUGE_VAL};
  const bool exact = wanted.kind == Setting::Kind::scalar;
  const bool range = wanted.kind == Setting::Kind::list && wanted.items.size() == 2;
  if (!exact && !range) throw SettingError(wanted.where, "expected a number, or [least, most]");
  for (const int end : {0, 1})
    if (const Setting& bound = exact ? wanted : wanted.items[end]; bound.kind != Setting::Kind::null)
      read(bound, end == 0 ? expectation.least : expectation.most);
  if (expectation.least > expectation.most || (std::isinf(expectation.least) && std::isinf(expectation.most)))
    throw SettingError(wanted.where, "expected [least, most], of which one may be null");
  return expectation;
}

std::vector<Expectation> Expectation::of_column(const Setting& column, const Setting& wanted,
                                                ColumnKind kind) {
  if (kind == ColumnKind::vector)
    throw SettingError(column.where,
                       "'" + column.text + "' holds vectors: only numbers and text can be expected");
  const bool of_text = kind == ColumnKind::text;
  Setting all = wanted;
  if (wanted.kind != Setting::Kind::map) {
    all = {};
    std::string value;
    if (of_text) read(wanted, value);
    all.set(Setting::scalar(of_text ? value : "median"),
            of_text ? Setting::scalar("1", wanted.where) : wanted);
  }
  if (all.keys.empty()) throw SettingError(wanted.where, "nothing is expected of '" + column.text + "'");
  std::vector<Expectation> expectations;
  for (std::size_t i = 0; i < all.keys.size(); ++i) {
    const std::string& statistic = all.keys[i].text;
    if (!of_text && std::ranges::count(kStatistics, statistic) == 0)
      throw SettingError(all.keys[i].where, fmt::format("unknown statistic '{}'{}", statistic,
                                                        suggestion(statistic, kStatistics)));
    Expectation& added = expectations.emplace_back(of_number(column, all.items[i]));
    // {min: 40, max: 60} reads as limits for every value, which nobody expects to be met exactly.
    if (!of_text && all.items[i].kind == Setting::Kind::scalar) {
      if (statistic == "min") added.most = HUGE_VAL;
      if (statistic == "max") added.least = -HUGE_VAL;
    }
    added.subject = fmt::format(fmt::runtime(of_text ? "the share of {1} that is '{0}'" : "the {0} of {1}"),
                                statistic, column.text);
    added.statistic = statistic;
    added.of_text = of_text;
  }
  return expectations;
}

std::optional<std::string> Expectation::judge(const std::vector<Cell>& cells) const {
  if (!of_text || cells.empty()) return judge(statistic_of(statistic, cells));
  return judge(static_cast<double>(std::ranges::count(cells, Cell(statistic))) /
               static_cast<double>(cells.size()));
}

std::optional<std::string> Expectation::judge(std::optional<double> figure) const {
  if (!figure) return subject + " could not be measured";
  if (*figure < least) return fmt::format("{} is {:.6g}, below {}", subject, *figure, least);
  if (*figure > most) return fmt::format("{} is {:.6g}, above {}", subject, *figure, most);
  return std::nullopt;
}

}  // namespace oreflow::core
