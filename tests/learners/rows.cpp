#include "rows.hpp"

#include <algorithm>
#include <cmath>
#include <learners/random.hpp>
#include <numbers>

namespace oreflow::testing {

Dataset classes_of(std::size_t features, std::vector<double> values, std::vector<int> labels) {
  Dataset data{.values = std::move(values), .target = "state", .labels = std::move(labels)};
  data.rows = data.labels.size();
  for (std::size_t i = 0; i < features; ++i) data.features.push_back("f" + std::to_string(i));
  for (int label = 0; label <= std::ranges::max(data.labels); ++label)
    data.classes.push_back("c" + std::to_string(label));
  std::map<int, int> sizes;
  std::map<int, int> seen;
  for (const int label : data.labels) ++sizes[label];
  for (const int label : data.labels) data.parts.push_back(5 * seen[label]++ / sizes[label]);
  return data;
}

Dataset numbers_of(std::size_t features, std::vector<double> values, std::vector<double> targets) {
  Dataset data = classes_of(features, std::move(values), std::vector<int>(targets.size()));
  data.task = Task::regression;
  data.classes.clear();
  data.labels.clear();
  data.targets = std::move(targets);
  return data;
}

Dataset blobs(std::size_t rows, std::size_t features, int classes, double distance, int seed) {
  learners::Random random(seed);
  std::vector<double> values;
  std::vector<int> labels;
  for (std::size_t row = 0; row < rows; ++row) {
    labels.push_back(static_cast<int>(row % classes));
    for (std::size_t i = 0; i < features; ++i) {
      const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
      values.push_back(radius * std::cos(2 * std::numbers::pi * random.uniform()) +
                       (i == row % classes ? distance : 0));
    }
  }
  return classes_of(features, std::move(values), std::move(labels));
}

Dataset as_numbers(const Dataset& data) {
  std::vector<double> targets(data.rows);
  for (std::size_t row = 0; row < data.rows; ++row)
    targets[row] = 5 + 2 * data.row(row)[0] - data.row(row)[1];
  return numbers_of(data.features.size(), data.values, targets);
}

Record record_of(std::span<const double> values) {
  Record record;
  for (std::size_t i = values.size(); i-- > 0;) record.set(i, values[i]);
  return record;
}

int class_of(const Result& result) { return std::stoi(result["class"].text()->substr(1)); }

double accuracy(Harness& model, const Dataset& data) {
  double right = 0;
  for (std::size_t row = 0; row < data.rows; ++row)
    right += class_of(model(record_of(data.row(row)))) == data.labels[row] ? 1 : 0;
  return right / static_cast<double>(data.rows);
}

std::vector<std::string> family(std::string_view prefix) {
  std::vector<std::string> types = TestHost().service_names(kNodeInterface);
  std::erase_if(types, [&](const std::string& type) { return !type.starts_with(prefix); });
  return types;
}

std::string error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "";
}

}  // namespace oreflow::testing
