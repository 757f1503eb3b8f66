// The nodes of the graph `grade`, together.
#include <opencv2/imgcodecs.hpp>
#include <oreflow/frame.hpp>
#include <oreflow/testing.hpp>
#include <set>

#include "measuring.hpp"
#include "support/files.hpp"

namespace oreflow::testing {
namespace {

struct Example {
  cv::Mat picture;
  int label;
};
using Examples = std::vector<Example>;

std::vector<double> describe(const cv::Mat& picture) {
  const Frame frame(picture);
  std::vector<double> values = features("features.chromaticity", frame);
  for (const std::vector<double>& more :
       {features("features.bandpass", frame),
        features("features.local_patterns", frame, "{finest: 2, scales: 3}")})
    values.insert(values.end(), more.begin(), more.end());
  return values;
}

// One picture a clip.
Dataset dataset_of(const Examples& examples, const std::vector<std::string>& classes) {
  Dataset data{.rows = examples.size(), .classes = classes};
  for (const Example& example : examples) {
    const std::vector<double> values = describe(example.picture);
    data.values.insert(data.values.end(), values.begin(), values.end());
    data.parts.push_back(
        static_cast<int>(std::count(data.labels.begin(), data.labels.end(), example.label) % 5));
    data.labels.push_back(example.label);
  }
  while (data.features.size() < data.values.size() / data.rows)
    data.features.push_back("x" + std::to_string(data.features.size()));
  return data;
}

cv::Mat relit_as_jpeg(const cv::Mat& picture, double light) {
  std::vector<uint8_t> file;
  cv::imencode(".jpg", picture * light, file);
  return cv::imdecode(file, cv::IMREAD_COLOR);
}

double accuracy(Harness& model, const Examples& examples, const std::vector<std::string>& classes,
                double light) {
  double right = 0;
  for (const Example& example : examples) {
    Record record;
    std::size_t column = 0;
    for (const double value : describe(relit_as_jpeg(example.picture, light))) record.set(column++, value);
    right += *model(record)["class"].text() == classes[example.label];
  }
  return right / examples.size();
}

TEST(Recognition, TellsTheGradesOfLaterClipsInThreeLights) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::vector<std::string> grades{"low", "medium", "high"};
  Examples earlier, later;
  for (int grade = 0; grade < 3; ++grade) {
    const std::set<std::filesystem::path> clips(
        std::filesystem::directory_iterator(shared_data("grades/" + grades[grade])), {});
    int seen = 0;
    for (const auto& clip : clips)
      (seen++ < 30 ? earlier : later).push_back({cv::imread(clip / "5.jpg"), grade});
  }
  Harness model("classify.svm", "{c: 10}", dataset_of(earlier, grades));
  for (const double light : {0.8, 1.0, 1.2}) EXPECT_GE(accuracy(model, later, grades, light), 0.94) << light;
}

TEST(Recognition, TellsSimulatedStatesInThreeLights) {
  const std::vector<std::string> states{"normal", "overdose", "underdose", "low-level"};
  Harness source("source.frames",
                 "{uri: 'sim:froth?states=antimony&clips=60&frames=1&width=480&height=360'}");
  Examples earlier, later;
  for (int clip = 0; clip < 60; ++clip)
    (clip < 40 ? earlier : later).push_back({source.read().value().get<Frame>().bgr(), clip % 4});
  Harness model("classify.svm", "{c: 10}", dataset_of(earlier, states));
  for (const double light : {0.8, 1.0, 1.2}) EXPECT_GE(accuracy(model, later, states, light), 0.85) << light;
}

}  // namespace
}  // namespace oreflow::testing
