// What is particular to one learner, to the selectors, or to the novelty check.
#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <cmath>
#include <learners/kernels.hpp>
#include <learners/quick_points.hpp>
#include <learners/random.hpp>
#include <numeric>
#include <oreflow/novelty.hpp>
#include <oreflow/sampling.hpp>
#include <set>
#include <sstream>
#include <support/files.hpp>

#include "rows.hpp"

namespace oreflow::testing {
namespace {

using learners::Matrix;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Matrix random_matrix(std::size_t rows, std::size_t columns, learners::Random& random) {
  Matrix matrix(rows, columns);
  for (double& value : matrix.values) value = random.uniform() - 0.5;
  return matrix;
}

TEST(Kernels, AProductEqualsThePlainSumExactly) {
  learners::Random random(0);
  for (int round = 0; round < 24; ++round) {
    const Matrix a = random_matrix(round % 4 == 0 ? 1 : 1 + random.below(140), 1 + random.below(300), random);
    const Matrix b = random_matrix(a.columns, 1 + random.below(round % 3 == 0 ? 150 : 20), random);
    const Matrix b_transposed(b.view().transposed());
    Matrix sum = random_matrix(a.rows, b.columns, random);
    Matrix expected = sum;
    for (std::size_t i = 0; i < a.rows; ++i)
      for (std::size_t j = 0; j < b.columns; ++j)
        for (std::size_t k = 0; k < a.columns; ++k) expected(i, j) += a(i, k) * b(k, j);
    learners::add_product(a.view(), round % 2 == 0 ? b.view() : b_transposed.view().transposed(), sum.view());
    EXPECT_TRUE(sum.values == expected.values) << round;
  }
}

TEST(Kernels, ExponentialsMatchTheLibrary) {
  std::vector<double> values(1003);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = -0.2 * static_cast<double>(i);
  learners::exponentiate(values);
  for (std::size_t i = 0; i < values.size(); ++i)
    EXPECT_NEAR(values[i] / std::exp(-0.2 * static_cast<double>(i)), 1, 1e-12);
}

TEST(Kernels, QuickDistancesMatchThePlainSumOnEveryInstructionSet) {
  learners::Random random(0);
  for (const std::size_t count : {1, 32, 77}) {
    const Matrix rows = random_matrix(count, 7, random);
    const Matrix from = random_matrix(1, 7, random);
    const learners::QuickPoints points(rows.view());
    const std::vector<float> distances = points.squared_distances(from.values);
    ASSERT_EQ(distances.size(), count);
    std::vector<float> kernel = distances;
    learners::to_gaussian(3, kernel);
    for (std::size_t row = 0; row < count; ++row) {
      double sum = 0;
      for (std::size_t i = 0; i < 7; ++i) sum += std::pow(rows(row, i) - from(0, i), 2);
      EXPECT_NEAR(distances[row], sum, 1e-6);
      EXPECT_NEAR(kernel[row], std::exp(-3 * sum), 2e-7);
    }
    hwy::SetSupportedTargetsForTest(HWY_STATIC_TARGET);
    EXPECT_EQ(points.squared_distances(from.values), distances);
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(Sampling, DoesNotBeatAgainstRowsThatTakeTurnsAndKeepsRareGroups) {
  std::vector<std::size_t> rows(100'000);
  std::iota(rows.begin(), rows.end(), 0);
  const auto kept = thinned(rows, 1000, [](std::size_t row) { return row >= 99'980 ? 1 : 0; });
  EXPECT_TRUE(std::ranges::is_sorted(kept));
  EXPECT_NEAR(kept.size(), 1000, 5);
  EXPECT_EQ(std::ranges::count_if(kept, [](std::size_t row) { return row >= 99'980; }), 5);
  for (std::size_t turn = 0; turn < 4; ++turn)
    EXPECT_NEAR(std::ranges::count(kept, turn, [](std::size_t row) { return row % 4; }), 250, 50);
}

TEST(Kernels, EveryInstructionSetGivesTheSameModel) {
  for (const char* type : {"classify.mlp", "classify.gmm", "classify.lssvm", "classify.svm"}) {
    const Dataset data = blobs(90, 11, 3, 2);
    const FittedState usual = Harness(type, "{}", data).fitted;
    hwy::SetSupportedTargetsForTest(HWY_STATIC_TARGET);
    const FittedState plainest = Harness(type, "{}", data).fitted;
    hwy::SetSupportedTargetsForTest(0);
    EXPECT_TRUE(usual.number_entries == plainest.number_entries) << type;
  }
}

TEST(Discriminant, LearnsFromMoreFeaturesThanRows) {
  Harness model("classify.lda", "{}", blobs(60, 300, 3, 8));
  EXPECT_GT(accuracy(model, blobs(90, 300, 3, 8, 1)), 0.95);
}

TEST(KernelMachines, RefuseTooManyRows) {
  const Dataset data = blobs(20'001, 2, 2, 1);
  EXPECT_THAT(error_of([&] { Harness("classify.svm", "{}", data); }),
              HasSubstr("at most 20000 rows, not 20001"));
  EXPECT_THAT(error_of([&] { Harness("regress.svr", "{}", as_numbers(data)); }),
              HasSubstr("at most 20000 rows"));
  EXPECT_THAT(error_of([&] { Harness("classify.lssvm", "{}", data); }), HasSubstr("at most 8000 rows"));
}

TEST(KernelMachines, MaxRowsThinsEveryClassButNotTheTrainingRange) {
  Dataset data = blobs(30'000, 2, 2, 4);
  data.classes.emplace_back("c2");
  data.labels[7] = 2;
  data.values[2 * 11] = 50;
  Harness model("classify.lssvm", "{max_rows: 200}", data);
  EXPECT_NEAR(model.fitted.numbers("vectors").size(), 2 * 200, 2 * 3);
  EXPECT_EQ(model.fitted.numbers("input.high")[0], 50);
  EXPECT_GT(accuracy(model, blobs(400, 2, 2, 4, 1)), 0.98);
}

// One row past the limit libsvm takes over, and that row changes little.
TEST(KernelMachines, AgreeWithLibsvmWhereItTakesOver) {
  const Dataset later = blobs(100, 2, 2, 3, 1);
  for (const bool classifies : {true, false}) {
    const auto fitted = [&](std::size_t rows) {
      Dataset data = blobs(rows, 2, 2, 3);
      for (std::size_t row = 0; row < 200; row += 2) data.labels[row] = 1;
      return classifies ? Harness("classify.svm", "{c: 1, balance: true}", data)
                        : Harness("regress.svr", "{c: 1, epsilon: 0.5}", as_numbers(data));
    };
    Harness own = fitted(4096);
    Harness library = fitted(4097);
    const char* column = classifies ? "confidence" : "estimate";
    for (std::size_t row = 0; row < later.rows; ++row)
      EXPECT_NEAR(own(record_of(later.row(row)))[column].number().value(),
                  library(record_of(later.row(row)))[column].number().value(), 0.03);
  }
}

TEST(Mixture, UnlabelledRowsMakeUpForFewLabels) {
  Dataset data = blobs(600, 4, 3, 5);
  const Dataset few = classes_of(4, {data.values.begin(), data.values.begin() + 6 * 4}, {0, 1, 2, 0, 1, 2});
  std::fill(data.labels.begin() + 6, data.labels.end(), Dataset::kUnlabelled);
  const Dataset later = blobs(300, 4, 3, 5, 1);
  for (const std::string mapping : {"majority", "clamped"}) {
    Harness with("classify.gmm", "{mapping: " + mapping + "}", data);
    Harness without("classify.gmm", "{mapping: " + mapping + "}", few);
    EXPECT_GT(accuracy(with, later), 0.98) << mapping;
    EXPECT_LT(accuracy(without, later), accuracy(with, later)) << mapping;
  }
}

TEST(Mixture, AClassMayHaveSeveralClusters) {
  Dataset data = blobs(400, 4, 4, 10);
  Dataset paired = data;
  paired.classes.resize(2);
  for (int& label : paired.labels) label %= 2;
  Harness model("classify.gmm", "{components: 4}", paired);
  std::set<std::pair<int, double>> homes;
  for (std::size_t row = 0; row < data.rows; ++row)
    homes.emplace(data.labels[row], model(record_of(data.row(row)))["cluster"].number().value());
  EXPECT_EQ(homes.size(), 4);
  EXPECT_EQ(accuracy(model, paired), 1);
  EXPECT_THAT(error_of([&] { Harness("classify.gmm", "{components: 3}", data); }), HasSubstr("4 classes"));
}

TEST(Mixture, ClampedLabelsOutweighTheClusters) {
  // Feature 0 has two clear clusters, but the class is the sign of feature 2.
  Dataset data = blobs(600, 3, 2, 8);
  for (std::size_t row = 0; row < data.rows; ++row) data.labels[row] = data.row(row)[2] > 0 ? 1 : 0;
  Harness clamped("classify.gmm", "{mapping: clamped}", data);
  Harness majority("classify.gmm", "{tolerance: 0, iterations: 1000}", data);
  EXPECT_GT(accuracy(clamped, data), 0.95);
  EXPECT_LT(accuracy(majority, data), 0.7);
}

TEST(Mlp, EarlyStoppingKeepsItFromLearningNoise) {
  const Dataset noise = blobs(200, 16, 4, 0);
  const std::string common = "{hidden: [25], learning_rate: 0.01, balance: true, patience: ";
  Harness stopped("classify.mlp", common + "20}", noise);
  Harness unstopped("classify.mlp", common + "0}", noise);
  EXPECT_LT(accuracy(stopped, noise), 0.6);
  EXPECT_GT(accuracy(unstopped, noise), 0.95);
}

TEST(Seeds, ChangeWhatIsRandom) {
  const Dataset data = blobs(60, 20, 3, 2);
  for (const char* type :
       {"classify.mlp", "classify.random_forest", "classify.extra_trees", "select.random"}) {
    const FittedState one = Harness(type, "{seed: 1}", data).fitted;
    const FittedState two = Harness(type, "{seed: 2}", data).fitted;
    EXPECT_FALSE(one.number_entries == two.number_entries && one.text_entries == two.text_entries) << type;
  }
}

TEST(Selectors, MrmrPassesOverACopy) {
  Dataset data = blobs(900, 6, 3, 3);
  for (std::size_t row = 0; row < data.rows; ++row) data.values[row * 6 + 3] = std::exp(data.row(row)[0]);
  const Harness selector("select.mrmr", "{keep: 3}", data);
  EXPECT_THAT(names_of(selector.setup().output_columns), ::testing::UnorderedElementsAre("f0", "f1", "f2"));
}

TEST(Selectors, KeepAllOfFewerAndPassOnTheirValues) {
  const Dataset data = blobs(40, 150, 2, 3);
  for (const char* type : {"select.mrmr", "select.random"}) {
    Harness selector(type, "{keep: 1000000}", data);
    ASSERT_EQ(selector.setup().output_columns.size(), 150);
    const Result result = selector(record_of(data.row(0)));
    for (std::size_t i = 0; i < 150; ++i) EXPECT_EQ(result[data.features[i]].number(), data.row(0)[i]);
    EXPECT_TRUE(selector(Record{})["f0"].empty());
    EXPECT_THAT(names_of(Harness(type, "{keep: 1}", oreflow::Setup{.input_columns = {{"a"}, {"b"}}})
                             .setup()
                             .output_columns),
                ElementsAre("a", "b"));
  }
}

TEST(Selectors, ColumnsAreKeptOrDroppedByName) {
  const auto selector = [](const std::string& params) {
    return Harness("select.columns", params, oreflow::Setup{.input_columns = {{"red"}, {"green"}, {"blue"}}});
  };
  EXPECT_THAT(names_of(selector("{drop: [green]}").setup().output_columns), ElementsAre("red", "blue"));
  EXPECT_THAT(names_of(selector("{keep: [blue, red]}").setup().output_columns), ElementsAre("blue", "red"));
  EXPECT_EQ(selector("{keep: [blue]}")(Record{{0, 1}, {2, 3}})["blue"].number(), 3);
  EXPECT_THAT(error_of([&] { selector("{keep: [bleu]}"); }), HasSubstr("blue"));
  EXPECT_THAT(error_of([&] { selector("{keep: [red], drop: [red]}"); }), HasSubstr("no column is left"));
}

// The share of `later`'s rows that are flagged, once the first `moved` features are raised by `shift`.
double flagged(const Dataset& known, const Dataset& later, std::size_t moved = 0, double shift = 0) {
  std::vector<std::size_t> rows(known.rows);
  std::iota(rows.begin(), rows.end(), 0);
  const Novelty novelty(known, rows);
  double count = 0;
  for (std::size_t row = 0; row < later.rows; ++row) {
    std::vector<double> values(later.row(row).begin(), later.row(row).end());
    for (std::size_t i = 0; i < moved; ++i) values[i] += shift;
    count += novelty.check(values) ? 1 : 0;
  }
  return count / static_cast<double>(later.rows);
}

TEST(Novelty, FlagsFewOrdinaryRowsAndAllForeignOnes) {
  for (const auto& [rows, features] : {std::pair(50, 4), {400, 1}, {400, 40}, {200, 2048}, {20'000, 10}}) {
    SCOPED_TRACE(std::to_string(rows) + " rows of " + std::to_string(features));
    const Dataset known = blobs(rows, features, 2, 0);
    const Dataset later = blobs(200, features, 2, 0, 1);
    EXPECT_LE(flagged(known, later), 0.02);
    EXPECT_EQ(flagged(known, later, 1, 12), 1);
    EXPECT_TRUE(features < 40 || flagged(known, later, features, 3) > 0.95);
  }
}

TEST(Novelty, FlagsValuesInRangeThatNeverGoTogether) {
  Dataset data = blobs(400, 70, 2, 0);
  for (std::size_t row = 0; row < data.rows; ++row)
    for (std::size_t i = 1; i < 70; ++i)
      data.values[row * 70 + i] = data.row(row)[0] + 0.1 * data.row(row)[i];
  Harness model("classify.naive_bayes", "{}", data);
  std::vector<double> values(70, 1.5);
  EXPECT_EQ(model(record_of(values)).verdict.quality, Quality::good);
  values[66] = -1.5;
  EXPECT_EQ(model(record_of(values)).verdict.reason, "unlike the training data: f66 is too low");
}

// One short training set may miss a long tail altogether, so the rate holds over many.
TEST(Novelty, FlagsFewRowsOfLongTailsOnAverage) {
  const auto log_normal = [](std::size_t rows, int seed) {
    Dataset data = blobs(rows, 8, 2, 0, seed);
    for (double& value : data.values) value = std::exp(value);
    return data;
  };
  for (const std::size_t rows : {20, 50, 200}) {
    double sum = 0;
    for (int seed = 0; seed < 50; ++seed) sum += flagged(log_normal(rows, seed), log_normal(200, 100 + seed));
    EXPECT_LE(sum / 50, 0.02) << rows;
  }
}

// The rows of eight-states.csv that lie in the given share of their state, or those that do not.
Dataset eight_states(double from, double to, bool inside) {
  constexpr std::size_t kFeatures = 38;
  constexpr int kRowsPerState = 52;
  std::istringstream file(read_file(shared_data("tables/eight-states.csv")));
  std::vector<double> values;
  std::vector<int> labels;
  std::string line;
  std::getline(file, line);
  for (int row = 0; std::getline(file, line); ++row) {
    const double place = static_cast<double>(row % kRowsPerState) / kRowsPerState;
    if ((place >= from && place < to) != inside) continue;
    std::istringstream cells(line);
    std::string cell;
    for (std::size_t i = 0; i < kFeatures && std::getline(cells, cell, ','); ++i)
      values.push_back(std::stod(cell));
    labels.push_back(row / kRowsPerState);
  }
  return classes_of(kFeatures, values, labels);
}

TEST(Novelty, FlagsFewLaterRowsOfRealFroth) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const double cut : {0.4, 0.5, 0.6, 0.7, 0.8}) {
    const Dataset known = eight_states(0, cut, true);
    const Dataset later = eight_states(0, cut, false);
    EXPECT_LE(flagged(known, later), 0.02) << cut;
    EXPECT_EQ(flagged(known, later, 1, 200), 1) << cut;
  }
}

}  // namespace
}  // namespace oreflow::testing
