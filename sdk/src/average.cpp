#include <algorithm>
#include <cmath>
#include <numbers>
#include <oreflow/average.hpp>

namespace oreflow {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

Average::Average(const Columns& columns) {
  for (const ColumnInfo& column : columns) sums_.push_back({.is_angle = column.name.ends_with("_deg")});
}

void Average::Sum::add(const Cell& cell) {
  if (cell.empty()) return;
  ++count;
  if (const auto number = cell.number()) {
    value += is_angle ? std::cos(*number * kRadiansPerDegree) : *number;
    sines += is_angle ? std::sin(*number * kRadiansPerDegree) : 0;
  } else if (const std::vector<double>* vector = cell.vector()) {
    elements.resize(std::max(elements.size(), vector->size()));
    for (std::size_t i = 0; i < vector->size(); ++i) elements[i] += (*vector)[i];
  } else {
    ++texts[*cell.text()];
  }
}

Cell Average::Sum::mean() const {
  if (count == 0) return {};
  if (!texts.empty())
    return std::ranges::max_element(texts, {}, [](const auto& text) { return text.second; })->first;
  if (!elements.empty()) {
    std::vector<double> means = elements;
    for (double& element : means) element /= static_cast<double>(count);
    return means;
  }
  if (!is_angle) return value / static_cast<double>(count);
  const bool cancel_out = std::hypot(sines, value) < 1e-9;
  return cancel_out ? Cell() : Cell(std::atan2(sines, value) / kRadiansPerDegree);
}

void Average::add(const Record& record, const Verdict& verdict) {
  ++seen_;
  if (verdict.quality == Quality::good)
    ++good_;
  else
    latest_reason_ = verdict.reason;
  if (verdict.quality == Quality::bad) return;
  ++used_;
  for (std::size_t i = 0; i < sums_.size(); ++i) sums_[i].add(record[i]);
}

Record Average::mean() const {
  Record record;
  for (std::size_t i = 0; i < sums_.size(); ++i) record.set(i, sums_[i].mean());
  return record;
}

Verdict Average::verdict() const {
  if (2 * good_ > seen_) return {};
  return {used_ > 0 ? Quality::uncertain : Quality::bad, latest_reason_};
}

}  // namespace oreflow
