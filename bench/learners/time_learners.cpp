// Times one node for compare.py. Usage: time_learners TYPE PARAMS FILE FEATURES TRAINING_ROWS
// FILE holds doubles: each row's features, then its class or target.
// Prints the seconds to fit (with save and load), the seconds to predict the other rows, and the score.
#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <fstream>
#include <iostream>
#include <oreflow/estimator.hpp>
#include <oreflow/testing.hpp>

namespace {

using oreflow::Dataset;
using oreflow::Record;
using oreflow::Task;

double cpu_s() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

// Without the harness, whose own work for a row is as much as a linear model's.
double total_score(const std::string& type, const oreflow::FittedState& fitted, const Dataset& data,
                   const std::vector<std::pair<Record, double>>& asked, double& seconds) {
  const auto entry =
      std::ranges::find_if(oreflow::exports(), [&](const auto& each) { return each.name == type; });
  const auto node = static_cast<const oreflow::NodeType*>(entry->create())->create();
  auto& model = dynamic_cast<oreflow::Estimator&>(*node);
  model.load(fitted);
  oreflow::testing::TestHost host;
  oreflow::Setup setup;
  for (const std::string& feature : data.features) setup.input_columns.push_back({feature});
  model.attach(host, setup);
  const oreflow::Sample sample;
  const double start_s = cpu_s();
  double score = 0;
  for (const auto& [record, truth] : asked) {
    oreflow::Verdict verdict;
    oreflow::Context context{sample, verdict};
    const oreflow::Cell answer = model(record, context)[0];
    if (data.task == Task::regression)
      score += std::abs(answer.number().value() - truth);
    else if (*answer.text() == data.classes.at(static_cast<std::size_t>(truth)))
      ++score;
  }
  seconds = std::min(seconds, cpu_s() - start_s);
  return score;
}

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
    const oreflow::testing::Harness model(type, arguments.at(2), data);
    fit_s = std::min(fit_s, cpu_s() - start_s);
    score = total_score(type, model.fitted, data, asked, predict_s);
  }
  std::cout << fit_s << ' ' << predict_s << ' ' << score / static_cast<double>(asked.size()) << '\n';
}

}  // namespace

int main(int count, char** arguments) try {
  // As the program does.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  time_node({arguments, arguments + count});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
