#include "learning/features.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace oreflow::core {
namespace {

struct Span {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;

  void add(double value) {
    least = std::fmin(least, value);
    most = std::fmax(most, value);
  }
};

// Of each element of a column.
void widen(std::vector<Span>& spans, const Cell& cell) {
  const std::vector<double>* vector = cell.vector();
  if (vector == nullptr) return spans[0].add(cell.number().value_or(NAN));
  spans.resize(std::max(spans.size(), vector->size()));
  for (std::size_t i = 0; i < vector->size(); ++i) spans[i].add((*vector)[i]);
}

}  // namespace

void fill_features(const Columns& columns, const std::vector<const Record*>& records,
                   const std::set<std::string>& withheld, Dataset& data, std::vector<std::string>& dropped) {
  std::vector<std::vector<Span>> spans(columns.size(), std::vector<Span>(1));
  for (const Record* record : records)
    for (std::size_t i = 0; i < columns.size(); ++i) widen(spans[i], (*record)[i]);

  for (std::size_t i = 0; i < columns.size(); ++i) {
    const ColumnInfo& column = columns[i];
    if (withheld.contains(column.name)) continue;
    const std::size_t before = data.features.size();
    for (std::size_t element = 0; element < spans[i].size(); ++element)
      if (spans[i][element].least < spans[i][element].most)
        data.features.push_back(
            column.kind == ColumnKind::vector ? fmt::format("{}[{}]", column.name, element) : column.name);
    if (data.features.size() > before) continue;
    const char* fault = spans[i][0].least == HUGE_VAL ? "is empty in every row" : "is constant";
    dropped.push_back(
        fmt::format("column '{}' {}", column.name, column.kind == ColumnKind::text ? "holds text" : fault));
  }
  if (data.features.empty())
    throw std::runtime_error(fmt::format("no feature is left to learn from: {}", fmt::join(dropped, "; ")));

  const std::size_t width = data.features.size();
  const FeatureReader reader(data.features, columns);
  data.rows = records.size();
  data.values.resize(data.rows * width);
  for (std::size_t row = 0; row < data.rows; ++row)
    reader.read(*records[row], std::span(data.values).subspan(row * width, width));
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
