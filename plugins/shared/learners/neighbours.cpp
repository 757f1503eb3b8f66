#include "neighbours.hpp"

#include <algorithm>

#include "answers.hpp"
#include "points.hpp"
#include "tables.hpp"

namespace oreflow::learners {
namespace {

// Distances and positions of the k smallest. Of equals, the earlier stays.
std::vector<std::pair<double, std::size_t>> nearest(std::span<const double> distances, std::size_t k) {
  std::vector<std::pair<double, std::size_t>> heap(k);
  for (std::size_t i = 0; i < k; ++i) heap[i] = {distances[i], i};
  std::ranges::make_heap(heap);
  double farthest = heap.front().first;
  for (std::size_t i = k; i < distances.size(); ++i) {
    if (distances[i] >= farthest) continue;
    std::ranges::pop_heap(heap);
    heap.back() = {distances[i], i};
    std::ranges::push_heap(heap);
    farthest = heap.front().first;
  }
  return heap;
}

}  // namespace

FittedState fit_neighbours(const TrainingSet& set, int k) {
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
  Points points(stored_matrix(state, "rows", shape.features).view());
  const std::size_t rows = points.size();
  const std::size_t k = stored_indices(state, "k", rows + 1, 1)[0];
  if (k == 0) throw_damaged("k");
  return [points = std::move(points), outputs = stored_indices(state, "outputs", shape.outputs, rows),
          weights = state.numbers("weights", rows), amounts = state.numbers("amounts", rows), k,
          shape](std::span<const double> inputs) {
    std::vector<double> means(shape.outputs);
    double weight = 0;
    for (const auto& [distance, row] : nearest(points.squared_distances(as_row(inputs)).values, k)) {
      means[outputs[row]] += amounts[row];
      weight += weights[row];
    }
    for (double& mean : means) mean /= weight;
    return means;
  };
}

}  // namespace oreflow::learners
