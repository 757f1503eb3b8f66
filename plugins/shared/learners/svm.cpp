#include "svm.hpp"

#include <libsvm/svm.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>

#include "algebra.hpp"
#include "kernels.hpp"
#include "points.hpp"
#include "quick_points.hpp"
#include "smo.hpp"
#include "tables.hpp"

namespace oreflow::learners {
namespace {

constexpr std::string_view kFewerRows = "set max_rows, or use an MLP or a forest";
constexpr std::size_t kMostTabulatedRows = 4096;
constexpr std::size_t kBatch = 32;
constexpr double kTolerance = 1e-3;
// A decision value of 1, the margin's edge, counts as 95% sure. Fitting this slope (Platt, 1999) would
// take five more fits.
constexpr double kMarginSlope = 3;

double gamma_of(const TrainingSet& set, const KernelOptions& options) {
  return options.gamma.value_or(1 / static_cast<double>(set.shape.features));
}

// Calls store(top, band) with each band of the kernel's rows, up to and including its diagonal block.
template <class Store>
void tabulate_kernel(View<const double> rows, double gamma, const Store& store) {
  const Points points(rows);
  for (std::size_t top = 0; top < rows.rows; top += kBatch) {
    const std::size_t height = std::min(kBatch, rows.rows - top);
    store(top, points.kernel(rows.block(top, 0, height, rows.columns), gamma, top + height));
  }
}

// libsvm calls rand() only for its probabilities and its cross-validation, and neither is used.
Machine solve_by_libsvm(View<const double> rows, double gamma, MachineTask task) {
  static std::once_flag silenced;
  std::call_once(silenced, [] { svm_set_print_string_function([](const char* /*text*/) {}); });
  const bool classifies = task.lows.front() == 0;
  std::array labels{1, -1};
  std::array costs{task.highs.front(), -task.lows.back()};
  const svm_parameter parameter{.svm_type = classifies ? C_SVC : EPSILON_SVR,
                                .kernel_type = RBF,
                                .gamma = gamma,
                                .cache_size = 200,
                                .eps = kTolerance,
                                .C = classifies ? 1 : costs[0],
                                .nr_weight = classifies ? 2 : 0,
                                .weight_label = labels.data(),
                                .weight = costs.data(),
                                .p = task.epsilon,
                                .shrinking = 1};
  std::vector<svm_node> nodes(rows.rows * (rows.columns + 1), {.index = -1});
  std::vector<svm_node*> starts(rows.rows);
  for (std::size_t i = 0; i < rows.rows; ++i) {
    starts[i] = &nodes[i * (rows.columns + 1)];
    for (std::size_t j = 0; j < rows.columns; ++j) starts[i][j] = {static_cast<int>(j), rows(i, j)};
  }
  const svm_problem problem{static_cast<int>(rows.rows), task.targets.data(), starts.data()};
  const auto destroy = [](svm_model* model) { svm_free_and_destroy_model(&model); };
  const std::unique_ptr<svm_model, decltype(destroy)> model(svm_train(&problem, &parameter));
  Machine machine{std::vector<double>(rows.rows), -model->rho[0]};
  for (int i = 0; i < model->l; ++i) machine.coefficients[model->sv_indices[i] - 1] = model->sv_coef[0][i];
  return machine;
}

Matrix whole_kernel(View<const double> rows, double gamma) {
  Matrix kernel(rows.rows, padded_width(rows.rows));
  tabulate_kernel(rows, gamma, [&](std::size_t top, const Matrix& band) {
    for (std::size_t i = 0; i < band.rows; ++i) std::ranges::copy(band.row(i), kernel.row(top + i).begin());
    for (std::size_t j = 0; j < top; ++j)
      for (std::size_t i = 0; i < band.rows; ++i) kernel(j, top + i) = band(i, j);
  });
  return kernel;
}

Machine solve(View<const double> rows, double gamma, const MachineTask& task) {
  return rows.rows <= kMostTabulatedRows ? solve_machine(whole_kernel(rows, gamma), task, kTolerance)
                                         : solve_by_libsvm(rows, gamma, task);
}

// The stored vectors, and a row of their coefficients for each output.
class Vectors {
 public:
  Vectors(const FittedState& state, Shape shape) : gamma_(state.number("gamma")) {
    if (gamma_ <= 0) throw_damaged("gamma");
    const View<const double> rows = stored_view(state, "vectors", shape.features);
    coefficients = Matrix(stored_view(state, "coefficients", shape.outputs, rows.rows).transposed());
    // Single precision pays with many vectors. Its error, 2e-7 of the coefficients' length, must not show.
    if (rows.rows >= 256 && squared_length(coefficients.values) < 1e6)
      quick_.emplace(rows);
    else
      exact_.emplace(rows);
  }

