#include "history/tally.hpp"

#include <algorithm>
#include <numbers>

namespace oreflow::history {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;
// A column of file names must not make a roll-up as large as its samples.
constexpr std::size_t kMostTexts = 64;
constexpr std::string_view kOtherTexts = "(other)";

enum Part : unsigned { kNumbers = 1, kSines = 2, kTexts = 4, kElements = 8 };

}  // namespace

void ColumnTally::add(const PackedCell& cell, bool is_angle) {
  if (cell.form == Form::nothing || cell.quality == Quality::bad) return;
  ++count;
  good += cell.quality == Quality::good ? 1 : 0;
  if (cell.form == Form::text) return add_text(cell.bytes, cell.held_ms);
  if (cell.form == Form::vector) return add_elements(cell.bytes, 1);
  sum += is_angle ? std::cos(cell.number * kRadiansPerDegree) : cell.number;
  sines += is_angle ? std::sin(cell.number * kRadiansPerDegree) : 0;
  least = std::min(least, cell.number);
  most = std::max(most, cell.number);
}

void ColumnTally::add_text(std::string_view text, std::uint64_t for_ms) {
  auto found = held_ms.find(text);
  if (found == held_ms.end())
    found = held_ms.emplace(held_ms.size() < kMostTexts ? text : kOtherTexts, 0).first;
  found->second += for_ms;
}

void ColumnTally::add_elements(std::string_view floats, double weight) {
  const std::vector<double> values = unpack_floats(floats);
  elements.resize(std::max(elements.size(), values.size()));
  for (std::size_t i = 0; i < values.size(); ++i) elements[i] += weight * values[i];
}

std::string ColumnTally::packed() const {
  const unsigned parts = (least <= most ? kNumbers : 0U) | (sines != 0 ? kSines : 0U) |
                         (held_ms.empty() ? 0U : kTexts) | (elements.empty() ? 0U : kElements);
  Packer packer;
  for (const std::uint64_t value : {std::uint64_t{parts}, count, count - good}) packer.count(value);
  if ((parts & kNumbers) != 0)
    for (const double value : {sum, least, most}) packer.number(value);
  if ((parts & kSines) != 0) packer.number(sines);
  if ((parts & kElements) != 0) packer.floats(elements, 1 / static_cast<double>(count));
  for (const auto& [text, for_ms] : held_ms) {
    packer.count(for_ms);
    packer.text(text);
  }
  return std::move(packer.bytes);
}

void ColumnTally::merge(Unpacker packed) {
  const std::uint64_t parts = packed.count();
  const std::uint64_t added = packed.count();
  count += added;
  good += added - packed.count();
  if ((parts & kNumbers) != 0) {
    sum += packed.cell().number;
    least = std::min(least, packed.cell().number);
    most = std::max(most, packed.cell().number);
  }
  if ((parts & kSines) != 0) sines += packed.cell().number;
  if ((parts & kElements) != 0) add_elements(packed.text(), static_cast<double>(added));
  while (!packed.bytes.empty()) {
    const std::uint64_t for_ms = packed.count();
    add_text(packed.text(), for_ms);
  }
}

ColumnSummary ColumnTally::summary(bool is_angle) const {
  ColumnSummary summary{.count = count, .good = good};
  if (least <= most) {
    summary.least = least;
    summary.most = most;
  }
  if (!held_ms.empty()) {
    for (const auto& [text, for_ms] : held_ms) summary.seconds_in[text] = static_cast<double>(for_ms) / 1000;
    summary.mean = std::ranges::max_element(held_ms, {}, [](const auto& text) { return text.second; })->first;
  } else if (!elements.empty()) {
    std::vector<double> means = elements;
    for (double& element : means) element /= static_cast<double>(count);
    summary.mean = std::move(means);
  } else if (summary.least && !is_angle) {
    summary.mean = sum / static_cast<double>(count);
  } else if (const bool cancel_out = std::hypot(sines, sum) < 1e-9; !cancel_out) {
    summary.mean = std::atan2(sines, sum) / kRadiansPerDegree;
  }
  return summary;
}

void Tally::add_sample(Quality quality, Origin origin, std::uint64_t for_ms, std::string_view why) {
  ++samples[static_cast<std::size_t>(quality)];
  held_ms[static_cast<std::size_t>(quality)] += for_ms;
  origins |= 1U << static_cast<unsigned>(origin);
  if (!why.empty()) latest_reason = why;
}

std::string Tally::packed_tallies() const {
  Packer packer;
  for (const std::uint64_t value : samples) packer.count(value);
  for (const std::uint64_t value : held_ms) packer.count(value);
  packer.count(origins);
  packer.text(latest_reason);
  return packer.bytes + packed_columns(false);
}

void Tally::merge(Unpacker tallies) {
  for (std::uint64_t& value : samples) value += tallies.count();
  for (std::uint64_t& value : held_ms) value += tallies.count();
  origins |= tallies.count();
  if (const std::string_view why = tallies.text(); !why.empty()) latest_reason = why;
  merge_columns(tallies);
}

std::string Tally::packed_columns(bool vectors) const {
  Packer packer;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].count == 0 || columns[i].elements.empty() == vectors) continue;
    packer.count(selection.ids[i]);
    packer.text(columns[i].packed());
  }
  return std::move(packer.bytes);
}

void Tally::merge_columns(Unpacker packed) {
  while (!packed.bytes.empty() && !columns.empty()) {
    const int place = selection.place(packed.count());
    const std::string_view column = packed.text();
    if (place != Selection::kUnwanted) columns[place].merge({column});
  }
}

Summary Tally::summary(Period period) const {
  Summary summary{.period = period, .samples = samples};
  for (std::size_t i = 0; i < held_ms.size(); ++i)
    summary.seconds[i] = static_cast<double>(held_ms[i]) / 1000;
  for (std::size_t i = 0; i < summary.origins.size(); ++i) summary.origins[i] = (origins >> i & 1U) != 0;
  // A camera that is down gives few rows, so time counts as well.
  if (2 * samples[0] <= summary.sample_count() || held_ms[0] < held_ms[1] + held_ms[2])
    summary.verdict = {samples[0] + samples[1] > 0 ? Quality::uncertain : Quality::bad,
                       summary.sample_count() > 0 ? latest_reason : "no samples"};
  summary.columns.resize(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i)
    if (const int place = selection.place(selection.ids[i]); place != Selection::kUnwanted)
      summary.columns[i] = columns[place].summary(selection.is_angle[i]);
  return summary;
}

}  // namespace oreflow::history
