#include <fmt/core.h>

#include <cmath>
#include <oreflow/testing.hpp>

#include "activation_map.hpp"
#include "preprocessing.hpp"
#include "support/program.hpp"
#include "tiny_model.hpp"

namespace oreflow::testing {
namespace {

using networks::ActivationMap;
using networks::Interpolation;
using networks::kAnySize;
using networks::Preprocessing;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;

// Red, green and blue are 0.8, 0.4 and 0.2.
const cv::Scalar kBrown(51, 102, 204);
Frame brown(cv::Size size = {40, 30}) { return Frame(cv::Mat(size, CV_8UC3, kBrown)); }
auto near(const std::vector<double>& values) {
  return ::testing::Pointwise(::testing::DoubleNear(1e-5), values);
}

// Expected: Pillow's Image.resize of the same picture.
TEST(Resample, EqualsPillow) {
  cv::Mat1b picture(9, 13);
  for (int y = 0; y < picture.rows; ++y)
    for (int x = 0; x < picture.cols; ++x) picture(y, x) = (x * x * 37 + y * 91 + x * y * 13) % 256;
  const auto resized = [&](cv::Size size, cv::Rect window, Interpolation interpolation) {
    return std::vector<int>(networks::resample(picture, size, window, interpolation).reshape(1, 1));
  };
  EXPECT_THAT(resized({4, 3}, {0, 0, 4, 3}, Interpolation::bicubic),
              ElementsAre(114, 141, 106, 117, 142, 133, 132, 125, 144, 135, 121, 161));
  EXPECT_THAT(resized({4, 3}, {0, 0, 4, 3}, Interpolation::bilinear),
              ElementsAre(117, 139, 109, 117, 138, 131, 133, 125, 147, 137, 122, 156));
  EXPECT_THAT(resized({30, 20}, {8, 7, 12, 1}, Interpolation::bicubic),
              ElementsAre(211, 238, 243, 197, 137, 92, 57, 39, 40, 58, 109, 146));
}

TEST(Preprocessing, CropsAsTimmDoes) {
  const Preprocessing crop({1, 3, 299, 299},
                           {{"oreflow.crop_mode", "center"}, {"oreflow.crop_pct", "0.875"}});
  // 800×600 becomes 454×341, of which columns 78 to 377 and rows 21 to 320 are kept.
  EXPECT_EQ(crop.view({800, 600}), cv::Rect(cv::Point(137, 36), cv::Point(665, 564)));
  EXPECT_EQ(crop.view({600, 800}), cv::Rect(cv::Point(36, 137), cv::Point(564, 665)));
  EXPECT_EQ(Preprocessing({1, 3, 299, 299}, {}).view({800, 600}), cv::Rect(0, 0, 800, 600));
}

TEST(Preprocessing, FollowsTheInputsLayout) {
  const auto is = [](float value) { return FloatNear(value, 1e-6F); };
  EXPECT_THAT(Preprocessing({1, 3, 1, 2}, {}).input_for(brown()),
              ElementsAre(is(0.8), is(0.8), is(0.4), is(0.4), is(0.2), is(0.2)));
  const std::vector<float> interleaved = Preprocessing({1, 2, 2, 3}, {}).input_for(brown());
  ASSERT_EQ(interleaved.size(), 12);
  for (int i = 0; i < 12; ++i) EXPECT_THAT(interleaved[i], is(0.8 / (1 << i % 3)));
  EXPECT_THAT(Preprocessing({1, 1, 1, 1}, {}).input_for(brown()),
              ElementsAre(FloatNear(0.299 * 0.8 + 0.587 * 0.4 + 0.114 * 0.2, 0.003)));
}

class Networks : public ProgramTest {
 protected:
  void SetUp() override { SKIP_WITHOUT_OPENVINO(); }

