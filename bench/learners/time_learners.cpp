// Times one node for compare.py. Usage: time_learners TYPE PARAMS FILE FEATURES TRAINING_ROWS
// FILE holds doubles: each row's features, then its class or target.
// Prints the seconds to fit (with save and load), the seconds to predict the other rows, and the score.
#include <cmath>
#include <ctime>
#include <fstream>
#include <iostream>
#include <oreflow/testing.hpp>

namespace {

using oreflow::Dataset;
using oreflow::Record;
using oreflow::Task;

double cpu_s() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

void time_node(const std::vector<std::string>& arguments) {
  const std::string& type = arguments.at(1);
  const std::size_t features = std::stoul(arguments.at(4));
  Dataset data{.rows = std::stoul(arguments.at(5)),
               .task = type.starts_with("classify.") ? Task::classification : Task::regression};
  for (std::size_t i = 0; i < features; ++i) data.features.push_back("f" + std::to_string(i));
  std::vector<std::pair<Record, double>> asked;
  std::ifstream file(arguments.at(3), std::ios::binary);
  std::vector<double> row(features + 1);
  while (file.read(reinterpret_cast<char*>(row.data()), static_cast<long>(row.size() * sizeof(double)))) {
    if (data.parts.size() == data.rows) {
      asked.emplace_back(Record(), row.back());
      for (std::size_t i = 0; i < features; ++i) asked.back().first.set(i, row[i]);
      continue;
    }
    data.values.insert(data.values.end(), row.begin(), row.end() - 1);
    data.parts.push_back(static_cast<int>(5 * data.parts.size() / data.rows));
    data.targets.push_back(row.back());
    data.labels.push_back(static_cast<int>(row.back()));
    while (static_cast<int>(data.classes.size()) <= data.labels.back())
      data.classes.push_back(std::to_string(data.classes.size()));
  }

  double fit_s = INFINITY;
  double predict_s = INFINITY;
  double score = 0;
  for (int round = 0; round < 3; ++round) {
    const double start_s = cpu_s();
    oreflow::testing::Harness model(type, arguments.at(2), data);
    const double fitted_s = cpu_s();
    score = 0;
    for (const auto& [record, truth] : asked)
      score +=
          data.task == Task::classification
              ? (*model(record)["class"].text() == data.classes.at(static_cast<std::size_t>(truth)) ? 1 : 0)
              : std::abs(model(record)["estimate"].number().value() - truth);
    predict_s = std::min(predict_s, cpu_s() - fitted_s);
    fit_s = std::min(fit_s, fitted_s - start_s);
  }
  std::cout << fit_s << ' ' << predict_s << ' ' << score / static_cast<double>(asked.size()) << '\n';
}

}  // namespace

int main(int count, char** arguments) try {
  time_node({arguments, arguments + count});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
