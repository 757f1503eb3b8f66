#include <condition_variable>
#include <opencv2/imgcodecs.hpp>
#include <random>

#include "../../plugins/sources/camera_address.hpp"
#include "../../plugins/sources/camera_reader.hpp"
#include "sources/reading.hpp"

namespace oreflow::testing {
namespace {

using namespace sources;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(CameraAddress, IsSplitHoweverThePasswordIsTyped) {
  for (const char* typed : {"p@ss/w:rd? #1%", "p%40ss%2fw%3Ard%3F%20%231%25"}) {
    const CameraAddress address =
        parse_camera_address(std::string("RTSP://ann:") + typed + "@[::1]:8554/a/b?c=1");
    EXPECT_EQ(address.user, "ann");
    EXPECT_EQ(address.password, "p@ss/w:rd? #1%");
    EXPECT_EQ(shown_name(address), "rtsp://[::1]:8554/a/b?c=1");
  }
}

TEST(CameraAddress, HidesPasswordsInItsPathAndQuery) {
  EXPECT_EQ(shown_name(parse_camera_address("http://cam/video.cgi?user=ann&pwd=a/b=c&rate=0")),
            "http://cam/video.cgi?user=ann&pwd=***&rate=0");
  EXPECT_EQ(shown_name(parse_camera_address("rtsp://cam/user=ann&Password=a@b&channel=1")),
            "rtsp://cam/user=ann&Password=***&channel=1");
}

TEST(CameraAddress, LeavesAnAtSignAfterThePortInThePath) {
  const CameraAddress address = parse_camera_address("http://cam:8080/video?user=a@b.example");
  EXPECT_EQ(address.host, "cam:8080");
  EXPECT_EQ(address.query, "user=a@b.example");
  EXPECT_EQ(shown_name(parse_camera_address("rtsp://ann:12/34@cam/a")), "rtsp://ann:***@cam/a");
}

TEST(CameraAddress, RefusesAControlCharacterInTheHost) {
  EXPECT_THROW(parse_camera_address("http://a\r\nb/"), std::invalid_argument);
}

TEST(WallClock, StartsAClipWhereTheSystemClockIsStepped) {
  WallClock clock;
  std::vector<std::pair<double, bool>> seen;
  double steady_s = 0;
  for (const double offset_s : {5000.0, 5000.01, 1400.0, 1400.0, 5000.0}) {
    Stamp stamp;
    clock.stamp(stamp, ++steady_s, offset_s);
    seen.emplace_back(*stamp.time_s, stamp.starts_clip);
  }
  EXPECT_THAT(seen, ElementsAre(std::pair(5001, true), std::pair(5002, false), std::pair(1403, true),
                                std::pair(1404, false), std::pair(5005, true)));
}

TEST(ExposureClock, KeepsTheCamerasIntervalsAndFollowsItsDriftForHours) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> jitter_s(0, 0.015);
  ExposureClock clock;
  clock.place(0, 100);
  double before_s = clock.place(0.04, 100.04)->steady_s;
  for (int n = 2; n < 300'000; ++n) {
    const double taken_s = 100 + n * 0.04 * 1.001;
    const auto moment = clock.place(n * 0.04, taken_s + jitter_s(random));
    ASSERT_TRUE(moment && !moment->starts_clip);
    ASSERT_NEAR(moment->steady_s - std::exchange(before_s, moment->steady_s), 0.04, 0.04 * 0.002);
    ASSERT_NEAR(moment->steady_s, taken_s, 0.05);
  }
}

TEST(ExposureClock, DropsWhatWasBufferedAtTheStartAndDuringAStall) {
  ExposureClock clock;
  std::vector<int> clip_starts;
  int kept = 0;
  for (int n = 0; n < 200; ++n) {
    const double taken_s = n * 0.04;
    const double held_until_s = n < 50 ? 1.96 : n >= 100 && n < 150 ? 5.98 : 0;
    const auto moment = clock.place(taken_s, std::max(taken_s, held_until_s));
    if (!moment) continue;
    EXPECT_NEAR(moment->steady_s, taken_s, 0.01);
    ++kept;
    if (moment->starts_clip) clip_starts.push_back(n);
  }
  EXPECT_THAT(clip_starts, ElementsAre(50, 125));  // 125 is the first that is less than a second late
  EXPECT_EQ(kept, 125);
}

TEST(ExposureClock, SmoothsTheJitterOfArrivals) {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> jitter_s(0, 0.03);
  ExposureClock clock;
  EXPECT_FALSE(clock.place(std::nullopt, 6.96));  // nobody knows how old the first one is
  double before_s = 0;
  for (int n = 0; n < 1000; ++n) {
    const double time_s = clock.place(std::nullopt, 7 + n * 0.04 + jitter_s(random))->steady_s;
    ASSERT_NEAR(time_s - std::exchange(before_s, time_s), 0.04, n < 30 ? INFINITY : 0.004);
  }
}

TEST(ExposureClock, RisesAndStaysNearTheArrivalWhateverTheCameraSays) {
  for (int seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> share(0, 1);
    ExposureClock clock;
    double arrival_s = 1;
    double camera_s = 0;
    double before_s = 0;
    int kept = 0;
    for (int n = 0; n < 2000; ++n) {
      arrival_s += share(random) < 0.01 ? 3 * share(random) : 0.08 * share(random);
      camera_s += share(random) < 0.02 ? 100 * (share(random) - 0.5) : 0.04;
      const auto moment = clock.place(seed % 2 == 0 ? std::optional(camera_s) : std::nullopt, arrival_s);
      if (!moment) continue;
      ASSERT_GT(moment->steady_s, std::exchange(before_s, moment->steady_s)) << seed;
      ASSERT_NEAR(moment->steady_s, arrival_s, 2) << seed;
      ++kept;
    }
    EXPECT_GT(kept, 1000) << seed;
  }
}

// Plays its path, a letter at a time: a picture, damage, a picture after damage, or a hang that is deaf to a
// stop.
struct Scripted : Camera {
  static inline std::atomic<bool> released;