  std::string params(const TinyModel& model, const std::string& more = "") const {
    return fmt::format("{{path: '{}', precision: float32{}}}", model.write(folder_ / "tiny.onnx"), more);
  }
  std::vector<double> features(const TinyModel& model, const Frame& frame) const {
    return *Harness("features.network", params(model))(frame)["network_features"].vector();
  }
  void expect_refusal(const std::string& bytes, const std::string& words) const {
    write("bad.onnx", bytes);
    const Outcome outcome = shell("oreflow check antimony-faults --set backbone=bad.onnx");
    EXPECT_EQ(outcome.status, 2) << words;
    EXPECT_THAT(outcome.err, ::testing::AllOf(HasSubstr("cannot use bad.onnx"), HasSubstr(words)));
  }
};

TEST_F(Networks, TheModelsOwnPreprocessingIsAppliedToFramesOfAnySize) {
  const TinyModel model{.input = {kAnySize, 3, kAnySize, kAnySize},
                        .weights = {1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 2, 3},
                        .metadata = {{"oreflow.size", "6 8"},
                                     {"oreflow.crop_mode", "center"},
                                     {"oreflow.crop_pct", "0.9"},
                                     {"oreflow.mean", "0.5 0.2 0.4"},
                                     {"oreflow.std", "0.1 0.5 0.2"}}};
  Harness node("features.network", params(model));
  for (const cv::Size size : {cv::Size(1, 1), {16384, 1}, {1, 16384}, {7, 5}, {800, 600}})
    EXPECT_THAT(*node(brown(size))["network_features"].vector(), near({3, 0.4, -1, 3 + 0.8 - 3})) << size;
  EXPECT_THAT(node.host.messages, ::testing::IsEmpty());
}

TEST_F(Networks, AForeignModelRunsWithAWarningAndItsMapIsPooled) {
  Harness node("features.network", params({.outputs = {"map"}, .metadata = {}}));
  EXPECT_THAT(*node(brown())["network_features"].vector(), near({0.8, 0.4, 0.2}));
  EXPECT_THAT(node.host.messages, ElementsAre(HasSubstr("states no preprocessing")));
}

TEST_F(Networks, WhatLiesOutsideTheRegionIsNotSeen) {
  cv::Mat mask = cv::Mat::zeros(8, 8, CV_8U);
  mask.colRange(0, 2) = 1;
  const TinyModel model{.metadata = {{"oreflow.mean", "0.2 0 1"}}};
  EXPECT_THAT(features(model, brown({8, 8}).within({0, 0, 8, 8}, mask)), near({0.6 / 4, 0.4 / 4, -0.8 / 4}));
}

TEST_F(Networks, TheActivationMapIsDrawnWhereTheNetworkLooked) {
  cv::Mat picture = cv::Mat::zeros(8, 16, CV_8UC3);
  picture.at<cv::Vec3b>(2, 9) = {0, 0, 255};
  Harness node("features.network", params({.metadata = {{"oreflow.crop_mode", "center"}}}));
  const Result result = node(Frame(picture));
  const auto& map = result.get<ActivationMap>(1);
  EXPECT_NEAR(map.strength.at<float>(2, 5), std::sqrt(1.0 / 3), 1e-6);
  EXPECT_EQ(cv::countNonZero(map.strength), 1);

  cv::Mat3b canvas = cv::Mat3b::zeros(8, 16);
  map.draw(canvas);
  EXPECT_GT(canvas(2, 9)[2], canvas(2, 9)[0]);
  EXPECT_LT(canvas(6, 4)[2], canvas(6, 4)[0]);
  EXPECT_EQ(canvas(6, 3), cv::Vec3b());
  EXPECT_TRUE(Harness("features.network", params({.outputs = {"pooled"}}))(brown()).skipped(1));
}

TEST_F(Networks, TheClassifierNamesTheLargestOutput) {
  const TinyModel model{.weights = {0, 0, 1, 1, 0, 0},
                        .metadata = {{"oreflow.classes", "blue ore\nred ore"}}};
  const Result result = Harness("classify.network", params(model))(brown());
  EXPECT_EQ(*result["class"].text(), "red ore");
  EXPECT_NEAR(*result["confidence"].number(), 1 / (1 + std::exp(0.2 - 0.8)), 1e-6);
  const Result given =
      Harness("classify.network", params(model, ", classes: [a, b], scores: probabilities"))(brown());
  EXPECT_EQ(*given["class"].text(), "b");
  EXPECT_NEAR(*given["confidence"].number(), 0.8, 1e-6);
  EXPECT_THROW(Harness("classify.network", params(model, ", classes: [a, b, c]")), SettingError);
  EXPECT_THROW(Harness("classify.network",
                       params({.weights = {9, 0, 0, 1, 0, 0}}, ", scores: probabilities"))(brown()),
               std::runtime_error);
}

TEST_F(Networks, CheckRefusesABadModelByName) {
  const std::string sound = TinyModel().bytes();
  expect_refusal("", "empty");
  expect_refusal("<html>Not found</html>", "corrupt");
  expect_refusal(sound.substr(0, sound.size() / 2), "corrupt");
  expect_refusal(TinyModel{.weights = {NAN, 0, 0}}.bytes(), "not finite");
  expect_refusal(TinyModel{.activation = "Levitate"}.bytes(), "Levitate");
  expect_refusal(TinyModel{.input = {2, 3, 8, 8}}.bytes(), "wrong shape, 2x3x8x8");
  expect_refusal(TinyModel{.input = {1, 3, kAnySize, 8}}.bytes(), "wrong shape, 1x3x?x8");
  expect_refusal(TinyModel{.outputs = {"rows"}}.bytes(), "wrong shape, 1x3x64");
  expect_refusal(TinyModel{.metadata = {{"oreflow.std", "1 0 1"}}}.bytes(), "oreflow.std");
  expect_refusal(TinyModel{.external_weights = true}.bytes(), "another file");
  expect_refusal(TinyModel{.endless = true}.bytes(), "it has a Loop");
  expect_refusal(TinyModel{.activation = "src/Levitate"}.bytes(), "src/Levitate");
  refuse("oreflow check antimony-faults", 2,
         "oreflow-tools export inception_v3.tv_in1k --output models/inception_v3.onnx");
}

TEST_F(Networks, ATrainedModelFollowsItsBackbonesContentAndNotItsPath) {
  TinyModel().write(folder_ / "a.onnx");
  const std::string on =
      "antimony-faults-knn --model fitted --input "
      "'sim:froth?states=antimony&clips=8&frames=3&width=96&height=64'";
  succeed("oreflow train " + on + " --set backbone=a.onnx; mv a.onnx b.onnx");
  const std::string run = "oreflow run " + on + " --set backbone=b.onnx";
  const std::string rows = succeed(run + " --threads 1");
  EXPECT_EQ(csv_rows(succeed(run + " | cut -d, -f1")).size(), 24);
  EXPECT_EQ(succeed(run + " --threads 4"), rows);
  TinyModel{.activation = "Sigmoid"}.write(folder_ / "b.onnx");
  refuse(run, 2, "features.digest");
  refuse("oreflow check antimony-faults --set backbone=b.onnx --set features.digest=0123", 2,
         "another network");
}

TEST_F(Networks, TheWalkthroughRuns) {
  TinyModel().write(folder_ / "tiny.onnx");
  const std::string scores =
      succeed(fmt::format("BACKBONE=tiny.onnx SCENE='width=96&height=64' '{}' out",
                          (source_directory() / "examples/antimony-faults/run").string()));
  for (const char* baseline : {"extra-trees", "forest", "knn", "wavelet", "complex-network"})
    EXPECT_THAT(scores, HasSubstr(std::string("antimony-faults-") + baseline));
  EXPECT_THAT(read("out/states.csv"), HasSubstr("class,confidence"));
  EXPECT_EQ(succeed("find out/activations -name '*.jpg' | wc -l"), "8\n");
  succeed("oreflow check antimony-faults-resnet antimony-faults-texture --set backbone=tiny.onnx");
}

}  // namespace
}  // namespace oreflow::testing
