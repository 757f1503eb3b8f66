#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>

#include "support/program.hpp"

namespace oreflow::testing {
namespace {

using nlohmann::json;

// Its truth is what the segmenter itself finds, so a score of 1 is known to be right.
class SegmenterScores : public ProgramTest {
 protected:
  SegmenterScores() {
    succeed("oreflow run segment --input 'sim:froth?frames=2&width=200&height=160&size=24' --output made");
    succeed(
        "mkdir set && cp -r made/overlays set/images && oreflow run segment --input set/images --output "
        "found");
    succeed("cp -r found/labels set/masks");
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_ / "set/masks"))
      if (entry.is_regular_file()) masks_.push_back(entry.path());
  }

  json scores(const std::string& arguments) const {
    return json::parse(succeed("oreflow eval --json " + arguments));
  }

  std::vector<std::string> masks_;
};

TEST_F(SegmenterScores, FollowFromTheLabelImages) {
  for (const char* input : {"set", "set/images/", "set/images --labels found/labels"}) {
    json perfect = scores(std::string("segment --input ") + input);
    EXPECT_EQ(perfect["ap"], 1) << input;
    EXPECT_NEAR(perfect["d32_error"], 0, 1e-12);
    EXPECT_EQ(perfect["frames"], 2);
  }
  // One frame keeps four true bubbles, and the other none.
  cv::Mat labels = cv::imread(masks_[0], cv::IMREAD_UNCHANGED);
  double found = 0;
  cv::minMaxLoc(labels, nullptr, &found);
  cv::imwrite(masks_[0], labels.setTo(0, labels > 4) * 1000);
  cv::imwrite(masks_[1], labels * 0);
  json partial = scores("segment --input set --report report.html");
  EXPECT_EQ(partial["frames"], 1);
  EXPECT_NEAR(partial["ap"], 4 / found, 1e-9);
  EXPECT_NEAR(partial["count_error"], found / 4 - 1, 1e-9);
  EXPECT_GT(partial["false_bubbles"], 4);
}

TEST_F(SegmenterScores, RankGraphs) {
  json ranked =
      scores("segment segment --input set --set segment:bubbles.type=segment.hierarchical_watershed");
  EXPECT_EQ(ranked["graph"], "segment-2");
  EXPECT_LT(ranked["graphs"][1]["ap"], 1);
}

TEST_F(SegmenterScores, NameWhatIsWrongWithALabelImage) {
  const std::string name = std::filesystem::path(masks_[1]).filename();
  cv::imwrite(masks_[1], cv::Mat::zeros(10, 20, CV_16U));
  refuse("oreflow eval segment --input set", 1, name + ": it is 20x10, but the frame");
  write_file(masks_[1], "no picture");
  refuse("oreflow eval segment --input set", 1, name + ": expected a PNG");
  std::filesystem::remove(masks_[1]);
  refuse("oreflow eval segment --input set", 1, "has no label image");
  refuse("oreflow eval segment --input set --labels nowhere", 1, "there is no nowhere");
  refuse("oreflow eval segment --input made/overlays", 2, "name the folder of label images");
}

using SimulatedBubbles = ProgramTest;

TEST_F(SimulatedBubbles, AreScoredWithinTheRegion) {
  const std::string command =
      "oreflow eval segment --json --input 'sim:froth?frames=2&width=320&height=240&size=30'";
  json whole = json::parse(succeed(command));
  json half = json::parse(succeed(command + " --set 'region=[[160,0],[320,0],[320,240],[160,240]]'"));
  EXPECT_EQ(whole["simulated"], true);
  const auto true_count = [](json& scores) {
    return scores["graphs"][0]["by_frame"][0]["true_count"].get<double>();
  };
  EXPECT_NEAR(true_count(half) / true_count(whole), 0.55, 0.2);
  EXPECT_GT(half["ap"], whole["ap"].get<double>() / 2);
  EXPECT_GT(whole["ap"], 0.1);
}

}  // namespace
}  // namespace oreflow::testing
