#include "mlp.hpp"

#include <algorithm>
#include <cmath>

#include "algebra.hpp"
#include "tables.hpp"

namespace oreflow::learners {
namespace {

constexpr std::size_t kMostWeights = 20'000'000;
// A smaller fall of the held-out loss does not renew the patience.
constexpr double kLeastGain = 1e-4;

// The layout of a network whose weights are one vector: for each layer a matrix, then its biases.
struct Layout {
  Layout(Shape shape, std::vector<std::size_t> hidden, Activation kind)
      : sizes(std::move(hidden)), activation(kind) {
    sizes.insert(sizes.begin(), shape.features);
    sizes.push_back(shape.outputs);
    for (std::size_t layer = 0; layer < layers(); ++layer)
      starts.push_back(starts.back() + (sizes[layer] + 1) * sizes[layer + 1]);
  }

  std::size_t layers() const { return sizes.size() - 1; }
  template <class T>
  View<T> matrix(T* weights, std::size_t layer) const {
    return {weights + starts[layer], sizes[layer], sizes[layer + 1]};
  }
  template <class T>
  View<T> biases(T* weights, std::size_t layer) const {
    return {weights + starts[layer + 1] - sizes[layer + 1], 1, sizes[layer + 1]};
  }

  std::vector<std::size_t> sizes;
  std::vector<std::size_t> starts{0};
  Activation activation;
};

using Signals = Grid<float>;  // a row a sample

void resize(Signals& signals, std::size_t rows, std::size_t columns) {
  signals.rows = rows;
  signals.columns = columns;
  signals.values.resize(rows * columns);
}

// Fills every layer's signals from the first's.
void run_forward(const Layout& layout, const float* weights, std::vector<Signals>& signals) {
  for (std::size_t layer = 0; layer < layout.layers(); ++layer) {
    Signals& next = signals[layer + 1];
    resize(next, signals[0].rows, layout.sizes[layer + 1]);
    for (std::size_t row = 0; row < next.rows; ++row)
      std::copy_n(layout.biases(weights, layer).data, next.columns, next.row(row).begin());
    add_product(signals[layer].view(), layout.matrix(weights, layer), next.view());
    if (layer + 1 < layout.layers()) activate(layout.activation, next.values);
  }
}

class Trainer {
 public:
  Trainer(const TrainingSet& set, const Layout& layout, Random& random)
      : set_(set), layout_(layout), signals_(layout.sizes.size()), errors_(layout.sizes.size()) {
    // Glorot and Bengio (2010).
    for (std::size_t layer = 0; layer < layout.layers(); ++layer) {
      const double bound = std::sqrt(6 / static_cast<double>(layout.sizes[layer] + layout.sizes[layer + 1]));
      while (weights_.size() < layout.starts[layer + 1])
        weights_.push_back(static_cast<float>(bound * (2 * random.uniform() - 1)));
    }
    const std::vector<float> zeros(weights_.size());
    adam_ = {zeros, zeros, zeros};
  }

  const std::vector<float>& weights() const { return weights_; }

  void step(std::span<const std::size_t> rows, double rate) {
    run(rows);
    Signals& last = errors_.back();
    resize(last, rows.size(), set_.shape.outputs);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      outputs_[i * last.columns + output_of(rows[i])] -= wanted(rows[i]);
      const double weight = set_.weights[rows[i]] / static_cast<double>(rows.size());
      for (std::size_t j = 0; j < last.columns; ++j) {
        // A sure row's error would become subnormal on its way back, and slow.
        const double error = weight * outputs_[i * last.columns + j];
        last(i, j) = std::abs(error) < 1e-12 ? 0 : static_cast<float>(error);
      }
    }
    run_backward();
    first_bias_ *= Adam::kFirstDecay;
    second_bias_ *= Adam::kSecondDecay;
    adam_step(adam_, static_cast<float>(rate * std::sqrt(1 - second_bias_) / (1 - first_bias_)), weights_);
  }

  double mean_loss(std::span<const std::size_t> rows) {
    constexpr std::size_t kBatch = 128;
    double sum = 0;
    for (std::size_t first = 0; first < rows.size(); first += kBatch) {
      const std::span batch = rows.subspan(first, std::min(kBatch, rows.size() - first));
      run(batch);
      for (std::size_t i = 0; i < batch.size(); ++i) {
        const double output = outputs_[i * set_.shape.outputs + output_of(batch[i])];
        const double miss = output - wanted(batch[i]);
        sum += set_.weights[batch[i]] * (set_.task == Task::regression ? miss * miss : -std::log(output));
      }
    }
    return sum / static_cast<double>(rows.size());
  }

 private:
  std::size_t output_of(std::size_t row) const {
    return set_.task == Task::regression ? 0 : set_.labels[row];
  }
  double wanted(std::size_t row) const { return set_.task == Task::regression ? set_.targets[row] : 1; }

