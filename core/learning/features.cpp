#include "learning/features.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <oreflow/huge_pages.hpp>

namespace oreflow::core {
namespace {

struct Span {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;

  // std::min and std::max keep their first argument against a NaN.
  void add(double value) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
  bool varies() const { return least < most; }
};

// Of each element of a column.
void widen(std::vector<Span>& spans, const Cell& cell) {
  const std::vector<double>* vector = cell.vector();
  if (vector == nullptr) return spans[0].add(cell.number().value_or(NAN));
  spans.resize(std::max(spans.size(), vector->size()));
  for (std::size_t i = 0; i < vector->size(); ++i) spans[i].add((*vector)[i]);
}

}  // namespace

std::vector<std::string> varying_features(const Columns& columns, const std::vector<const Record*>& records,
                                          const std::set<std::string>& withheld,
                                          std::vector<std::string>& dropped) {
  std::vector<std::size_t> offered = all_rows(columns.size());
  std::erase_if(offered, [&](std::size_t i) { return withheld.contains(columns[i].name); });
  // Most numbers have varied by the second row. A vector may yet grow.
  std::vector<std::vector<Span>> spans(columns.size(), std::vector<Span>(1));
  std::vector<std::size_t> unsettled = offered;
  for (auto record = records.begin(); record != records.end() && !unsettled.empty(); ++record) {
    for (const std::size_t i : unsettled) widen(spans[i], (**record)[i]);
    std::erase_if(unsettled, [&](std::size_t i) {
      return columns[i].kind == ColumnKind::text ||
             (columns[i].kind == ColumnKind::number && spans[i][0].varies());
    });
  }

  std::vector<std::string> features;
  for (const std::size_t i : offered) {
    const ColumnInfo& column = columns[i];
    const std::size_t before = features.size();
    for (std::size_t element = 0; element < spans[i].size(); ++element)
      if (spans[i][element].varies())
        features.push_back(column.kind == ColumnKind::vector ? fmt::format("{}[{}]", column.name, element)
                                                             : column.name);
    if (features.size() > before) continue;
    const char* fault = spans[i][0].least == HUGE_VAL ? "is empty in every row" : "is constant";
    dropped.push_back(
        fmt::format("column '{}' {}", column.name, column.kind == ColumnKind::text ? "holds text" : fault));
  }
  if (features.empty())
    throw std::runtime_error(fmt::format("no feature is left to learn from: {}", fmt::join(dropped, "; ")));
  return features;
}

void fill_values(const Columns& columns, const std::vector<const Record*>& records, Dataset& data) {
  const std::size_t width = data.features.size();
  const FeatureReader reader(data.features, columns);
  data.rows = records.size();
  reserve_long(data.values, data.rows * width);
  data.values.resize(data.rows * width);
  for (std::size_t row = 0; row < data.rows; ++row) {
    // A record and its cells lie apart, and waiting for each would be most of the time.
    constexpr std::size_t kAhead = 8;
    if (row + 2 * kAhead < data.rows) {
      __builtin_prefetch(records[row + 2 * kAhead]);
      __builtin_prefetch(&(*records[row + kAhead])[0]);
      __builtin_prefetch(&(*records[row + kAhead])[columns.size() - 1]);
    }
    reader.read(*records[row], std::span(data.values).subspan(row * width, width));
  }
}

std::vector<std::string> row_counters(const Track& track) {
  std::vector<std::string> names;
  if (track.readings.size() < 2) return names;
  for (std::size_t column = 0; column < track.columns.size(); ++column) {
    const auto value = [&](const Reading& reading) {
      return reading.record ? (*reading.record)[column].number().value_or(NAN) : NAN;
    };
    const auto breaks = [](double before, double after) { return after != before + 1; };
    if (std::ranges::adjacent_find(track.readings, breaks, value) == track.readings.end())
      names.push_back(track.columns[column].name);
  }
  return names;
}

}  // namespace oreflow::core