  std::vector<double> kernel(std::span<const double> inputs) const {
    if (exact_) return exact_->kernel(as_row(inputs), gamma_).values;
    std::vector<float> values = quick_->squared_distances(inputs);
    to_gaussian(static_cast<float>(gamma_), values);
    return {values.begin(), values.end()};
  }

  Matrix coefficients;

 private:
  double gamma_;
  std::optional<Points> exact_;
  std::optional<QuickPoints> quick_;
};

}  // namespace

FittedState fit_svm(const TrainingSet& set, const KernelOptions& options) {
  require_at_most(set.rows, kMostSvmRows, "rows", "an SVM", kFewerRows);
  const std::size_t classes = set.shape.outputs;
  std::vector<std::vector<std::size_t>> members(classes);
  for (std::size_t row = 0; row < set.rows; ++row) members[set.labels[row]].push_back(row);

  // A row's coefficients, and a class's biases, vote for that class against each other one.
  Matrix coefficients(set.rows, classes);
  Matrix biases(classes, classes);
  for (std::size_t first = 0; first < classes; ++first) {
    for (std::size_t second = first + 1; second < classes; ++second) {
      std::vector<std::size_t> rows = members[first];
      rows.insert(rows.end(), members[second].begin(), members[second].end());
      MachineTask task;
      for (const std::size_t row : rows) {
        const double side = set.labels[row] == static_cast<int>(first) ? 1 : -1;
        task.targets.push_back(side);
        task.lows.push_back(std::min(side * options.c * set.weights[row], 0.0));
        task.highs.push_back(std::max(side * options.c * set.weights[row], 0.0));
      }
      const Machine machine = solve(gather(set, rows).view(), gamma_of(set, options), task);
      for (std::size_t i = 0; i < rows.size(); ++i)
        coefficients(rows[i], task.targets[i] > 0 ? second : first) = std::abs(machine.coefficients[i]);
      biases(first, second) = machine.bias;
    }
  }

  FittedState state{{{"gamma", {gamma_of(set, options)}}, {"biases", biases.values}}};
  std::vector<std::size_t> support;
  std::vector<double>& kept = state.number_entries["coefficients"];
  for (const std::vector<std::size_t>& rows : members) {
    for (const std::size_t row : rows) {
      if (squared_length(coefficients.row(row)) == 0) continue;
      support.push_back(row);
      kept.insert(kept.end(), coefficients.row(row).begin(), coefficients.row(row).end());
    }
    state.number_entries["class_ends"].push_back(static_cast<double>(support.size()));
  }
  state.number_entries["vectors"] = gather(set, support).values;
  return state;
}

Predictor svm_predictor(const FittedState& state, Shape shape) {
  Vectors vectors(state, shape);
  const std::size_t count = vectors.coefficients.columns;
  const std::size_t classes = shape.outputs;
  const std::vector<std::size_t> ends = stored_indices(state, "class_ends", count + 1, classes);
  if (!std::ranges::is_sorted(ends)) throw_damaged("class_ends");
  return [biases = stored_matrix(state, "biases", classes, classes), vectors = std::move(vectors), ends,
          classes](std::span<const double> inputs) {
    const std::vector<double> kernel = vectors.kernel(inputs);
    Matrix votes = biases;
    for (std::size_t label = 0, begin = 0; label < classes; begin = ends[label++])
      for (std::size_t rival = 0; rival < classes; ++rival)
        if (rival != label)
          votes(label, rival) += dot(std::span(kernel).subspan(begin, ends[label] - begin),
                                     vectors.coefficients.row(rival).subspan(begin, ends[label] - begin));
    // A class is as likely as it is in its hardest duel, so one that wins them all comes first.
    std::vector<double> scores(classes, INFINITY);
    for (std::size_t label = 0; label < classes; ++label) {
      for (std::size_t rival = 0; rival < classes; ++rival)
        if (rival != label)
          scores[label] = std::min(scores[label], votes(label, rival) - votes(rival, label));
      scores[label] = 1 / (1 + std::exp(-kMarginSlope * scores[label]));
    }
    normalise(scores);
    return scores;
  };
}

FittedState fit_svr(const TrainingSet& set, const KernelOptions& options, double epsilon) {
  require_at_most(set.rows, kMostSvmRows, "rows", "an SVR", kFewerRows);
  const double gamma = gamma_of(set, options);
  const Machine machine =
      solve(values_of(set), gamma,
            {set.targets, std::vector(set.rows, -options.c), std::vector(set.rows, options.c), epsilon});
  std::vector<std::size_t> support;
  std::vector<double> coefficients;
  for (std::size_t row = 0; row < set.rows; ++row) {
    // The first row stays in any case: there may be no support vector at all.
    if (row > 0 && machine.coefficients[row] == 0) continue;
    support.push_back(row);
    coefficients.push_back(machine.coefficients[row]);
  }
  return {{{"gamma", {gamma}},
           {"vectors", gather(set, support).values},
           {"coefficients", coefficients},
           {"biases", {machine.bias}}}};
}

FittedState fit_least_squares_svm(const TrainingSet& set, const KernelOptions& options) {
  require_at_most(set.rows, kMostLeastSquaresRows, "rows", "a least-squares SVM", kFewerRows);
  const double gamma = gamma_of(set, options);
  Matrix system(set.rows, set.rows);
  tabulate_kernel(values_of(set), gamma, [&](std::size_t top, const Matrix& band) {
    for (std::size_t i = 0; i < band.rows; ++i) std::ranges::copy(band.row(i), system.row(top + i).begin());
  });
  // Solved for each output and, last, for ones: the bias then makes the coefficients sum to 0.
  const std::size_t outputs = set.shape.outputs;
  Matrix right(set.rows, outputs + 1);
  for (std::size_t row = 0; row < set.rows; ++row) {
    system(row, row) = 1 + 1 / (options.c * set.weights[row]);
    if (set.task == Task::regression)
      right(row, 0) = set.targets[row];
    else
      right(row, set.labels[row]) = 1;
    right(row, outputs) = 1;
  }
  const Matrix solved = solve_cholesky(cholesky(std::move(system)), std::move(right));
  std::vector<double> sums(outputs + 1);
  for (std::size_t i = 0; i < solved.values.size(); ++i) sums[i % sums.size()] += solved.values[i];
  std::vector<double> biases(outputs);
  Matrix coefficients(set.rows, outputs);
  for (std::size_t output = 0; output < outputs; ++output) {
    biases[output] = sums[output] / sums[outputs];
    for (std::size_t row = 0; row < set.rows; ++row)
      coefficients(row, output) = solved(row, output) - biases[output] * solved(row, outputs);
  }
  return {{{"gamma", {gamma}},
           {"vectors", set.values},
           {"coefficients", coefficients.values},
           {"biases", biases}}};
}

Predictor kernel_sum_predictor(const FittedState& state, Shape shape) {
  return [vectors = Vectors(state, shape),
          biases = state.numbers("biases", shape.outputs)](std::span<const double> inputs) {
    const std::vector<double> kernel = vectors.kernel(inputs);
    std::vector<double> outputs = biases;
    for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i] += dot(kernel, vectors.coefficients.row(i));
    if (outputs.size() > 1) {
      for (double& share : outputs) share = std::max(share, 0.0);
      normalise(outputs);
    }
    return outputs;
  };
}

}  // namespace oreflow::learners
