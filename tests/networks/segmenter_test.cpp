// segment.neural with the shipped model. Tests of accuracy print their figure.
#include "segmenter.hpp"

#include <fmt/core.h>

#include <future>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <oreflow/bubbles.hpp>
#include <oreflow/installation.hpp>

#include "frothsim/model.hpp"
#include "frothsim/render.hpp"
#include "frothsim/sites.hpp"
#include "support/footage.hpp"
#include "support/program.hpp"
#include "support/segmentation_scores.hpp"
#include "tiny_model.hpp"

namespace oreflow::testing {
namespace {

using frothsim::Rendering;

std::string shipped() { return shipped_file("models/bubbles.onnx"); }

Bubbles segment(const Frame& frame) {
  static const networks::Segmenter kSegmenter(shipped());
  return kSegmenter.segment(frame);
}
Bubbles segment(const cv::Mat& picture) { return segment(Frame(picture)); }

Rendering simulated(cv::Size size, const frothsim::Froth& froth = {}, const frothsim::Look& look = {},
                    int seed = 1) {
  return render(frothsim::Model(size, 25, froth, look, seed).scene(), true);
}

double d32_px(const cv::Mat& labels) {
  const std::vector<int> areas = label_areas(labels);
  double cubes = 0;
  double squares = 0;
  for (std::size_t label = 1; label < areas.size(); ++label) {
    cubes += std::pow(areas[label], 1.5);
    squares += areas[label];
  }
  return 2 / std::sqrt(CV_PI) * cubes / squares;
}

bool same(const Bubbles& a, const Bubbles& b) {
  return a.count == b.count && cv::norm(a.labels, b.labels, cv::NORM_INF) == 0;
}

class Neural : public ProgramTest {
 protected:
  void SetUp() override { SKIP_WITHOUT_OPENVINO(); }

