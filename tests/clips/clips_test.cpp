#include <set>

#include "../../plugins/clips/clip_chooser.hpp"
#include "sources/reading.hpp"
#include "support/process.hpp"

namespace oreflow::testing {
namespace {

namespace fs = std::filesystem;
using namespace clips;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr double kNoonS = 1709294400;  // 2024-03-01T12:00:00Z

std::set<std::string> names_in(const fs::path& folder) {
  std::set<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder)) names.insert(entry.path().filename());
  return names;
}

struct Clips : ::testing::Test {
  std::string params(const std::string& more) const {
    return "{path: " + quoted(scratch / "clips") + ", " + more + "}";
  }

  // Ten frames a second from noon, each as bright as its number.
  static void show(Harness& sink, int first, int end) {
    for (int number = first; number < end; ++number) {
      sink.sample.time_s = kNoonS + number / 10.0;
      sink(Frame(cv::Mat(16, 16, CV_8U, cv::Scalar(number % 256))));
    }
  }

  // The frames' numbers as source.frames reads them back, with a -1 before each clip.
  std::vector<int> kept(const std::string& kind) const {
    std::vector<int> numbers;
    for (const Read& read : read_all(scratch / "clips" / kind)) {
      if (read.sample.starts_clip) numbers.push_back(-1);
      numbers.push_back(cvRound(cv::mean(read.bgr)[0]));
      EXPECT_TRUE(read.sample.wall_clock);
      EXPECT_NEAR(*read.sample.time_s, kNoonS + numbers.back() / 10.0, 1e-6);
    }
    return numbers;
  }

  Scratch scratch;
};

TEST_F(Clips, ArePeriodicBeginWithASoundFrameAndEndAtABreak) {
  Harness sink("sink.clips", params("every_s: 5, frames: 3"));
  show(sink, 0, 50);
  sink.verdict.lower(Quality::bad, "dark");
  show(sink, 50, 60);
  sink.verdict = {};
  show(sink, 60, 102);
  ++sink.sample.clip;
  show(sink, 102, 120);
  sink.finish();
  EXPECT_THAT(kept("periodic"), ElementsAre(-1, 0, 1, 2, -1, 60, 61, 62, -1, 100, 101));
}

TEST_F(Clips, SurroundEachAlarm) {
  Harness sink("sink.clips", params("frames: 0, before_s: 1, after_s: 1"));
  show(sink, 0, 50);
  sink.host.raise_alarm("../speed", "too fast");
  show(sink, 50, 55);
  sink.host.raise_alarm("size", "too coarse");
  show(sink, 55, 100);
  sink.host.clear_alarm("size");
  show(sink, 100, 150);
  sink.host.raise_alarm("size", "too fine");
  show(sink, 150, 200);
  sink.finish();
  EXPECT_THAT(kept("alarms"), ElementsAre(-1, 40, 45, 50, 55, 60, 65, -1, 140, 145, 150, 155, 160));
  const std::string first = "20240301T120005.000000Z----speed";
  EXPECT_THAT(names_in(scratch / "clips/alarms"), ElementsAre(first, "20240301T120015.000000Z-size"));
  EXPECT_THAT(read_file(scratch / "clips/alarms" / first / "clip.txt"), HasSubstr("size: too coarse"));
}

TEST_F(Clips, StayWithinTheQuotaAcrossRunsAndDeleteOnlyTheirOwn) {
  const std::string three_clips = params("every_s: 1, frames: 2, quota_mb: 0.05");  // 16 KiB each
  Harness first("sink.clips", three_clips);
  show(first, 0, 30);
  first.finish();
  const fs::path periodic = scratch / "clips/periodic";
  write_file(periodic / "20240301T120000.000000Z/mine.jpg", "kept");
  fs::rename(periodic / "20240301T120001.000000Z", periodic / "0-keep");
  write_file(periodic / "19990101T000000.000000Z/19990101T000000.000000Z.jpg", "kept");
  Harness second("sink.clips", three_clips);
  show(second, 30, 80);
  second.finish();
  EXPECT_THAT(names_in(periodic),
              ElementsAre("0-keep", "19990101T000000.000000Z", "20240301T120000.000000Z",
                          "20240301T120005.000000Z", "20240301T120006.000000Z", "20240301T120007.000000Z"));
  EXPECT_THAT(names_in(periodic / "20240301T120000.000000Z"), ElementsAre("mine.jpg"));
  EXPECT_EQ(names_in(periodic / "0-keep").size(), 3U);
}

