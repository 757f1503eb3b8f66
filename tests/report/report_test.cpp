#include "report/report.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <opencv2/imgcodecs.hpp>

#include "report/statistics.hpp"
#include "report/tsne.hpp"

namespace oreflow::core {
namespace {

using namespace ::testing;
using Numbers = std::vector<double>;

// The last feature follows the truth, and the others are noise. Every tenth answer is wrong.
Evaluation example(Task task, std::size_t rows, std::size_t features, std::size_t classes = 2) {
  Evaluation evaluation{
      .input = "froth", .wall_clock = true, .task = task, .target = "state", .method = "5 folds"};
  for (std::size_t name = 0; name < classes; ++name) evaluation.classes.push_back("c" + std::to_string(name));
  GraphVerdict verdict{.graph = "mine", .scores = {.rows = rows, .accuracy = 0.9, .rmse = 0.3, .mape = NAN}};
  verdict.scores.confusion.assign(classes, std::vector<std::size_t>(classes));
  verdict.rivals = {{"last assay", {.rows = rows, .accuracy = 0.5, .rmse = 0.6}}};
  for (std::size_t name = 0; name < features; ++name) verdict.features.push_back("f" + std::to_string(name));
  cv::RNG random(7);
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t truth = row % classes;
    const std::size_t said = row % 10 == 0 ? (truth + 1) % classes : truth;
    ++verdict.scores.confusion[truth][said];
    verdict.predictions.push_back(
        {row, "a.jpg", 1.7e9 + 60.0 * row, 0, 1.0 * truth, 1.0 * said, 0.8, row % 3});
    for (std::size_t feature = 1; feature <= features; ++feature)
      verdict.values.push_back(random.gaussian(0.1) + (feature == features ? truth : 0));
  }
  verdict.sweep = {{1, 0.8}, {2, 0.9}};
  verdict.worst = {0};
  evaluation.graphs = {verdict};
  return evaluation;
}

TEST(Report, VerdictSaysWhenARivalWins) {
  for (const Task task : {Task::classification, Task::regression}) {
    Evaluation evaluation = example(task, 10, 1);
    EXPECT_THAT(html_report(evaluation),
                AllOf(HasSubstr("It does better than"), Not(HasSubstr("simulated"))));
    evaluation.simulated = true;
    evaluation.graphs[0].rivals.push_back({"training mean", {.accuracy = 0.9, .rmse = 0.3}});
    EXPECT_THAT(html_report(evaluation), AllOf(ContainsRegex("Do not rely on it[^\n]*training mean"),
                                               HasSubstr("The data is simulated")));
  }
}

TEST(Report, RanksTheTellingFeatureFirstAndIsRepeatable) {
  for (const Task task : {Task::classification, Task::regression}) {
    Evaluation evaluation = example(task, 30, 2048);
    evaluation.graphs[0].selected = {"f5", "f2047"};
    const std::string html = html_report(evaluation);
    EXPECT_THAT(html, AllOf(ContainsRegex("<td>1\\. f2047<[^\n]*pick 2"), ContainsRegex(" f5<[^\n]*pick 1")));
    EXPECT_EQ(html, html_report(evaluation));
  }
}

TEST(Report, UsersTextStaysText) {
  const std::string text = "\"><blink>";
  for (const Task task : {Task::classification, Task::regression}) {
    Evaluation evaluation = example(task, 20, 2, 10);
    GraphVerdict& verdict = evaluation.graphs[0];
    evaluation.input = evaluation.target = evaluation.method = evaluation.classes[0] = text;
    verdict.graph = verdict.features[0] = verdict.rivals[0].name = text;
    verdict.predictions[0].source = verdict.predictions[10].source = text;
    verdict.warnings = verdict.chosen = verdict.selected = {text};
    verdict.left_out[text] = 1;
    verdict.worst = {0, 10};
    verdict.pictures[0] = cv::Mat::zeros(1, 1, CV_8UC3);
    evaluation.graphs.push_back(verdict);
    EXPECT_THAT(html_report(evaluation), AllOf(Not(HasSubstr("<blink")), HasSubstr("&#34;&#62;&#60;blink")));
  }
}

TEST(Report, GapsAndConstantsLeaveNoNaN) {
  for (const Task task : {Task::classification, Task::regression}) {
    for (const double value : {NAN * 1.0, 0.0, 1e300}) {
      Evaluation evaluation = example(task, 10, 3, 50);
      GraphVerdict& verdict = evaluation.graphs[0];
      std::ranges::fill(verdict.values, value);
      verdict.sweep = {{1, NAN}, {2, NAN}};
      for (Prediction& prediction : verdict.predictions) prediction.truth = prediction.predicted = 1;
      EXPECT_THAT(html_report(evaluation), AllOf(HasSubstr("t-SNE"), Not(ContainsRegex("\\b(nan|inf)\\b"))))
          << value;
    }
    EXPECT_THAT(html_report({.task = task, .graphs = {{}}}),
                AllOf(HasSubstr("No row"), Not(HasSubstr("<svg"))));
  }
}

TEST(Report, SizeDoesNotGrowWithTheRows) {
  EXPECT_LT(html_report(example(Task::regression, 200'000, 1)).size(), 500'000);
}

TEST(Report, PictureDecodesToItsColour) {
  Evaluation evaluation = example(Task::classification, 10, 1);
  const cv::Mat picture(24, 33, CV_8UC3, cv::Scalar(200, 100, 30));
  evaluation.graphs[0].pictures[0] = picture;
  const std::string html = html_report(evaluation);
  const std::size_t start = html.find("base64,") + 7;
  const std::string letters = html.substr(start, html.find('"', start) - start);
  ASSERT_EQ(letters.size() % 4, 0);
  namespace iterators = boost::archive::iterators;
  using Decoder = iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6>;
  const std::vector<uchar> jpeg(Decoder(letters.data()), Decoder(letters.data() + letters.size()));
  EXPECT_LE(cv::norm(cv::imdecode(jpeg, cv::IMREAD_COLOR), picture, cv::NORM_INF), 3);
}

TEST(Statistics, MatchTheirFormulas) {
  // Means 2 and 6: between, 24 on one degree of freedom; within, 4 on four.
  EXPECT_DOUBLE_EQ(report::f_score(Numbers{1, 2, 3, 5, 6, 7, NAN}, Numbers{0, 0, 0, 1, 1, 1, 1}), 24);
  EXPECT_DOUBLE_EQ(report::correlation(Numbers{1, 2, 3, NAN}, Numbers{3, 1, 2, 9}), -0.5);
  EXPECT_THAT(report::correlation(Numbers{1, 1}, Numbers{1, 2}), IsNan());
}

TEST(Tsne, KeepsNeighbours) {
  // Three rings in 12 dimensions, each in a plane of its own and all about one centre.
  constexpr int kPerRing = 60;
  cv::Mat_<float> rows = cv::Mat::zeros(3 * kPerRing, 12, CV_32F);
  for (int row = 0; row < rows.rows; ++row) {
    rows(row, 2 * (row / kPerRing)) = std::cos(2 * CV_PI * row / kPerRing);
    rows(row, 2 * (row / kPerRing) + 1) = std::sin(2 * CV_PI * row / kPerRing);
  }
  const std::vector<report::Point> points = report::tsne(rows);
  int kept = 0;
  for (int row = 0; row < rows.rows; ++row) {
    Numbers distances;
    for (const report::Point& other : points)
      distances.push_back(std::hypot(other.x - points[row].x, other.y - points[row].y));
    distances[row] = INFINITY;
    const int nearest = std::ranges::min_element(distances) - distances.begin();
    if (cv::norm(rows.row(row), rows.row(nearest)) < 1.01 * 2 * CV_PI / kPerRing) ++kept;
  }
  EXPECT_GE(kept, 0.95 * rows.rows);
}

}  // namespace
}  // namespace oreflow::core
