#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "learning/folds.hpp"
#include "learning/scores.hpp"

namespace oreflow::core {
namespace {

struct Case {
  Measured measured;
  Labels labels{.classes = {"a", "b", "c"}};

  void add(std::uint64_t clip, double truth, std::optional<double> time_s = {}) {
    measured.samples.push_back({{.time_s = time_s}, measured.samples.size(), clip});
    labels.truth.push_back(truth);
  }
  Rows rows() const { return all_rows(labels.truth.size()); }
  Folds folds(int wanted) const {
    return make_folds(measured.samples, labels, rows(), wanted, Split::automatic);
  }
};

TEST(Folds, NeverSplitAClipAndAlwaysTrainOnEveryClass) {
  std::mt19937 random(11);
  for (int trial = 0; trial < 200; ++trial) {
    Case data;
    std::uint64_t clip = 0;
    for (const double truth : {0.0, 1.0, 2.0, std::nan("")})
      for (auto clips = 2 + random() % 8; clips-- > 0; ++clip)
        for (auto frames = 1 + random() % 5; frames-- > 0;) data.add(clip, truth);
    const Folds folds = data.folds(static_cast<int>(2 + random() % 9));
    ASSERT_EQ(folds.split, Split::clip);
    std::vector<int> times_tested(data.rows().size());
    for (int fold = 0; fold < folds.count; ++fold) {
      std::set<std::uint64_t> clips;
      std::set<double> classes;
      for (const std::size_t row : folds.training(data.rows(), fold, data.measured)) {
        clips.insert(data.measured.samples[row].clip);
        if (data.labels.has(row)) classes.insert(data.labels.truth[row]);
      }
      EXPECT_EQ(classes.size(), 3);
      EXPECT_TRUE(clips.contains(clip - 1)) << "unlabelled clips are always learned from";
      for (const std::size_t row : folds.test(data.rows(), fold, data.labels)) {
        EXPECT_FALSE(clips.contains(data.measured.samples[row].clip));
        ++times_tested[row];
      }
    }
    for (const std::size_t row : data.rows()) ASSERT_EQ(times_tested[row], data.labels.has(row) ? 1 : 0);
  }
}

TEST(Folds, AreBlockedWithinEachClassOfATable) {
  Case data;
  for (int row = 0; row < 30; ++row) data.add(0, std::floor(row / 10.0));
  EXPECT_EQ(data.folds(5).test(data.rows(), 1, data.labels), (Rows{2, 3, 12, 13, 22, 23}));
}

TEST(Folds, InTimeKeepTheirGapWhereEachAssayIsAClip) {
  Case data{.labels = {.task = Task::regression}};
  for (int row = 0; row < 40; ++row) data.add(row, row % 7, row * 3600.0);
  for (Sample& sample : data.measured.samples) sample.wall_clock = true;
  Rows expected = data.rows();
  std::erase_if(expected, [](std::size_t row) { return row >= 9 && row <= 20; });
  EXPECT_EQ(data.folds(4).training(data.rows(), 1, data.measured), expected);
}

TEST(Folds, InTimeShareNoWindow) {
  for (const std::size_t samples : {0, 30}) {
    Case data{.measured = {.lookback_samples = samples, .lookback_s = samples > 0 ? 0.0 : 15.0},
              .labels = {.task = Task::regression}};
    for (int row = 0; row < 400; ++row) data.add(0, row % 7, row * 0.5);
    const Folds folds = data.folds(4);
    ASSERT_EQ(folds.split, Split::time);
    const Rows test = folds.test(data.rows(), 1, data.labels);
    EXPECT_EQ(std::pair(test.front(), test.back()), (std::pair<std::size_t, std::size_t>(100, 199)));
    Rows expected = data.rows();
    std::erase_if(expected, [](std::size_t row) { return row > 70 && row < 229; });
    EXPECT_EQ(folds.training(data.rows(), 1, data.measured), expected);
  }
}

std::vector<Prediction> pairs(const std::vector<double>& truth, const std::vector<double>& predicted) {
  std::vector<Prediction> predictions;
  for (std::size_t i = 0; i < truth.size(); ++i)
    predictions.push_back({.truth = truth[i], .predicted = predicted[i]});
  return predictions;
}

TEST(Scores, F1IsTheHarmonicMeanOfTheMacroMeans) {
  const Scores scores = score(pairs({0, 0, 0, 0, 1, 1}, {0, 0, 1, 1, 1, 1}), Task::classification, 3);
  EXPECT_DOUBLE_EQ(scores.accuracy, 4.0 / 6);
  EXPECT_DOUBLE_EQ(scores.macro_precision, 0.75);
  EXPECT_DOUBLE_EQ(scores.macro_recall, 0.75);
  EXPECT_DOUBLE_EQ(scores.f1, 0.75) << "the mean of the classes' own F1 would be 2/3";
  EXPECT_EQ(scores.confusion[0][1], 2);
}

// Tables 5 to 7 of the MRMR-SSGMM paper, for its SVM.
TEST(Scores, MatchAPublishedAccuracyAndMacroRecall) {
  const std::vector<int> tested{54, 51, 41, 44, 34};
  const std::vector<int> right{51, 48, 36, 44, 29};
  std::vector<Prediction> predictions;
  for (int label = 0; label < 5; ++label)
    for (int row = 0; row < tested[label]; ++row)
      predictions.push_back(
          {.truth = 1.0 * label, .predicted = 1.0 * (row < right[label] ? label : (label + 1) % 5)});
  const Scores scores = score(predictions, Task::classification, 5);
  EXPECT_NEAR(scores.accuracy, 0.9286, 5e-5);
  EXPECT_NEAR(scores.macro_recall, 0.9233, 5e-5);
}

TEST(Scores, OfNumbersFollowTheirFormulas) {
  const Scores scores = score(pairs({1, 2, 3, 6}, {2, 2, 1, 6}), Task::regression, 0);
  EXPECT_DOUBLE_EQ(scores.rmse, std::sqrt(5.0 / 4));
  EXPECT_DOUBLE_EQ(scores.mae, 0.75);
  EXPECT_DOUBLE_EQ(scores.mape, 100 * (1 + 2.0 / 3) / 4);
  EXPECT_DOUBLE_EQ(scores.r2, 1 - 5.0 / 14);
  EXPECT_TRUE(std::isnan(score(pairs({0.1, 0.1, 0.1}, {1, 2, 3}), Task::regression, 0).r2));
}

}  // namespace
}  // namespace oreflow::core