  void run(std::span<const std::size_t> rows) {
    resize(signals_[0], rows.size(), set_.shape.features);
    for (std::size_t i = 0; i < rows.size(); ++i)
      std::ranges::copy(set_.row(rows[i]), signals_[0].row(i).begin());
    run_forward(layout_, weights_.data(), signals_);
    outputs_.assign(signals_.back().values.begin(), signals_.back().values.end());
    if (set_.task == Task::classification) softmax(outputs_, set_.shape.outputs);
  }

  void run_backward() {
    const float one = 1;
    const std::size_t rows = signals_[0].rows;
    for (std::size_t layer = layout_.layers(); layer-- > 0;) {
      const View<float> errors = errors_[layer + 1].view();
      add_product(signals_[layer].view().transposed(), errors, layout_.matrix(adam_.gradient.data(), layer));
      add_product({&one, 1, rows, 0, 0}, errors, layout_.biases(adam_.gradient.data(), layer));
      if (layer == 0) break;
      Signals& earlier = errors_[layer];
      earlier.values.clear();
      resize(earlier, rows, layout_.sizes[layer]);
      add_product(errors, layout_.matrix(weights_.data(), layer).transposed(), earlier.view());
      apply_slope(layout_.activation, signals_[layer].values, earlier.values);
    }
  }

  const TrainingSet& set_;
  const Layout& layout_;
  std::vector<float> weights_;
  Adam adam_;
  double first_bias_ = 1;
  double second_bias_ = 1;
  std::vector<Signals> signals_;
  std::vector<Signals> errors_;
  std::vector<double> outputs_;  // probabilities or estimates
};

struct Split {
  std::vector<std::size_t> learned;
  std::vector<std::size_t> held_out;
};

// Holds out the last part, but never most of a class.
Split split_rows(const TrainingSet& set, bool hold_out) {
  const int last = *std::ranges::max_element(set.parts);
  const auto label_of = [&](std::size_t row) { return set.labels.empty() ? 0 : set.labels[row]; };
  std::vector<long> lead(set.shape.outputs);
  for (std::size_t row = 0; row < set.rows; ++row) lead[label_of(row)] += set.parts[row] == last ? -1 : 1;
  Split split;
  for (std::size_t row = 0; row < set.rows; ++row)
    (hold_out && set.parts[row] == last && lead[label_of(row)] >= 0 ? split.held_out : split.learned)
        .push_back(row);
  return split;
}

}  // namespace

FittedState fit_mlp(const TrainingSet& set, const MlpOptions& options) {
  const Layout layout(set.shape, {options.hidden.begin(), options.hidden.end()}, options.activation);
  require_at_most(layout.starts.back(), kMostWeights, "weights", "an MLP", "make its layers smaller");
  Random random(options.seed);
  Trainer trainer(set, layout, random);
  Split split = split_rows(set, options.patience > 0);
  const double decay = options.decay.value_or(options.learning_rate / 200);

  std::vector<float> best;
  double best_loss = INFINITY;
  double loss_at_gain = INFINITY;
  for (int epoch = 0, gained = 0; epoch < options.epochs; ++epoch) {
    random.shuffle(split.learned);
    for (std::span rest(split.learned); !rest.empty();) {
      const std::size_t size = std::min<std::size_t>(options.batch, rest.size());
      trainer.step(rest.first(size), options.learning_rate / (1 + decay * epoch));
      rest = rest.subspan(size);
    }
    if (split.held_out.empty()) continue;
    const double loss = trainer.mean_loss(split.held_out);
    if (loss < best_loss) {
      best_loss = loss;
      best = trainer.weights();
    }
    if (loss < loss_at_gain - kLeastGain) {
      loss_at_gain = loss;
      gained = epoch;
    }
    if (epoch - gained >= options.patience) break;
  }
  if (best.empty()) best = trainer.weights();
  return {{{"hidden", {options.hidden.begin(), options.hidden.end()}},
           {"activation", {static_cast<double>(options.activation)}},
           {"weights", {best.begin(), best.end()}}}};
}

Predictor mlp_predictor(const FittedState& state, Shape shape) {
  const std::size_t activation =
      stored_indices(state, "activation", static_cast<std::size_t>(Activation::logistic) + 1, 1)[0];
  const Layout layout(shape, stored_indices(state, "hidden", state.numbers("weights").size()),
                      static_cast<Activation>(activation));
  const std::vector<double>& stored = state.numbers("weights", layout.starts.back());
  return
      [layout, weights = std::vector<float>(stored.begin(), stored.end())](std::span<const double> inputs) {
        std::vector<Signals> signals(layout.sizes.size());
        resize(signals[0], 1, inputs.size());
        std::ranges::copy(inputs, signals[0].values.begin());
        run_forward(layout, weights.data(), signals);
        std::vector<double> outputs(signals.back().values.begin(), signals.back().values.end());
        if (outputs.size() > 1) softmax(outputs);
        return outputs;
      };
}

}  // namespace oreflow::learners
