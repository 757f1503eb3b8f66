// Bases for nodes that predict. They do all that is not the algorithm: find the features by name,
// standardise, fill gaps, and mark a prediction uncertain where its inputs are unlike the training data.
#pragma once

#include <oreflow/novelty.hpp>
#include <oreflow/trainable.hpp>

namespace oreflow {

struct Shape {
  std::size_t features = 0;
  std::size_t outputs = 1;  // one a class; one for regression
};

// Rows as an algorithm wants them: every feature with mean 0 and deviation 1, and without gaps.
struct TrainingSet {
  Task task = Task::classification;
  Shape shape;
  std::size_t rows = 0;
  std::vector<double> values;   // row after row
  std::vector<int> labels;      // by row, for classes; Dataset::kUnlabelled only for a node that asks
  std::vector<double> targets;  // by row, for regression; standardised too
  std::vector<double> weights;  // by row: 1, unless classes are balanced
  std::vector<int> parts;       // as in Dataset

  std::span<const double> row(std::size_t position) const {
    return std::span(values).subspan(position * shape.features, shape.features);
  }
};

// From standardised features to the probability of each class, or to one standardised estimate.
// It is called from several threads at once.
using Predictor = std::function<std::vector<double>(std::span<const double>)>;

class Estimator : public Trainable {
 public:
  void fit(const Dataset& data) override;
  void save(FittedState& state) const override;
  void load(const FittedState& state) override;
  void prepare(Setup& setup) override;
  Record operator()(const Record& record, Context& context) const;

  // How many of that many rows `max_rows` leaves.
  std::size_t rows_used(std::size_t rows) const;
  // With more rows than these, fitting or predicting may take minutes, and the user is told so first.
  virtual std::size_t many_rows() const { return SIZE_MAX; }

 protected:
  // The algorithm. Names of entries that start with "input." or "output." are taken.
  virtual FittedState learn(const TrainingSet& set) const = 0;
  // Makes ready what `learn` gave, all finite. Throws where sizes or indices do not fit the shape.
  virtual Predictor restore(const FittedState& state, Shape shape) const = 0;
  virtual bool learns_from_unlabelled() const { return false; }
  // The cells for what the predictor gave.
  virtual Record describe(std::span<const double> outputs) const = 0;

 private:
  virtual bool is_labelled(const Dataset& data, std::size_t row) const = 0;
  virtual void add_answers(const Dataset& data, std::span<const std::size_t> rows, TrainingSet& set,
                           FittedState& state) const = 0;
  // Gives the number of outputs.
  virtual std::size_t load_answers(const FittedState& state) = 0;

  Param<std::optional<int>> max_rows_{
      this,
      "max_rows",
      std::nullopt,
      {1, 1e9},
      "to save time, thin the rows evenly to about this many; each class keeps its share"};
  FittedState fitted_;

  std::vector<std::string> features_;
  std::vector<double> means_;
  std::vector<double> gains_;  // 1 / deviation; 0 for a feature that never varied
  Novelty novelty_;
  Predictor predictor_;
  FeatureReader reader_;
};

class Classifier : public Estimator {
 public:
  std::optional<Task> predicts() const final { return Task::classification; }

 protected:
  // Outputs beyond one a class are left to an override.
  Record describe(std::span<const double> outputs) const override;

 private:
  bool is_labelled(const Dataset& data, std::size_t row) const final;
  void add_answers(const Dataset& data, std::span<const std::size_t> rows, TrainingSet& set,
                   FittedState& state) const final;
  std::size_t load_answers(const FittedState& state) final;

  Param<bool> balance_{this, "balance", false, "weigh the rows so that every class counts the same"};
  Column class_{this, "class", "the most likely class", ColumnKind::text};
  Column confidence_{this, "confidence", "the model's probability for that class, 0 to 1"};
  std::vector<std::string> classes_;
};

class Regressor : public Estimator {
 public:
  std::optional<Task> predicts() const final { return Task::regression; }

 protected:
  Record describe(std::span<const double> outputs) const override;

 private:
  bool is_labelled(const Dataset& data, std::size_t row) const final;
  void add_answers(const Dataset& data, std::span<const std::size_t> rows, TrainingSet& set,
                   FittedState& state) const final;
  std::size_t load_answers(const FittedState& state) final;

  Column estimate_{this, "estimate", "the predicted value, in the target's unit"};
  double mean_ = 0;
  double deviation_ = 1;
};

}  // namespace oreflow
