#pragma once

#include <map>
#include <oreflow/node.hpp>

namespace oreflow {

enum class Task : std::uint8_t { classification, regression };

// The rows that a node is fitted on.
struct Dataset {
  static constexpr int kUnlabelled = -1;

  // Number columns, and each element of a vector column as "name[i]". None is constant or all empty.
  std::vector<std::string> features;
  std::size_t rows = 0;
  std::vector<double> values;  // row after row; NaN where empty

  Task task = Task::classification;
  std::string target;                // its name
  std::vector<std::string> classes;  // at least two, each with a row
  std::vector<int> labels;           // for classes: by row, a position in `classes` or kUnlabelled
  std::vector<double> targets;       // for regression: by row; NaN where unlabelled
  // Other numbers that the labels came with (ash beside a state), by row; NaN where there is none.
  std::map<std::string, std::vector<double>> assays;
  // By row, from 0. Neighbouring rows are near copies, so a node that holds rows out to calibrate or
  // to stop early holds out whole parts. Each part has its share of every class where it can.
  std::vector<int> parts;

  std::span<const double> row(std::size_t position) const {
    return std::span(values).subspan(position * features.size(), features.size());
  }
};

// What a fitted node stores. The readers throw where an entry is missing or of another size.
struct FittedState {
  static constexpr std::size_t kAnySize = SIZE_MAX;

  std::map<std::string, std::vector<double>> number_entries;
  std::map<std::string, std::vector<std::string>> text_entries;

  const std::vector<double>& numbers(const std::string& name, std::size_t size = kAnySize) const;
  double number(const std::string& name) const { return numbers(name, 1)[0]; }
  const std::vector<std::string>& texts(const std::string& name, std::size_t size = kAnySize) const;
};

// Finds a Dataset's features in records by name, so that columns may move or be added.
class FeatureReader {
 public:
  FeatureReader() = default;
  // Throws where a feature has no column.
  FeatureReader(const std::vector<std::string>& features, const Columns& columns);
  // One value a feature; NaN where empty.
  void read(const Record& record, std::span<double> values) const;

 private:
  struct Place {
    std::size_t column;
    std::size_t element;
  };
  std::vector<Place> places_;
};

// A node that learns: it takes a Record and gives a Record. Once its parameters are read, an instance
//   is fitted:   fit, save
//   or is used:  load, prepare, operator()
//   or, while a graph is checked without a model, gets only prepare. It then declares every column
//   that it might give.
// Several instances are fitted at once, so `fit` is deterministic and starts no threads.
class Trainable : public Node {
 public:
  // What the node predicts: `class` and `confidence`, or `estimate`. Empty for one that only transforms.
  virtual std::optional<Task> predicts() const { return std::nullopt; }
  virtual void fit(const Dataset& data) = 0;
  virtual void save(FittedState& state) const = 0;
  virtual void load(const FittedState& state) = 0;
};

}  // namespace oreflow
