#include <gmock/gmock.h>

#include <oreflow/frame_reader.hpp>
#include <oreflow/testing.hpp>

namespace oreflow {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct Taken {
  Stamp stamp;
  Shot shot;
  std::map<std::string, Cell> truth;
};

class FrothReader : public ::testing::Test {
 protected:
  void open(const std::string& uri) {
    reader = host.service<FrameReader>("frames.sim:froth");
    description = reader->configure(uri, host);
    info = reader->open();
  }

  std::vector<Taken> take_all(const std::string& options, bool with_true_bubbles = false) {
    open("sim:froth?" + options);
    std::vector<Taken> all;
    while (const auto capture = reader->read({})) {
      Taken& taken = all.emplace_back(Taken{capture->stamp, capture->data(with_true_bubbles), {}});
      for (std::size_t i = 0; i < description.truth_columns.size(); ++i) {
        taken.truth[description.truth_columns[i].name] = taken.shot.truth.value()[i];
      }
    }
    return all;
  }

  std::string refusal(const std::string& options) {
    try {
      open("sim:froth?" + options);
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
    return "accepted";
  }

  testing::TestHost host;
  std::unique_ptr<FrameReader> reader;
  FrameReader::Description description;
  SourceInfo info;
};

TEST_F(FrothReader, DefaultsToAShortRecording) {
  open("sim:froth");
  EXPECT_FALSE(description.live);
  EXPECT_EQ(info.total, 300);
  const auto capture = reader->read({}).value();
  EXPECT_EQ(capture.stamp.origin, Origin::simulated);
  EXPECT_FALSE(capture.data(false).true_bubbles);
  const Shot shot = capture.data(true);
  EXPECT_EQ(shot.frame.size(), cv::Size(800, 600));
  EXPECT_EQ(shot.true_bubbles.value().labels.type(), CV_16U);
}

TEST_F(FrothReader, ClipsHaveTheirOwnNamesStatesAndAssays) {
  auto all = take_all("states=zinc&clips=5&frames=2&fps=10&width=40&height=30&shear=0&speed=3&direction=0");
  ASSERT_EQ(all.size(), 10);
  std::vector<std::string> names;
  for (std::size_t i = 0; i < all.size(); i += 2) {
    Taken& first = all[i];
    Taken& second = all[i + 1];
    names.push_back(second.stamp.source);
    EXPECT_TRUE(first.stamp.starts_clip);
    EXPECT_FALSE(second.stamp.starts_clip);
    EXPECT_DOUBLE_EQ(first.stamp.time_s.value(), i / 10.0);
    EXPECT_TRUE(first.truth["true_shift_x_px"].empty());
    EXPECT_NEAR(second.truth["true_shift_x_px"].number().value(), 3, 1e-6);
    EXPECT_EQ(first.truth["ash"], second.truth["ash"]);
    EXPECT_TRUE(first.stamp.source.starts_with(*first.truth["state"].text() + "/"));
  }
  EXPECT_NE(all[0].truth["ash"], all[8].truth["ash"]);
  EXPECT_THAT(names, ElementsAre("excellent/clip00/0001", "medium/clip01/0001", "qualified/clip02/0001",
                                 "abnormal/clip03/0001", "excellent/clip04/0001"));
}

TEST_F(FrothReader, ASeedGivesTheSameFramesInAnyOrderOfRendering) {
  const std::string options = "look=random&frames=3&width=90&height=70&seed=";
  const auto forward = take_all(options + "3");
  EXPECT_GT(cv::norm(forward[0].shot.frame.bgr(), take_all(options + "4")[0].shot.frame.bgr()), 0);
  open("sim:froth?" + options + "3");
  std::vector<MakeShot> pending;
  while (const auto capture = reader->read({})) pending.push_back(capture->data);
  reader.reset();
  for (const int i : {2, 0, 1})
    EXPECT_EQ(cv::norm(forward[i].shot.frame.bgr(), pending.at(i)(true).frame.bgr()), 0);
}

TEST_F(FrothReader, ReagentStatesRankAsPublished) {
  constexpr int kClipsEach = 8;
  std::map<std::string, std::map<std::string, double>> mean;
  for (Taken& taken : take_all("states=reagent&clips=40&frames=1&width=320&height=240")) {
    const std::string state = *taken.truth["state"].text();
    mean["ash"][state] += taken.truth["ash"].number().value() / kClipsEach;
    mean["count"][state] += taken.truth["true_bubble_count"].number().value() / kClipsEach;
    mean["grey"][state] += cv::mean(taken.shot.frame.gray())[0] / kClipsEach;
  }
  auto& ash = mean["ash"];
  EXPECT_NEAR(ash["normal"], 10.5, 0.5);
  EXPECT_NEAR(ash["excess-collector"], 12.5, 1.5);
  EXPECT_NEAR(ash["low-collector"], 9.25, 0.75);
  EXPECT_NEAR(ash["excess-frother"], 16, 2);
  EXPECT_LT(ash["low-frother"], 8.5);
  EXPECT_GT(mean["count"]["excess-frother"], 2 * mean["count"]["normal"]);
  EXPECT_LT(mean["count"]["low-frother"], mean["count"]["normal"]);
  for (const char* dark : {"excess-collector", "excess-frother"})
    EXPECT_LT(mean["grey"][dark], mean["grey"]["normal"]);
  for (const char* pale : {"low-collector", "low-frother"})
    EXPECT_GT(mean["grey"][pale], mean["grey"]["normal"]);
}

TEST_F(FrothReader, AshFollowsItsDocumentedFormula) {
  double sum = 0;
  for (Taken& taken : take_all("size=30&loading=0.9&bursts=0.08&clips=40&frames=1&width=1&height=1")) {
    sum += taken.truth["ash"].number().value();
  }
  EXPECT_NEAR(sum / 40, 10.6 * std::pow(2, 0.25) * std::exp(0.12) * std::pow(0.5, 0.05), 0.1);
}

TEST_F(FrothReader, LiveIsEndlessAndStopsWhenAsked) {
  open("sim:froth?live&fps=0.1&width=20&height=20");
  EXPECT_TRUE(description.live);
  EXPECT_FALSE(info.total);
  const std::stop_source stop;
  const Stamp stamp = reader->read(stop.get_token()).value().stamp;
  EXPECT_EQ(stamp.origin, Origin::simulated);
  EXPECT_TRUE(stamp.wall_clock);
  stop.request_stop();
  EXPECT_FALSE(reader->read(stop.get_token()));
}

TEST_F(FrothReader, RefusesWrongOptionsByName) {
  EXPECT_THAT(refusal("sede=3"), HasSubstr("'seed'"));
  EXPECT_THAT(refusal("zzzzzzzz"), HasSubstr("unknown option 'zzzzzzzz' (choose from seed"));
  EXPECT_THAT(refusal("width=0"), HasSubstr("width: 0 is out of range (use 1 to 4096)"));
  EXPECT_THAT(refusal("frames=2.5"), HasSubstr("frames: expected a whole number"));
  EXPECT_THAT(refusal("size=nan"), HasSubstr("size: expected a number"));
  EXPECT_THAT(refusal("speed"), HasSubstr("speed: expected a number"));
  EXPECT_THAT(refusal("live=maybe"), HasSubstr("true or false"));
  EXPECT_THAT(refusal("seed=1&seed=2"), HasSubstr("twice"));
  EXPECT_THAT(refusal("state=low-froter"), HasSubstr("'low-frother'"));
  EXPECT_THAT(refusal("states=zinc&state=overdose"), HasSubstr("excellent"));
  EXPECT_THAT(refusal("live&states=zinc"), HasSubstr("frames=N"));
}

}  // namespace
}  // namespace oreflow