TEST_F(Clips, OfAlarmsDoNotCrowdOutThePeriodicOnes) {
  ClipStore store(scratch.path(), 100'000);  // eight clips of one block
  store.add({Kind::periodic, 1, "first"}, 0, "x");
  for (std::uint64_t number = 10; number < 40; ++number)
    store.add({Kind::alarms, number, std::to_string(number)}, 1, "x");
  EXPECT_THAT(names_in(scratch / "periodic"), ElementsAre("first"));
  EXPECT_THAT(names_in(scratch / "alarms"), ElementsAre("33", "34", "35", "36", "37", "38", "39"));
  EXPECT_THROW(store.add({Kind::periodic, 2, "huge"}, 0, std::string(100'000, 'x')), std::runtime_error);
  EXPECT_EQ(names_in(scratch / "alarms").size(), 7U);
}

TEST_F(Clips, RaiseAnAlarmWhileTheDiskFailsAndRecover) {
  write_file(scratch / "clips", "in the way");
  Harness sink("sink.clips", params("every_s: 0.1, frames: 1"), {.traits = {std::string(kLive)}});
  int shown = 0;
  const auto alarms_after_a_frame = [&] {
    show(sink, shown, shown + 1);
    ++shown;
    return sink.host.alarms().size();
  };
  ASSERT_TRUE(eventually([&] { return alarms_after_a_frame() == 1; }));
  EXPECT_THAT(sink.host.raised["clips_lost"], HasSubstr("frames lost so far"));
  fs::remove(scratch / "clips");
  ASSERT_TRUE(eventually([&] { return alarms_after_a_frame() == 0; }));
  sink.finish();
  EXPECT_THAT(names_in(scratch / "clips"), ElementsAre("periodic"));
  EXPECT_THAT(sink.host.messages, ElementsAre(HasSubstr("could not be kept")));
}

TEST_F(Clips, GoToTheStateFolderByDefault) {
  Harness sink("sink.clips");
  show(sink, 0, 1);
  sink.finish();
  EXPECT_EQ(read_all(sink.host.state_folder()).size(), 1U);
}

TEST(ClipWriter, NeitherStallsNorGrowsWhileTheDiskHangs) {
  const auto released = std::make_shared<std::atomic<bool>>(false);
  ClipWriter writer([released](const ClipName&, const Picture&) { released->wait(false); }, 300, false);
  for (int i = 0; i < 10; ++i) writer.add({}, {cv::Mat(10, 10, CV_8U)});
  EXPECT_EQ(writer.status().lost, 7U);
  EXPECT_THAT(writer.status().trouble, HasSubstr("slow"));
  writer.finish();
  EXPECT_EQ(writer.status().lost, 10U);
  *released = true;
  released->notify_all();
}

TEST(ClipChooser, HoldsLargeFramesFurtherApart) {
  std::vector<double> times_s;
  ClipChooser chooser({.before_s = 8, .alarm_fps = 10, .most_bytes = 1200},
                      [&](const ClipName&, const Picture& picture) { times_s.push_back(picture.time_s); });
  for (int number = 0; number <= 200; ++number)
    chooser.add(Frame(cv::Mat(10, 10, CV_8UC3)), number / 10.0, true);
  chooser.add(Alarm{"speed"});
  EXPECT_THAT(times_s, ElementsAre(14, 16, 18, 20));
}

}  // namespace
}  // namespace oreflow::testing
