#include "sources/reading.hpp"
#include "video/recorder.hpp"

namespace oreflow::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::vector<int> steady_ms(int frames) {
  std::vector<int> times(frames);
  for (int i = 0; i < frames; ++i) times[i] = 40 * i;
  return times;
}

int numbered(int frame, int /*x*/, int /*y*/) { return 16 + 7 * frame; }
int noisy(int frame, int x, int y) { return 16 + (x * x * 31 + y * y * 17 + x * y * (frame + 3)) % 219; }

long bad_count(const std::vector<Read>& all) {
  return std::ranges::count_if(all, [](const Read& read) { return !read.error.empty(); });
}

void expect_numbered(const std::vector<Read>& all, const std::vector<int>& times_ms) {
  ASSERT_EQ(all.size(), times_ms.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    ASSERT_EQ(all[i].error, "");
    EXPECT_NEAR(all[i].sample.time_s.value(), (times_ms[i] - times_ms[0]) / 1000.0, 1e-9) << i;
    EXPECT_NEAR(cv::mean(all[i].bgr)[1], 7.0 * i * 255 / 219, 3) << i;
  }
}

struct Video : ::testing::Test {
  Harness overlay(const std::string& name, const oreflow::Setup& setup = {}) const {
    return Harness("sink.overlay", "{path: " + quoted(scratch / name) + "}", setup);
  }

  Scratch scratch;
  Frame plain{cv::Mat(33, 47, CV_8UC3, cv::Scalar(40, 120, 200))};
};

TEST_F(Video, HasTheContainersTimesThroughBFramesAndAVariableRate) {
  const std::vector<int> times_ms{2000, 2040, 2080, 2200, 2210, 2250, 3000, 3040, 3100, 3140, 3180, 3220};
  for (const char* name : {"12:00.mp4", "v.mkv", "v.ts"}) {
    SCOPED_TRACE(name);
    record(scratch / name, {times_ms, numbered});
    expect_numbered(read_all(scratch / name), times_ms);
  }
}

TEST_F(Video, StartsAtTheClockTimeInItsName) {
  record(scratch / "cell3_2024-03-01T12-00-00Z.mp4", {steady_ms(3), numbered});
  const Sample last = read_all(scratch / "cell3_2024-03-01T12-00-00Z.mp4").back().sample;
  EXPECT_TRUE(last.wall_clock);
  EXPECT_NEAR(last.time_s.value(), 1709294400.08, 1e-6);
}

TEST_F(Video, HasTimesInAnAviWithBFrames) {
  for (const char* encoder : {"libx264", "mpeg4"}) {
    SCOPED_TRACE(encoder);
    record(scratch / "v.avi",
           {.times_ms = steady_ms(14), .luma = numbered, .encoder = encoder, .tick_ms = 40});
    expect_numbered(read_all(scratch / "v.avi"), steady_ms(14));
  }
}

TEST_F(Video, ABareStreamHasNoTimesButFps) {
  record(scratch / "v.h264", {steady_ms(3), numbered});
  EXPECT_THAT(each(read_all(scratch / "v.h264"), &Stamp::time_s),
              ElementsAre(std::nullopt, std::nullopt, std::nullopt));
  EXPECT_THAT(each(read_all(scratch / "v.h264", "fps: 2"), &Stamp::time_s), ElementsAre(0, 0.5, 1));
}

TEST_F(Video, FollowsItsColourRangeAndMatrix) {
  struct Case {
    const char* options;
    double kr, kb, black, luma_span, chroma_span;
  };
  for (const Case& c :
       {Case{"qp=0", 0.299, 0.114, 16, 219, 224}, Case{"qp=0,color_range=pc", 0.299, 0.114, 0, 255, 255},
        Case{"qp=0,colorspace=bt709", 0.2126, 0.0722, 16, 219, 224}}) {
    record(scratch / "v.mp4", {.times_ms = {0},
                               .luma = [](int, int, int) { return 150; },
                               .options = c.options,
                               .chroma = {90, 180}});
    // ITU-R BT.601 and BT.709
    const double y = (150 - c.black) / c.luma_span;
    const double red = y + 2 * (1 - c.kr) * (180 - 128) / c.chroma_span;
    const double blue = y + 2 * (1 - c.kb) * (90 - 128) / c.chroma_span;
    const double green = (y - c.kr * red - c.kb * blue) / (1 - c.kr - c.kb);
    const cv::Scalar got = cv::mean(read_all(scratch / "v.mp4").at(0).bgr);
    EXPECT_LT(cv::norm(got - cv::Scalar(blue, green, red) * 255, cv::NORM_INF), 2.5) << c.options << got;
  }
}

TEST_F(Video, IsTurnedUpright) {
  const auto top_left = [](int, int x, int y) { return x < 16 && y < 16 ? 235 : 16; };
  for (const auto& [degrees, corner] : {std::pair{90, cv::Point(63, 0)}, std::pair{180, cv::Point(95, 63)},
                                        std::pair{270, cv::Point(0, 95)}}) {
    record(scratch / "v.mp4", {.times_ms = {0}, .luma = top_left, .clockwise_deg = degrees});
    const cv::Mat bgr = read_all(scratch / "v.mp4").at(0).bgr;
    ASSERT_EQ(bgr.cols, degrees == 180 ? 96 : 64);
    EXPECT_GT(bgr.at<cv::Vec3b>(corner)[0], 200) << degrees;
  }
}

