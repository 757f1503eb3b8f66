// What holds for every classifier and regressor.
#include <gmock/gmock.h>

#include <cmath>
#include <future>
#include <oreflow/estimator.hpp>

#include "rows.hpp"

namespace oreflow::testing {
namespace {

using ::testing::HasSubstr;

class Member : public ::testing::TestWithParam<std::string> {
 protected:
  static bool classifies() { return GetParam().starts_with("classify."); }
  static Dataset for_task(const Dataset& data) { return classifies() ? data : as_numbers(data); }
  static Harness fitted_on(const Dataset& data) { return {GetParam(), "{}", data}; }
  static std::string answer() { return classifies() ? "class" : "estimate"; }
  static std::unique_ptr<Node> unfitted() {
    const auto entry =
        std::ranges::find_if(exports(), [](const OreflowExport& each) { return each.name == GetParam(); });
    return static_cast<const NodeType*>(entry->create())->create();
  }

  // Accuracy, or the share of the variance that is explained.
  static double score(Harness& model, const Dataset& data) {
    if (classifies()) return accuracy(model, data);
    double errors = 0;
    double sum = 0;
    double squares = 0;
    for (std::size_t row = 0; row < data.rows; ++row) {
      errors += std::pow(model(record_of(data.row(row)))["estimate"].number().value() - data.targets[row], 2);
      sum += data.targets[row];
      squares += std::pow(data.targets[row], 2);
    }
    return 1 - errors / (squares - sum * sum / static_cast<double>(data.rows));
  }

  const Dataset data_ = for_task(blobs(150, 4, 3, 5));
};

TEST_P(Member, LearnsWhateverTheUnitsAndWithCopiedFeatures) {
  const auto awkward = [](int seed) {
    Dataset data = for_task(blobs(150, 5, 3, 5, seed));
    for (std::size_t row = 0; row < data.rows; ++row) {
      double* values = &data.values[row * 5];
      values[3] = values[0];
      values[4] = values[0] - values[1];
      values[0] = 1e9 + 1e3 * values[0];
      values[1] *= 1e-12;
    }
    return data;
  };
  Harness model = fitted_on(awkward(0));
  EXPECT_GT(score(model, awkward(1)), 0.95);
}

TEST_P(Member, FitsTheSameInParallelAndInSilence) {
  ::testing::internal::CaptureStdout();
  const auto fit = [&] { return fitted_on(data_).fitted.number_entries; };
  auto other = std::async(std::launch::async, fit);
  const bool same = fit() == other.get();
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), "");
  EXPECT_TRUE(same);
}

TEST_P(Member, OnlyTheMixtureLearnsFromUnlabelledRows) {
  Dataset more = data_;
  more.values.insert(more.values.end(), {9, 9, 9, 9});
  more.parts.push_back(0);
  ++more.rows;
  if (classifies())
    more.labels.push_back(Dataset::kUnlabelled);
  else
    more.targets.push_back(NAN);
  EXPECT_EQ(fitted_on(more).fitted.number_entries == fitted_on(data_).fitted.number_entries,
            GetParam() != "classify.gmm");
}

TEST_P(Member, FlagsGapsAndStrangeInputs) {
  Dataset gappy = data_;
  gappy.values[3] = NAN;
  Harness model = fitted_on(gappy);
  const Result whole = model(Record{{0, 5}, {1, 0}, {2, 0}, {3, model.fitted.numbers("input.mean")[3]}});
  EXPECT_EQ(whole.verdict.quality, Quality::good);

  const Result gap = model(Record{{0, 5}, {1, 0}, {2, 0}});
  EXPECT_EQ(gap[answer()], whole[answer()]);
  EXPECT_EQ(gap.verdict.quality, Quality::uncertain);
  EXPECT_THAT(gap.verdict.reason, HasSubstr("empty f3"));

  const Result nothing = model(Record{});
  EXPECT_TRUE(nothing[answer()].empty());
  EXPECT_EQ(nothing.verdict.quality, Quality::uncertain);

  const Result wild = model(Record{{0, 5}, {1, 0}, {2, -1e308}, {3, 0}});
  EXPECT_FALSE(wild[answer()].empty());
  EXPECT_EQ(wild.verdict.reason, "unlike the training data: f2 is too low");
}

