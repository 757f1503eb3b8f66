#include "neighbours.hpp"

#include <algorithm>

#include "answers.hpp"
#include "quick_points.hpp"
#include "tables.hpp"

namespace oreflow::learners {
namespace {

// Distances and positions of the k smallest. Of equals, the earlier stays.
std::vector<std::pair<float, std::size_t>> nearest(std::span<const float> distances, std::size_t k) {
  std::vector<std::pair<float, std::size_t>> heap(k);
  for (std::size_t i = 0; i < k; ++i) heap[i] = {distances[i], i};
  std::ranges::make_heap(heap);
  float farthest = heap.front().first;
  // Few are nearer, and a stretch without any is passed over in vector code.
  constexpr std::size_t kStretch = 32;
  for (std::size_t first = k; first < distances.size(); first += kStretch) {
    if (first + kStretch <= distances.size()) {
      int nearer = 0;
      for (std::size_t i = 0; i < kStretch; ++i) nearer += distances[first + i] < farthest ? 1 : 0;
      if (nearer == 0) continue;
    }
    for (std::size_t i = first; i < std::min(first + kStretch, distances.size()); ++i) {
      if (distances[i] >= farthest) continue;
      std::ranges::pop_heap(heap);
      heap.back() = {distances[i], i};
      std::ranges::push_heap(heap);
      farthest = heap.front().first;
    }
  }
  return heap;
}

}  // namespace

FittedState fit_neighbours(const TrainingSet& set, int k) {
  require_at_most(set.values.size(), kMostStoredValues, "stored numbers", "a search for neighbours",
                  "set max_rows");
  FittedState state{{{"k", {std::min<double>(k, set.rows)}}}};
  state.number_entries["rows"] = set.values;
  std::vector<double>& outputs = state.number_entries["outputs"];
  std::vector<double>& weights = state.number_entries["weights"];
  std::vector<double>& amounts = state.number_entries["amounts"];
  for (std::size_t row = 0; row < set.rows; ++row) {
    const Answer answer(set, row);
    outputs.push_back(static_cast<double>(answer.output));
    weights.push_back(answer.weight);
    amounts.push_back(answer.amount);
  }
  return state;
}

Predictor neighbours_predictor(const FittedState& state, Shape shape) {
  QuickPoints points(stored_view(state, "rows", shape.features));
  const std::size_t rows = points.size();
  const std::size_t k = stored_indices(state, "k", rows + 1, 1)[0];
  if (k == 0) throw_damaged("k");
  return [points = std::move(points), outputs = stored_indices(state, "outputs", shape.outputs, rows),
          weights = state.numbers("weights", rows), amounts = state.numbers("amounts", rows), k,
          shape](std::span<const double> inputs) {
    std::vector<double> means(shape.outputs);
    double weight = 0;
    for (const auto& [distance, row] : nearest(points.squared_distances(inputs), k)) {
      means[outputs[row]] += amounts[row];
      weight += weights[row];
    }
    for (double& mean : means) mean /= weight;
    return means;
  };
}

}  // namespace oreflow::learners