TEST_F(Video, CutShortEndsWithOneBadSample) {
  for (const char* name : {"v.mp4", "v.mkv", "v.avi"})
    for (const double share : {0.41, 0.6, 0.77}) {
      SCOPED_TRACE(name + std::to_string(share));
      record(scratch / name, {.times_ms = steady_ms(30), .luma = noisy, .tick_ms = 40});
      fs::resize_file(scratch / name, share * fs::file_size(scratch / name));
      const auto all = read_all(scratch / name);
      EXPECT_GT(all.size(), 5);
      EXPECT_EQ(bad_count(all), 1);
      EXPECT_EQ(all.back().error, name + std::string(": the video is truncated"));
    }
}

TEST_F(Video, ADamagedFrameIsBadAndThoseUpToAKeyFrameUncertain) {
  record(scratch / "v.mp4", {steady_ms(30), noisy});
  const auto clean = read_all(scratch / "v.mp4");
  std::string bytes = read_file(scratch / "v.mp4");
  write_file(scratch / "v.mp4", bytes.replace(bytes.size() * 45 / 100, 4000, 4000, '\0'));
  const auto all = read_all(scratch / "v.mp4");
  ASSERT_EQ(all.size(), 30);
  EXPECT_GE(bad_count(all), 1);
  EXPECT_EQ(each(all, &Stamp::time_s), each(clean, &Stamp::time_s));
  for (std::size_t i = 0; i < all.size(); ++i) {
    const bool trusted = all[i].error.empty() && all[i].verdict.quality == Quality::good;
    EXPECT_TRUE(trusted || (i >= 10 && i < 20)) << i;
    EXPECT_TRUE(!trusted || cv::norm(all[i].bgr, clean[i].bgr) == 0) << i;
  }
}

TEST_F(Video, FramesThatItsContainerLosesAreBadAndTheOthersKeepTheirTimes) {
  for (const char* name : {"v.mkv", "v.ts", "v.avi", "v.mp4"})
    for (const int zeroed_bytes : {15'000, 140'000}) {
      SCOPED_TRACE(name + std::to_string(zeroed_bytes));
      record(scratch / name,
             {.times_ms = steady_ms(100), .luma = noisy, .options = "bf=0,g=10,qp=10", .tick_ms = 40});
      const auto clean = read_all(scratch / name);
      std::string bytes = read_file(scratch / name);
      write_file(scratch / name, bytes.replace(bytes.size() / 4, zeroed_bytes, zeroed_bytes, '\0'));
      const auto all = read_all(scratch / name);
      ASSERT_EQ(each(all, &Stamp::time_s), each(clean, &Stamp::time_s));
      EXPECT_GE(bad_count(all), 2);
      EXPECT_EQ(all.back().error, "");
      for (std::size_t i = 0; i < all.size(); ++i) {
        const bool trusted = all[i].error.empty() && all[i].verdict.quality == Quality::good;
        EXPECT_TRUE(!trusted || cv::norm(all[i].bgr, clean[i].bgr) == 0) << i;
      }
    }
}

TEST_F(Video, InAFolderIsAClipAndANonVideoIsOneBadSample) {
  for (const char* name : {"a.mp4", "a.MKV"}) record(scratch / name, {steady_ms(2), numbered});
  write_file(scratch / "b.avi", "");
  write_file(scratch / "c.mp4", "ffconcat version 1.0\nfile a.mp4\n");
  const auto all = read_all(scratch.path());
  EXPECT_THAT(each(all, &Stamp::file_stem), ElementsAre("a.MKV/000000", "a.MKV/000001", "a.mp4/000000",
                                                        "a.mp4/000001", "b/000000", "c/000000"));
  EXPECT_THAT(each(all, &Sample::clip), ElementsAre(0, 0, 1, 1, 2, 3));
  EXPECT_EQ(all.at(4).error, "b.avi: the file is empty");
  EXPECT_THAT(all.at(5).error, HasSubstr("c.mp4: not a video"));
}

TEST_F(Video, PastTheSizeLimitIsRefusedFromItsHeader) {
  using namespace std::string_literals;
  write_file(scratch / "a.y4m", "YUV4MPEG2 W60000 H60000 F25:1\nFRAME\n");
  write_file(scratch / "b.y4m", "YUV4MPEG2 W15000 H15000 F25:1\nFRAME\n");
  record(scratch / "c.avi", {.times_ms = {0, 40}, .luma = numbered, .tick_ms = 40});
  std::string avi = read_file(scratch / "c.avi");
  avi.replace(avi.find("\x60\0\0\0\x40\0\0\0"s, avi.find("strf")), 8, "\x60\xEA\0\0\x60\xEA\0\0"s);
  write_file(scratch / "c.avi", avi);
  record(scratch / "d.mp4", {{0, 40}, numbered});
  std::string mp4 = read_file(scratch / "d.mp4");
  mp4.replace(mp4.find("\0\x60\0\x40"s, mp4.find("stsd")), 4, "\xEA\x60\xEA\x60");
  write_file(scratch / "d.mp4", mp4);
  const MemoryCap cap;
  const std::vector<Read> all = read_all(scratch.path());
  EXPECT_EQ(all.size(), 4U);
  for (const Read& read : all) EXPECT_THAT(read.error, ::testing::HasSubstr("past the limit"));
}