  void expect_refusal(const std::string& bytes, const std::string& words) const {
    write("wrong.onnx", bytes);
    refuse("oreflow check segment --set bubbles.type=segment.neural --set bubbles.path=wrong.onnx", 2,
           "cannot use wrong.onnx: " + words);
  }
  // The shipped model, with a setting stated again: of a key's entries, the first one counts.
  static std::string restated(const std::string& key, const std::string& value) {
    const auto field = [](char tag, const std::string& bytes) {
      return std::string{tag, static_cast<char>(bytes.size())} + bytes;
    };
    return field('\x72', field('\x0a', key) + field('\x12', value)) + read_file(shipped());
  }
};

TEST_F(Neural, FindsTheBubblesOfUnseenSimulatedSites) {
  std::vector<double> scores;
  for (int seed = 0; seed < 16; ++seed) {
    frothsim::Random random(seed);
    const frothsim::Froth froth = frothsim::random_froth(random);
    const Rendering truth = simulated({400, 300}, froth, frothsim::random_look(random), seed);
    scores.push_back(average_precision(segment(truth.picture).labels, truth.labels));
  }
  fmt::print("AP {:.3f}\n", cv::mean(scores)[0]);
  EXPECT_GT(cv::mean(scores)[0], 0.45);
}

TEST_F(Neural, MoreViewsOutlineFineFrothBetter) {
  const Rendering truth = simulated({200, 150}, {.size_px = 18, .finest_px = 7});
  const auto score = [&](int views) {
    Harness node("segment.neural", fmt::format("{{views: {}}}", views));
    return average_precision(node(Frame(truth.picture)).get<Bubbles>().labels, truth.labels);
  };
  const double plain = score(1);
  for (const int views : {2, 3, 4}) EXPECT_GT(score(views), plain) << views;
}

TEST_F(Neural, MeasuresFineAndVeryLargeBubbles) {
  const Rendering fine = simulated({256, 256}, {.size_px = 14, .spread = 0.3F, .finest_px = 7});
  EXPECT_NEAR(d32_px(segment(fine.picture).labels) / d32_px(fine.labels), 1, 0.1);

  // Bubbles of up to 1000 px, in a frame of several tiles.
  const Rendering coarse = simulated({480, 360}, {.size_px = 150, .finest_px = 20});
  cv::Mat enlarged;
  cv::resize(coarse.picture, enlarged, {}, 4, 4, cv::INTER_CUBIC);
  EXPECT_NEAR(d32_px(segment(enlarged).labels) / d32_px(coarse.labels), 4, 0.4);
}

TEST_F(Neural, TilesLeaveNoSeam) {
  const Rendering truth = simulated({1400, 200}, {.size_px = 40});
  const cv::Rect seam(604, 0, 200, 200);
  const double whole =
      average_precision(segment(truth.picture(cv::Rect(128, 0, 1152, 200))).labels(seam - cv::Point(128, 0)),
                        truth.labels(seam));
  EXPECT_NEAR(average_precision(segment(truth.picture).labels(seam), truth.labels(seam)), whole, 0.05);
}

TEST_F(Neural, TakesAnySizeAndUsesEveryLabel) {
  for (const cv::Size size : {cv::Size(1, 1), {1, 70}, {70, 1}, {33, 31}, {323, 321}, {2600, 9}}) {
    const Bubbles found = segment(simulated(size, {.size_px = 25}).picture);
    ASSERT_EQ(found.labels.size(), size);
    const std::vector<int> areas = label_areas(found.labels);
    EXPECT_EQ(areas.size(), found.count + 1);
    EXPECT_EQ(std::count(areas.begin() + 1, areas.end(), 0), 0);
  }
}

TEST_F(Neural, SeesAndLabelsOnlyTheRegion) {
  const cv::Mat picture = simulated({330, 250}).picture;
  const cv::Rect box(10, 5, 300, 240);
  const cv::Mat mask = disc_mask(box.size(), {150, 120}, 110);
  const Bubbles found = segment(Frame(picture).within(box, mask));
  EXPECT_EQ(cv::countNonZero((found.labels > 0) & (mask == 0)), 0);
  EXPECT_GT(cv::countNonZero(found.labels), 0.95 * cv::countNonZero(mask));
  cv::Mat other = picture.clone();
  other(box).setTo(255, mask == 0);
  EXPECT_TRUE(same(found, segment(Frame(other).within(box, mask))));
  EXPECT_EQ(segment(Frame(picture).within(box, cv::Mat::eye(box.size(), CV_8U))).count, 0);
}

TEST_F(Neural, FindsNothingWithoutFroth) {
  cv::RNG random(1);
  for (const int level : {0, 10, 128, 255})
    for (const double sigma : {0, 2, 10}) {
      const cv::Mat blank = noisy(cv::Mat(240, 320, CV_8U, cv::Scalar(level)), sigma, random);
      EXPECT_EQ(segment(blank).count, 0) << level << " with noise of " << sigma;
      EXPECT_EQ(segment(as_jpeg(blank)).count, 0) << level << " with compressed noise of " << sigma;
    }
  EXPECT_EQ(segment(simulated({400, 300}, {.bare = 1}).picture).count, 0);
}

TEST_F(Neural, IsTheSameOnAnyThreadAfterFramesOfOtherSizes) {
  const cv::Mat picture = simulated({200, 180}).picture;
  const Bubbles first = segment(picture);
  auto elsewhere = std::async(std::launch::async, [&] { return segment(picture); });
  segment(simulated({300, 100}).picture);
  EXPECT_TRUE(same(first, segment(picture)));
  EXPECT_TRUE(same(first, elsewhere.get()));
}

TEST_F(Neural, StandsInForTheWatershed) {
  const std::string options =
      " --set bubbles.type=segment.neural --input "
      "'sim:froth?frames=2&size=30&spread=0.3&width=320&height=240'";
  const auto rows = csv_rows(succeed("oreflow run monitor" + options));
  ASSERT_EQ(rows.size(), 2);
  EXPECT_NEAR(std::stod(rows[0].at("d32_px")), 30, 6);
  succeed("oreflow run segment --output out" + options + " && test -s out/labels/clip00/0001.png");
  EXPECT_LE(std::filesystem::file_size(shipped()), 3'000'000);
}

TEST_F(Neural, FollowsTheSettingsInTheFile) {
  write("choosy.onnx", restated("oreflow.least_area", "500"));
  const Frame frame(simulated({200, 200}).picture);
  Harness node("segment.neural", fmt::format("{{path: '{}'}}", (folder_ / "choosy.onnx").string()));
  const std::vector<int> areas = label_areas(node(frame).get<Bubbles>().labels);
  ASSERT_GT(areas.size(), 1);
  EXPECT_GE(*std::min_element(areas.begin() + 1, areas.end()), 500);
}

TEST_F(Neural, CheckRefusesAWrongModel) {
  expect_refusal(read_file(shipped()).substr(0, 100'000), "it is corrupt");
  expect_refusal(TinyModel().bytes(), "it is not a segmenter");
  expect_refusal(TinyModel{.metadata = {{"oreflow.segmenter", "1"}}}.bytes(),
                 "its input has the wrong shape, 1x3x8x8");
  expect_refusal(restated("oreflow.segmenter", "2"), "it is a segmenter of format '2'");
  expect_refusal(restated("oreflow.merge_ratio", "7"), "its oreflow.merge_ratio is '7'");
  refuse("oreflow check segment --set bubbles.type=segment.neural --set bubbles.path=absent.onnx", 2,
         "absent.onnx");
}

TEST_F(Neural, RecoversTheRealBubbles) {
  SKIP_WITHOUT_SHARED_DATA();
  int recovered = 0;
  int total = 0;
  for (const auto& [name, boxes] : read_bubble_boxes(shared_data("bubbles.csv"))) {
    const std::size_t mark = name.find('#');
    const std::size_t index = mark == std::string::npos ? 0 : std::stoul(name.substr(mark + 1));
    const cv::Mat labels = segment(read_clip(shared_data(name.substr(0, mark)), index + 1).at(index)).labels;
    for (const cv::Rect& box : boxes) recovered += is_recovered(labels, box) ? 1 : 0;
    total += boxes.size();
  }
  fmt::print("recovered {} of {}\n", recovered, total);
  EXPECT_GE(recovered, 0.95 * total);
}

TEST_F(Neural, MatchesTheSyntheticMasks) {
  SKIP_WITHOUT_SHARED_DATA();
  std::vector<double> scores;
  for (const auto& file : std::filesystem::directory_iterator(shared_data("masks/frames"))) {
    const cv::Mat truth =
        cv::imread(shared_data("masks/truth") / file.path().filename(), cv::IMREAD_UNCHANGED);
    const Bubbles found = segment(cv::imread(file.path(), cv::IMREAD_GRAYSCALE));
    if (cv::countNonZero(truth) == 0)
      EXPECT_EQ(found.count, 0);
    else
      scores.push_back(average_precision(found.labels, truth));
  }
  fmt::print("AP {:.3f}\n", cv::mean(scores)[0]);
  EXPECT_GE(cv::mean(scores)[0], 0.64);
}

TEST_F(Neural, NeitherThePortholeNorItsHoodIsABubble) {
  SKIP_WITHOUT_SHARED_DATA();
  const Clip clip = read_clip(shared_data("video/porthole.mp4"), 66);
  for (std::size_t i = 0; i < clip.size(); i += 5) {
    const cv::Mat labels = segment(clip[i]).labels;
    EXPECT_LT(d32_px(labels), 150) << i;
    EXPECT_LT(cv::countNonZero(labels(cv::Rect(0, 0, 70, 100))), 350) << i;
  }
}

TEST_F(Neural, CoversPaleCompressedFroth) {
  SKIP_WITHOUT_SHARED_DATA();
  const Clip clip = read_clip(shared_data("video/low-contrast.avi"), 141);
  for (std::size_t i = 0; i < clip.size(); i += 20)
    EXPECT_GT(cv::countNonZero(segment(clip[i]).labels), 0.9 * clip[i].total()) << i;
}

TEST_F(Neural, RealSizesFollowTheScaleAndNotTheLight) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const Clip& clip : real_clips()) {
    constexpr int kFrames = 5;
    std::vector<double> dimmed;
    std::vector<double> halved;
    for (int i = 0; i < kFrames; ++i) {
      const cv::Mat& gray = clip[i * clip.size() / kFrames];
      const double d32 = d32_px(segment(gray).labels);
      dimmed.push_back(d32_px(segment(lit(gray, 0.8)).labels) / d32);
      halved.push_back(d32_px(segment(Frame(gray).gray_level(1)).labels) / d32);
    }
    std::ranges::sort(dimmed);
    std::ranges::sort(halved);
    fmt::print("median D32 ratio: dimmed {:.3f}, halved {:.3f}\n", dimmed[kFrames / 2], halved[kFrames / 2]);
    EXPECT_NEAR(dimmed[kFrames / 2], 1, 0.03);
    EXPECT_NEAR(halved[kFrames / 2], 0.5, 0.5 * 0.15);
  }
}

}  // namespace
}  // namespace oreflow::testing