TEST_P(Member, LearnsFromTwoRowsAndFromRowsThatAreAlike) {
  for (const std::vector<double>& values : {std::vector<double>{0, 1, 1, 0}, {3, NAN, 3, NAN}}) {
    const Dataset data = classifies() ? classes_of(2, values, {0, 1}) : numbers_of(2, values, {7, 7});
    EXPECT_FALSE(fitted_on(data)(Record{{0, 1}, {1, 0}})[answer()].empty());
  }
}

TEST_P(Member, RefusesTheOtherTask) {
  const Dataset other = classifies() ? as_numbers(data_) : blobs(30, 4, 3, 5);
  EXPECT_THAT(error_of([&] { fitted_on(other); }), HasSubstr("the target is a"));
}

// A state that loads must be safe to run, which a build with sanitizers checks.
TEST_P(Member, ADamagedStateIsAnErrorOrHarmless) {
  const FittedState state = fitted_on(for_task(blobs(12, 4, 3, 5))).fitted;
  const auto use = [&](const FittedState& damaged) {
    return error_of([&] {
      const std::unique_ptr<Node> node = unfitted();
      auto& model = dynamic_cast<Estimator&>(*node);
      model.load(damaged);
      TestHost host;
      oreflow::Setup setup{.input_columns = {{"f0"}, {"f1"}, {"f2"}, {"f3"}}};
      model.attach(host, setup);
      Verdict verdict;
      const Sample sample;
      Context context{sample, verdict};
      model(record_of(data_.row(0)), context);
    });
  };
  ASSERT_EQ(use(state), "");
  for (const auto& entry : state.number_entries) {
    FittedState damaged = state;
    std::vector<double>& numbers = damaged.number_entries[entry.first];
    for (const double wrong : {-1.0, 0.0, 0.5, 3.0, 1e9, 1e308}) {
      for (const std::size_t position : {std::size_t{0}, numbers.size() - 1}) {
        numbers = entry.second;
        numbers[position] = wrong;
        use(damaged);
      }
    }
    numbers = entry.second;
    numbers[0] = NAN;
    EXPECT_THAT(use(damaged), HasSubstr(entry.first));
    numbers.clear();
    EXPECT_NE(use(damaged), "") << entry.first;
    damaged.number_entries.erase(entry.first);
    EXPECT_THAT(use(damaged), HasSubstr(entry.first));
  }
}

class ClassifierMember : public Member {};

TEST_P(ClassifierMember, ConfidenceIsNearTheShareThatIsRight) {
  Harness model = fitted_on(blobs(600, 4, 3, 2));
  const Dataset later = blobs(600, 4, 3, 2, 1);
  double sum = 0;
  for (std::size_t row = 0; row < later.rows; ++row)
    sum += model(record_of(later.row(row)))["confidence"].number().value();
  EXPECT_NEAR(sum / 600, accuracy(model, later), 0.1);
}

TEST_P(ClassifierMember, BalanceFindsMoreOfARareClass) {
  // A forest's leaves must be mixed for weights to count.
  const bool forest = GetParam().ends_with("forest") || GetParam().ends_with("trees");
  const std::string more = forest ? "leaf_rows: 10" : GetParam() == "classify.gmm" ? "mapping: clamped" : "";
  Dataset data = blobs(800, 2, 2, 1);
  for (std::size_t row = 1; row < data.rows; row += 2)
    if (row % 16 != 1) data.labels[row] = Dataset::kUnlabelled;
  const Dataset later = blobs(400, 2, 2, 1, 1);
  Harness plain(GetParam(), "{" + more + "}", data);
  Harness balanced(GetParam(), "{balance: true, " + more + "}", data);
  int gained = 0;
  for (std::size_t row = 1; row < later.rows; row += 2)
    gained += class_of(balanced(record_of(later.row(row)))) - class_of(plain(record_of(later.row(row))));
  EXPECT_GT(gained, 20);
}

std::string name_of(const ::testing::TestParamInfo<std::string>& info) {
  return info.param.substr(info.param.find('.') + 1);
}
INSTANTIATE_TEST_SUITE_P(Classify, Member, ::testing::ValuesIn(family("classify.")), name_of);
INSTANTIATE_TEST_SUITE_P(Regress, Member, ::testing::ValuesIn(family("regress.")), name_of);
INSTANTIATE_TEST_SUITE_P(Classify, ClassifierMember, ::testing::ValuesIn(family("classify.")), name_of);

}  // namespace
}  // namespace oreflow::testing