TEST_F(Video, ACodedPicturePastTheLimitIsNeverDecoded) {
  // An H.264 sequence parameter set for 16000×16000, which FFmpeg itself would accept.
  const std::string huge("\x67\x42\xC0\x3E\xDA\x00\x3E\x80\x07\xD1\x90", 11);
  for (const char* name : {"v.h264", "v.ts", "v.flv", "v.mpg"}) {
    record(scratch / name, {.times_ms = {0, 40}, .luma = numbered, .options = "preset=ultrafast"});
    std::string bytes = read_file(scratch / name);
    write_file(scratch / name, bytes.replace(bytes.find("\x67\x42"), huge.size(), huge));
    for (const Read& read : read_all(scratch / name)) EXPECT_NE(read.error, "") << name;
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  EXPECT_LT(usage.ru_maxrss, 600'000);  // kilobytes; decoding takes twice as many

  record(scratch / "v.mjpeg", {.times_ms = {0}, .luma = numbered, .encoder = "mjpeg", .options = ""});
  std::string jpeg = read_file(scratch / "v.mjpeg");
  write_file(scratch / "v.mjpeg", jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, "\xEA\x60\xEA\x60"));
  const MemoryCap cap;
  EXPECT_EQ(bad_count(read_all(scratch / "v.mjpeg")), 1);
}

TEST_F(Video, RealFootageGivesEveryFrame) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const auto& [name, frames, fps] :
       {std::tuple{"video/porthole.mp4", 66, 24.0}, std::tuple{"video/low-contrast.avi", 762, 25.0}}) {
    Harness source("source.frames", "{uri: " + quoted(shared_data(name)) + "}");
    int count = 0;
    for (; source.read(); ++count) ASSERT_NEAR(source.sample.time_s.value(), count / fps, 1e-3);
    EXPECT_EQ(count, frames);
  }
}

TEST_F(Video, AnOverlayKeepsTimesOverClipsAndSizes) {
  for (const char* name : {"o.mp4", "o.mkv", "o.mov", "o.avi"}) {
    SCOPED_TRACE(name);
    Harness sink = overlay(name);
    for (const double time_s : {100.0, 100.04, 100.2, 0.0, 0.04}) {
      sink.sample.time_s = time_s;
      sink.sample.clip = time_s < 100 ? 1 : 0;
      sink(time_s < 100 ? Frame(cv::repeat(plain.bgr(), 3, 2)) : plain, Layers{});
    }
    sink.finish();
    const auto all = read_all(scratch / name);
    EXPECT_THAT(each(all, &Stamp::time_s), ElementsAre(0, 0.04, 0.2, 0.36, 0.4));
    for (const Read& read : all) {
      ASSERT_EQ(read.bgr.size(), cv::Size(48, 34));
      EXPECT_LT(cv::norm(cv::mean(read.bgr({0, 0, 16, 16})) - cv::Scalar(40, 120, 200), cv::NORM_INF), 5);
    }
  }
}

TEST_F(Video, AnOverlayOfUntimedPixelsHasADefaultRate) {
  Harness sink = overlay("o.mp4");
  for (int i = 0; i < 3; ++i) sink(plain.within({0, 0, 1, 1}), Layers{});
  sink.finish();
  EXPECT_THAT(each(read_all(scratch / "o.mp4"), &Stamp::time_s), ElementsAre(0, 0.1, 0.2));
}

TEST_F(Video, AFailedOrLiveOverlayLeavesTheOldOne) {
  write_file(scratch / "o.mp4", "old");
  overlay("o.mp4").finish(false);
  for (const bool live : {false, true}) {
    Harness sink = overlay("o.mp4", live ? oreflow::Setup{.traits = {std::string(kLive)}} : oreflow::Setup{});
    sink(plain, Layers{});
    sink.finish(live);
    const auto all = read_all(scratch / (live ? "o.continued.mp4" : "o.partial.mp4"));
    EXPECT_EQ(all.size(), 1);
    EXPECT_EQ(bad_count(all), 0);
  }
  EXPECT_EQ(read_file(scratch / "o.mp4"), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 3);
}

TEST_F(Video, AnOverlayOnAFullDiskIsFatal) {
  fs::create_symlink("/dev/full", scratch / "o.mp4");
  Harness sink = overlay("o.mp4");
  sink(plain, Layers{});
  EXPECT_THAT([&] { sink.finish(); }, ::testing::ThrowsMessage<Fatal>(HasSubstr("o.mp4: No space left")));
}

}  // namespace
}  // namespace oreflow::testing
