// Against scikit-learn on the same rows. tools/reference_values/learners.py prints reference.txt.
#include <cmath>
#include <iterator>
#include <sstream>
#include <support/files.hpp>

#include "rows.hpp"

namespace oreflow::testing {
namespace {

constexpr std::size_t kFeatures = 7;
constexpr std::size_t kTrainingRows = 300;
constexpr std::size_t kTestRows = 100;

const std::vector<double>& reference(const std::string& name) {
  static const auto lines = [] {
    std::map<std::string, std::vector<double>> found;
    std::istringstream file(read_file(source_directory() / "tests/learners/reference.txt"));
    for (std::string key, rest; file >> key && std::getline(file, rest);) {
      std::istringstream numbers(rest);
      found[key].assign(std::istream_iterator<double>(numbers), {});
    }
    return found;
  }();
  return lines.at(name);
}

template <class T = double>
std::vector<T> first(const std::string& name, std::size_t count) {
  return {reference(name).data(), reference(name).data() + count};
}

Dataset training_classes() {
  return classes_of(kFeatures, first("values", kTrainingRows * kFeatures),
                    first<int>("labels", kTrainingRows));
}
Dataset training_numbers() {
  return numbers_of(kFeatures, first("values", kTrainingRows * kFeatures), first("targets", kTrainingRows));
}
Record test_row(std::size_t row) {
  return record_of(std::span(reference("values")).subspan((kTrainingRows + row) * kFeatures, kFeatures));
}

struct Case {
  std::string name;
  std::string type;
  std::string params;
  double tolerance;  // of any one confidence, or estimate (the target's deviation is about 2)
  int other_classes = 0;
};

std::string network(const std::string& more) {
  return "{hidden: [25, 9], batch: 300, learning_rate: 0.01, decay: 0, epochs: 40, patience: 0, " + more +
         "}";
}

// The forests draw other random numbers, and libsvm stops at a tolerance. An SVM has no confidence to
// compare.
TEST(ScikitLearn, ClassifiersAgree) {
  for (const Case& each : std::vector<Case>{{"lda", "lda", "{shrinkage: 0}", 2e-5},
                                            {"lda_shrunk", "lda", "{}", 2e-5},
                                            {"naive_bayes", "naive_bayes", "{}", 2e-5},
                                            {"naive_bayes_balanced", "naive_bayes", "{balance: true}", 2e-5},
                                            {"knn", "knn", "{}", 2e-5},
                                            {"lssvm", "lssvm", "{}", 2e-5},
                                            {"gmm", "gmm", "{iterations: 20, tolerance: 0}", 2e-5},
                                            {"svm", "svm", "{}", NAN, 1},
                                            {"svm_balanced", "svm", "{balance: true}", NAN, 1},
                                            {"mlp_tanh", "mlp", network("activation: tanh"), 1e-3},
                                            {"mlp_relu", "mlp", network("activation: relu"), 1e-3},
                                            {"mlp_logistic", "mlp", network("activation: logistic"), 1e-3},
                                            {"mlp_balanced", "mlp", network("balance: true"), 1e-3},
                                            {"random_forest", "random_forest", "{trees: 1000}", 0.08, 3},
                                            {"extra_trees", "extra_trees", "{trees: 1000}", 0.08, 3}}) {
    Harness model("classify." + each.type, each.params, training_classes());
    int other_classes = 0;
    double worst = 0;
    for (std::size_t row = 0; row < kTestRows; ++row) {
      const Result result = model(test_row(row));
      other_classes += class_of(result) != reference(each.name + ".class")[row] ? 1 : 0;
      worst = std::max(
          worst, std::abs(result["confidence"].number().value() - reference(each.name + ".confidence")[row]));
    }
    EXPECT_LE(other_classes, each.other_classes) << each.name;
    EXPECT_FALSE(worst > each.tolerance) << each.name << " is off by " << worst;
  }
}

TEST(ScikitLearn, RegressorsAgree) {
  for (const Case& each : std::vector<Case>{{"ridge", "ridge", "{}", 1e-4},
                                            {"knn", "knn", "{}", 1e-4},
                                            {"lssvm", "lssvm", "{}", 1e-4},
                                            {"svr", "svr", "{}", 0.01},
                                            {"mlp", "mlp", network("activation: tanh"), 1e-3},
                                            {"random_forest", "random_forest", "{trees: 1000}", 0.2},
                                            {"extra_trees", "extra_trees", "{trees: 1000}", 0.2}}) {
    Harness model("regress." + each.type, each.params, training_numbers());
    double worst = 0;
    for (std::size_t row = 0; row < kTestRows; ++row)
      worst = std::max(worst, std::abs(model(test_row(row))["estimate"].number().value() -
                                       reference(each.name + ".estimate")[row]));
    EXPECT_LE(worst, each.tolerance) << each.name;
  }
}

TEST(ScikitLearn, MrmrRanksByTheSameInformation) {
  const auto order = [](const Dataset& data, const std::string& against) {
    const Harness selector("select.mrmr", "{keep: 7, bins: 5, against: " + against + "}", data);
    std::vector<double> positions;
    for (const ColumnInfo& column : selector.setup().output_columns)
      positions.push_back(std::stod(column.name.substr(1)));
    return positions;
  };
  Dataset classes = training_classes();
  classes.assays["ash"] = training_numbers().targets;
  classes.assays["zinc"].assign(classes.rows, NAN);
  EXPECT_EQ(order(classes, "lead"), reference("mrmr.classes"));
  EXPECT_EQ(order(classes, "zinc"), reference("mrmr.classes"));
  EXPECT_EQ(order(classes, "ash"), reference("mrmr.numbers"));
  EXPECT_EQ(order(training_numbers(), "lead"), reference("mrmr.numbers"));
}

}  // namespace
}  // namespace oreflow::testing
