#include "mixture.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "algebra.hpp"
#include "kernels.hpp"
#include "moments.hpp"
#include "points.hpp"
#include "random.hpp"
#include "tables.hpp"

namespace oreflow::learners {
namespace {

constexpr std::size_t kMostCovarianceValues = 50'000'000;
constexpr std::size_t kBatch = 64;
// A row's share in a component that is not worth adding.
constexpr double kNegligible = 1e-10;

// Each Gaussian as the map x W + shift that makes it a standard one. The maps stand side by side.
struct Components {
  Matrix whiteners;
  std::vector<double> shifts;
  std::vector<double> log_heights;  // of the weighted density at its peak, but for a common term

  // A row for each of `rows`, and a column a component.
  void log_densities(View<const double> rows, View<double> result) const {
    Matrix white(rows.rows, shifts.size());
    for (std::size_t row = 0; row < rows.rows; ++row) std::ranges::copy(shifts, white.row(row).begin());
    add_product(rows, whiteners.view(), white.view());
    for (std::size_t row = 0; row < rows.rows; ++row)
      for (std::size_t k = 0; k < log_heights.size(); ++k)
        result(row, k) =
            log_heights[k] - squared_length(white.row(row).subspan(k * rows.columns, rows.columns)) / 2;
  }
};

// Component k starts in class k % classes. A class with several is cut by k-means, started on random rows.
void share_out_class(const TrainingSet& set, std::size_t label, Random& random, Matrix& shares) {
  constexpr int kRounds = 10;
  const std::size_t classes = set.shape.outputs;
  const std::size_t count = (shares.columns - label + classes - 1) / classes;
  std::vector<std::size_t> members;
  for (std::size_t row = 0; row < set.rows; ++row)
    if (set.labels[row] == static_cast<int>(label)) members.push_back(row);
  std::vector<std::size_t> homes(members.size());
  if (count > 1) {
    random.shuffle(members);
    const Matrix rows = gather(set, members);
    Matrix centres(rows.view().block(0, 0, std::min(count, rows.rows), rows.columns));
    for (int round = 0; round < kRounds; ++round) {
      const Matrix distances = Points(centres.view()).squared_distances(rows.view());
      std::vector<double> sizes(centres.rows);
      for (std::size_t i = 0; i < rows.rows; ++i) {
        homes[i] = std::ranges::min_element(distances.row(i)) - distances.row(i).begin();
        const double step = 1 / ++sizes[homes[i]];
        for (std::size_t j = 0; j < rows.columns; ++j)
          centres(homes[i], j) += step * (rows(i, j) - centres(homes[i], j));
      }
    }
  }
  for (std::size_t i = 0; i < members.size(); ++i) shares(members[i], label + homes[i] * classes) = 1;
}

// `shares` has a row for each of the set's, and a column a component.
Components maximise(const TrainingSet& set, const Matrix& shares, double regularisation) {
  const std::size_t features = set.shape.features;
  Matrix means(shares.columns, features);
  add_product(shares.view().transposed(), values_of(set), means.view());
  std::vector<double> masses(shares.columns, kNegligible);
  for (std::size_t row = 0; row < set.rows; ++row)
    for (std::size_t k = 0; k < shares.columns; ++k) masses[k] += shares(row, k);
  const double total = std::accumulate(masses.begin(), masses.end(), 0.0);
  Matrix identity(features, features);
  for (std::size_t i = 0; i < features; ++i) identity(i, i) = 1;

  Components components{Matrix(features, shares.columns * features)};
  for (std::size_t k = 0; k < shares.columns; ++k) {
    for (double& mean : means.row(k)) mean /= masses[k];
    Scatter scatter(features);
    for (std::size_t row = 0; row < set.rows; ++row)
      if (shares(row, k) > kNegligible) scatter.add(set.row(row), means.row(k), shares(row, k) / masses[k]);
    Matrix covariance = scatter.take();
    // A component without rows is made wide, or it would be a spike at the mean.
    for (std::size_t i = 0; i < features; ++i) covariance(i, i) += masses[k] < 1e-6 ? 1 : regularisation;
    const Matrix inverse = solve_lower(cholesky(std::move(covariance)), identity);
    components.log_heights.push_back(std::log(masses[k] / total));
    for (std::size_t i = 0; i < features; ++i) {
      components.log_heights[k] += std::log(inverse(i, i));
      double& shift = components.shifts.emplace_back();
      for (std::size_t j = 0; j <= i; ++j) {
        components.whiteners(j, k * features + i) = inverse(i, j);
        shift -= inverse(i, j) * means(k, j);
      }
    }
  }
  return components;
}

// Renews the shares, and gives the mean log-likelihood.
double expect(const TrainingSet& set, const Components& components, bool clamped, Matrix& shares) {
  for (std::size_t top = 0; top < set.rows; top += kBatch) {
    const std::size_t height = std::min(kBatch, set.rows - top);
    components.log_densities(values_of(set).block(top, 0, height, set.shape.features),
                             shares.view().block(top, 0, height, shares.columns));
  }
  for (std::size_t row = 0; clamped && row < set.rows; ++row)
    for (std::size_t k = 0; set.labels[row] != Dataset::kUnlabelled && k < shares.columns; ++k)
      if (static_cast<int>(k % set.shape.outputs) != set.labels[row]) shares(row, k) = -INFINITY;
  return softmax(shares.values, shares.columns) / static_cast<double>(set.rows);
}

std::size_t largest(std::span<const double> values) {
  return std::ranges::max_element(values) - values.begin();
}

// The share of the components that stand for a class.
double share_of(std::size_t label, std::span<const double> shares, std::span<const std::size_t> labels) {
  double sum = 0;
  for (std::size_t k = 0; k < shares.size(); ++k) sum += labels[k] == label ? shares[k] : 0;
  return sum;
}

struct ClassMap {
  std::vector<std::size_t> labels;  // by component
  // Its labelled rows that are of that class, over the number that the mixture expects; at most 1.
  std::vector<double> trust;
  std::vector<double> weights;  // the mean of its labelled rows'
};

ClassMap map_to_classes(const TrainingSet& set, const Matrix& shares) {
  std::vector<std::vector<std::size_t>> members(shares.columns);
  for (std::size_t row = 0; row < set.rows; ++row)
    if (set.labels[row] != Dataset::kUnlabelled) members[largest(shares.row(row))].push_back(row);
  ClassMap map;
  for (std::size_t k = 0; k < shares.columns; ++k) {
    std::vector<double> votes(set.shape.outputs);
    // In a tie, or with no labelled row, a component keeps the class that it started in.
    votes[k % votes.size()] = kNegligible;
    for (const std::size_t row : members[k]) votes[set.labels[row]] += set.weights[row];
    map.labels.push_back(largest(votes));
    map.weights.push_back(std::accumulate(votes.begin(), votes.end(), 0.0) /
                          (static_cast<double>(members[k].size()) + kNegligible));
  }
  for (std::size_t k = 0; k < shares.columns; ++k) {
    double found = kNegligible;
    double expected = kNegligible * static_cast<double>(set.shape.outputs);
    for (const std::size_t row : members[k]) {
      found += set.labels[row] == static_cast<int>(map.labels[k]) ? 1 : 0;
      expected += share_of(map.labels[k], shares.row(row), map.labels);
    }
    map.trust.push_back(std::min(1.0, found / expected));
  }
  return map;
}

}  // namespace

FittedState fit_mixture(const TrainingSet& set, const MixtureOptions& options) {
  const std::size_t classes = set.shape.outputs;
  const std::size_t count = options.components.value_or(classes);
  if (count < classes)
    throw std::runtime_error("a mixture for " + std::to_string(classes) +
                             " classes needs as many components, not " + std::to_string(count));
  require_at_most(set.shape.features, static_cast<std::size_t>(std::sqrt(kMostCovarianceValues / count)),
                  "features", "a mixture of this size", "put select.mrmr before it");
  require_at_most(set.rows, kMostStoredValues / count, "rows", "a mixture of this size", "set max_rows");

  Random random(options.seed);
  Matrix shares(set.rows, count);
  for (std::size_t label = 0; label < classes; ++label) share_out_class(set, label, random, shares);
  Components components;
  double before = -INFINITY;
  for (int iteration = 0; iteration <= options.iterations; ++iteration) {
    components = maximise(set, shares, options.regularisation);
    const double likelihood = expect(set, components, options.clamped, shares);
    if (std::abs(likelihood - std::exchange(before, likelihood)) < options.tolerance) break;
  }
  const ClassMap map = map_to_classes(set, shares);
  for (std::size_t k = 0; k < count; ++k) components.log_heights[k] += std::log(map.weights[k]);
  return {{{"whiteners", components.whiteners.values},
           {"shifts", components.shifts},
           {"log_heights", components.log_heights},
           {"labels", {map.labels.begin(), map.labels.end()}},
           {"trust", map.trust}}};
}

Predictor mixture_predictor(const FittedState& state, Shape shape) {
  const std::size_t count = state.numbers("labels").size();
  const std::size_t width = count * shape.features;
  Components components{stored_matrix(state, "whiteners", width, shape.features),
                        state.numbers("shifts", width), state.numbers("log_heights", count)};
  return [components = std::move(components), labels = stored_indices(state, "labels", shape.outputs),
          trust = state.numbers("trust", count), shape](std::span<const double> inputs) {
    std::vector<double> shares(labels.size());
    components.log_densities(as_row(inputs), as_row(std::span(shares)));
    softmax(shares);
    const std::size_t cluster = largest(shares);
    std::vector<double> outputs(shape.outputs + 1);
    outputs[labels[cluster]] = trust[cluster] * share_of(labels[cluster], shares, labels);
    outputs.back() = static_cast<double>(cluster);
    return outputs;
  };
}

}  // namespace oreflow::learners