  void check(const CameraAddress& /*address*/) const override {}
  void connect(const CameraAddress& address, const std::stop_token& /*stop*/) override {
    script = address.path;
  }
  std::optional<Exposure> next() override {
    if (position == script.size()) throw std::runtime_error("unplugged");
    const char letter = script[position++];
    if (letter == 'h') released.wait(false);
    pause_for(0.02, {});
    if (letter == 'd') return Exposure{.damage = "torn"};
    return Exposure{.picture = [] { return cv::Mat(cv::Mat::zeros(2, 2, CV_8U)); },
                    .follows_damage = letter == 'f'};
  }

  std::string script;
  std::size_t position = 0;
};
OREFLOW_SERVICE(Scripted, "camera.script", "");

// Quality or cause, and the number of the clip.
std::string next_row(Harness& source) {
  std::string row;
  try {
    row = name_of(source.read()->verdict.quality);
  } catch (const std::exception& error) {
    row = error.what();
  }
  return row + " " + std::to_string(source.sample.clip);
}

TEST(CameraReader, FlagsDamageAndOutagesAndStartsAClipOnReconnection) {
  Harness source("source.frames", "{uri: 'script:ppdf', timeout_s: 60}");
  EXPECT_TRUE(source.setup().has_trait(kLive));
  EXPECT_EQ(next_row(source), "good 0");
  EXPECT_EQ(source.sample.origin, Origin::live);
  EXPECT_NEAR(*source.sample.time_s, wall_time_s(), 60);
  EXPECT_EQ(next_row(source), "torn 0");
  std::string row = next_row(source);
  EXPECT_EQ(row, "uncertain 0");
  EXPECT_EQ(next_row(source), "unplugged 0");
  EXPECT_EQ(source.host.raised["down"], "script:ppdf: unplugged");
  while ((row = next_row(source)) == "unplugged 0") continue;
  EXPECT_EQ(row, "good 1");
  EXPECT_TRUE(source.host.raised.empty());
}

TEST(CameraReader, GivesBadSamplesAndStopsWhileItsDriverHangs) {
  {
    TestHost host;
    CameraReader reader({.timeout_s = 0.1});
    reader.configure("script:h", host);
    std::stop_source stop;
    const double first_s = *reader.read(stop.get_token())->stamp.time_s;
    const Capture<MakeShot> second = *reader.read(stop.get_token());
    EXPECT_GE(*second.stamp.time_s - first_s, 0.5);
    EXPECT_THROW(second.data(false), std::runtime_error);
    EXPECT_THAT(host.raised["down"], HasSubstr("does not answer"));
    stop.request_stop();
    EXPECT_FALSE(reader.read(stop.get_token()));
  }
  Scripted::released = true;
  Scripted::released.notify_all();
}

struct Paced : ::testing::Test {
  void add(const std::string& name) const {
    cv::imwrite(scratch / name, cv::Mat(2, 3, CV_8U, cv::Scalar(9)));
  }
  std::filesystem::path uri(const std::string& query) const { return scratch.path().string() + query; }

  Scratch scratch;
};

TEST_F(Paced, LoopsAtTheGivenRateOnTheWallClockButStaysReplayed) {
  add("a.png");
  add("b.png");
  Harness source("source.frames", "{uri: " + quoted(uri("?live&fps=50&loops=3")) + "}");
  EXPECT_TRUE(source.setup().has_trait(kLive));
  const double before_s = wall_time_s();
  const std::vector<Read> all = read_all(source);
  ASSERT_THAT(each(all, &Stamp::source), ElementsAre("a.png", "b.png", "a.png", "b.png", "a.png", "b.png"));
  EXPECT_THAT(each(all, &Stamp::starts_clip), ElementsAre(true, false, true, false, true, false));
  EXPECT_THAT(each(all, &Stamp::origin), ::testing::Each(Origin::replayed));
  EXPECT_THAT(each(all, &Stamp::wall_clock), ::testing::Each(true));
  EXPECT_NEAR(*all[5].sample.time_s - *all[0].sample.time_s, 0.1, 1e-5);
  EXPECT_GE(*all[0].sample.time_s, before_s - 0.002);
  EXPECT_LE(*all[5].sample.time_s, wall_time_s() + 0.002);
}

TEST_F(Paced, KeepsTheRecordingsOwnIntervalsAndHasNoEnd) {
  for (const char* time : {"00.000", "00.010", "00.040"}) add(std::string("20240301T1200") + time + "Z.png");
  Harness source("source.frames", "{uri: " + quoted(uri("?live")) + "}");
  source.read();
  for (const double interval_s : {0.01, 0.03, 0.03, 0.01, 0.03, 0.03, 0.01}) {
    const double before_s = *source.sample.time_s;
    ASSERT_TRUE(source.read());
    EXPECT_NEAR(*source.sample.time_s - before_s, interval_s, 1e-5);
  }
}

TEST_F(Paced, RefusesWrongOptionsAndLeavesAFolderOfThatNameAlone) {
  add("a.png");
  for (const char* query :
       {"?live&fps=0", "?live&fps=fast", "?live&loops=1.5", "?live&speed=2", "?live&fps=1&fps=2"})
    EXPECT_ANY_THROW(read_all(uri(query))) << query;
  std::filesystem::create_directory(scratch / "x?live");
  add("x?live/b.png");
  EXPECT_EQ(read_all(uri("/x?live")).size(), 1U);
}

}  // namespace
}  // namespace oreflow::testing
