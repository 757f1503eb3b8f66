#include "mrmr_ranking.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <oreflow/sampling.hpp>

namespace oreflow::selectors {
namespace {

// More rows hardly change a 10 x 10 table of shares.
constexpr std::size_t kMostRows = 20'000;
// Each of these places costs a pass over all features. Later ones go by redundancy with these alone.
constexpr std::size_t kGreedyPlaces = 100;

struct Symbols {
  std::vector<std::uint16_t> codes;  // by row
  std::size_t kinds = 0;
};

Symbols binned(const std::vector<double>& values, std::size_t bins) {
  std::vector<double> sorted = values;
  std::erase_if(sorted, [](double value) { return std::isnan(value); });
  std::ranges::sort(sorted);
  // Equal values share the bin of their middle rank, so a rare value beside a common one stays apart.
  Symbols symbols{.kinds = bins + 1};
  for (const double value : values) {
    const auto equal = std::equal_range(sorted.begin(), sorted.end(), value);
    const std::size_t twice_rank = (equal.first - sorted.begin()) + (equal.second - sorted.begin());
    symbols.codes.push_back(std::isnan(value) ? bins : twice_rank * bins / (2 * sorted.size()));
  }
  return symbols;
}

class Information {
 public:
  explicit Information(std::size_t rows) : count_logs_(rows + 1) {
    for (std::size_t count = 1; count <= rows; ++count)
      count_logs_[count] = static_cast<double>(count) * std::log(count);
  }

  // In nats.
  double between(const Symbols& a, const Symbols& b) {
    counts_.assign(a.kinds * b.kinds + b.kinds, 0);
    for (std::size_t row = 0; row < a.codes.size(); ++row) ++counts_[a.codes[row] * b.kinds + b.codes[row]];
    const std::span b_counts = std::span(counts_).last(b.kinds);
    double sum = count_logs_.back();
    for (std::size_t i = 0; i < a.kinds; ++i) {
      std::size_t a_count = 0;
      for (std::size_t j = 0; j < b.kinds; ++j) {
        const std::uint32_t count = counts_[i * b.kinds + j];
        sum += count_logs_[count];
        a_count += count;
        b_counts[j] += count;
      }
      sum -= count_logs_[a_count];
    }
    for (const std::uint32_t count : b_counts) sum -= count_logs_[count];
    return sum / static_cast<double>(a.codes.size());
  }

 private:
  std::vector<double> count_logs_;
  std::vector<std::uint32_t> counts_;
};

// The numbers to rank against; null for the classes.
const std::vector<double>* numbers_for(const Dataset& data, const std::string& assay) {
  const auto found = data.assays.find(assay);
  if (found != data.assays.end() &&
      std::ranges::any_of(found->second, [](double value) { return !std::isnan(value); }))
    return &found->second;
  return data.task == Task::regression ? &data.targets : nullptr;
}

std::vector<std::size_t> rows_to_rank_on(const Dataset& data, const std::vector<double>* numbers) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < data.rows; ++row)
    if (numbers != nullptr ? !std::isnan((*numbers)[row]) : data.labels[row] != Dataset::kUnlabelled)
      rows.push_back(row);
  if (rows.empty()) throw std::runtime_error("there is no labelled row to rank the features on");
  return thinned(rows, kMostRows, [&](std::size_t row) { return numbers != nullptr ? 0 : data.labels[row]; });
}

}  // namespace

std::vector<std::size_t> rank_by_mrmr(const Dataset& data, std::size_t count, const std::string& assay,
                                      std::optional<int> bins) {
  const std::vector<double>* numbers = numbers_for(data, assay);
  const std::vector<std::size_t> rows = rows_to_rank_on(data, numbers);
  // Five rows for each cell of a pair's table.
  const int bin_count = bins.value_or(std::clamp(static_cast<int>(std::sqrt(rows.size() / 5)), 2, 10));
  const auto column = [&](const auto& table, std::size_t width, std::size_t position) {
    std::vector<double> values(rows.size());
    std::ranges::transform(rows, values.begin(),
                           [&](std::size_t row) { return table[row * width + position]; });
    return values;
  };
  Symbols target{.kinds = data.classes.size()};
  if (numbers != nullptr)
    target = binned(column(*numbers, 1, 0), bin_count);
  else
    for (const std::size_t row : rows) target.codes.push_back(data.labels[row]);

  const std::size_t width = data.features.size();
  Information information(rows.size());
  std::vector<Symbols> features;
  std::vector<double> relevance;
  for (std::size_t i = 0; i < width; ++i) {
    features.push_back(binned(column(data.values, width, i), bin_count));
    relevance.push_back(information.between(features.back(), target));
  }

  std::vector<double> scores = relevance;
  std::vector<double> redundancy(width);
  std::vector<std::size_t> order(width);
  std::iota(order.begin(), order.end(), 0);
  const auto better = [&](std::size_t a, std::size_t b) {
    return scores[a] != scores[b] ? scores[a] > scores[b] : a < b;
  };
  std::size_t place = 0;
  for (; place < std::min(count, kGreedyPlaces); ++place) {
    const std::span rest = std::span(order).subspan(place);
    std::swap(rest[0], *std::ranges::min_element(rest, better));
    for (const std::size_t i : rest.subspan(1)) {
      redundancy[i] += information.between(features[i], features[rest[0]]);
      scores[i] = relevance[i] - redundancy[i] / static_cast<double>(place + 1);
    }
  }
  std::ranges::sort(std::span(order).subspan(place), better);
  order.resize(count);
  return order;
}

}  // namespace oreflow::selectors
