#include <sys/stat.h>
#include <unistd.h>

#include <opencv2/imgcodecs.hpp>
#include <oreflow/frame_reader.hpp>
#include <random>

#include "../../plugins/sources/listing.hpp"
#include "sources/reading.hpp"

namespace oreflow::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

struct Folder : ::testing::Test {
  void add(std::initializer_list<const char*> names) const {
    std::vector<uchar> png;
    cv::imencode(".png", cv::Mat(2, 3, CV_8U, cv::Scalar(9)), png);
    for (const char* name : names) write_file(scratch / name, {png.begin(), png.end()});
  }
  std::vector<Read> read(const std::string& params = "") const { return read_all(scratch.path(), params); }

  Scratch scratch;
};

TEST_F(Folder, IsReadInNaturalOrderWithAClipPerFolder) {
  add({"frame10.jpg", "Frame2.JPG", "frame1.png", "z.jpg", "clip10/ö.jpg", "clip9/1.jpg",
       "clip9/deep/1.jpg"});
  const auto all = read();
  EXPECT_THAT(each(all, &Stamp::source), ElementsAre("frame1.png", "Frame2.JPG", "frame10.jpg", "z.jpg",
                                                     "clip9/1.jpg", "clip9/deep/1.jpg", "clip10/ö.jpg"));
  EXPECT_THAT(each(all, &Sample::clip), ElementsAre(0, 0, 0, 0, 1, 2, 3));
  EXPECT_EQ(all[5].sample.file_stem, "clip9/deep/1");
  EXPECT_THAT(each(all, &Stamp::time_s), ::testing::Each(std::nullopt));
}

TEST(NaturalOrder, IsATotalOrder) {
  std::mt19937 random(3);
  std::vector<std::string> names(150);
  for (std::string& name : names)
    for (auto letters = random() % 6; letters > 0; --letters) name += "0019aA.-_"[random() % 9];
  std::ranges::sort(names, sources::natural_less);
  for (std::size_t i = 0; i < names.size(); ++i)
    for (std::size_t j = i; j < names.size(); ++j) {
      ASSERT_FALSE(sources::natural_less(names[j], names[i]));
      ASSERT_EQ(sources::natural_less(names[i], names[j]), names[i] != names[j]);
    }
  EXPECT_TRUE(sources::natural_less("99999999999999999999", "100000000000000000000"));
}

TEST_F(Folder, GivesEachPictureItsOwnStem) {
  add({"a.jpg", "a.png", "a.png.jpg", "b.jpg", "b/1.jpg"});
  EXPECT_THAT(each(read(), &Stamp::file_stem), ElementsAre("a.jpg", "a.png_", "a.png", "b", "b/1"));
}

TEST_F(Folder, HasOneBadSamplePerBadFileAndNoneForStrayOnes) {
  add({"1.jpg", "9.jpg", "._1.jpg", ".cache/1.jpg", "Thumbs.db", "notes.txt"});
  write_file(scratch / "2.jpg", "");
  write_file(scratch / "3.png", "<html>");
  fs::create_symlink("gone", scratch / "4.jpg");
  mkfifo((scratch / "5.jpg").c_str(), 0600);
  std::vector<std::string> errors;
  for (const Read& sample : read()) errors.push_back(sample.error);
  EXPECT_THAT(errors, ElementsAre("", "2.jpg: the file is empty", HasSubstr("3.png: not a picture"),
                                  HasSubstr("4.jpg: No such file"), "5.jpg: not a regular file", ""));
}

TEST_F(Folder, FollowsLinksButNotLoops) {
  add({"in/a/1.jpg", "beside/1.jpg"});
  fs::create_directory_symlink("a", scratch / "in/b");
  fs::create_directory_symlink("../..", scratch / "in/a/up");
  Harness source("source.frames", "{uri: " + quoted(scratch / "in") + "}");
  EXPECT_THAT(each(read_all(source), &Stamp::source), ElementsAre("a/1.jpg", "b/1.jpg"));
  EXPECT_THAT(source.host.messages, ::testing::Contains(HasSubstr("a/up")));
}

TEST_F(Folder, NamesAnUnreadableSubFolder) {
  add({"a/1.jpg", "b/1.jpg"});
  fs::permissions(scratch.path(), fs::perms::all);
  fs::permissions(scratch / "a", fs::perms::none);
  const bool was_root = geteuid() == 0 && seteuid(65534) == 0;
  if (geteuid() == 0) GTEST_SKIP() << "root reads everything";
  TestHost host;
  const sources::Listing listing = sources::list_input(scratch.path(), host);
  ASSERT_TRUE(!was_root || seteuid(0) == 0);
  fs::permissions(scratch / "a", fs::perms::owner_all);
  EXPECT_EQ(listing.clips.size(), 1);
  EXPECT_THAT(host.messages, ElementsAre(HasSubstr("a/ is passed over: Permission denied")));
}

TEST_F(Folder, NeverReadsWhatTheRunWrites) {
  add({"1.jpg", "out/1.jpg", "out/old/1.jpg", "out.mp4"});
  fs::create_symlink("out/1.jpg", scratch / "2.jpg");
  const fs::path root = fs::canonical(scratch.path());
  TestHost host;
  host.claimed = {root / "out", root / "out.mp4"};
  const sources::Listing listing = sources::list_input(root, host);
  ASSERT_EQ(listing.clips.size(), 1);
  EXPECT_EQ(listing.clips[0].files.size(), 1);
  for (const char* input : {"out", "out/old", "out/1.jpg", "out.mp4"})
    EXPECT_THAT([&] { sources::list_input(root / input, host); },
                ThrowsMessage<std::runtime_error>(HasSubstr("overwrite")));
}

TEST_F(Folder, MissingOrEmptyFailsToStart) {
  write_file(scratch / "notes.txt", "");
  EXPECT_THAT([&] { read(); }, ThrowsMessage<std::runtime_error>(HasSubstr("no pictures")));
  EXPECT_THAT([&] { read_all(scratch / "gone"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("gone: No such")));
}

TEST_F(Folder, ALoneFileNeedsNoExtension) {
  add({"sub/snapshot"});
  const Read lone = read_all(scratch / "sub/snapshot").at(0);
  EXPECT_EQ(lone.sample.source, "snapshot");
  EXPECT_EQ(lone.bgr.cols, 3);
}

TEST_F(Folder, TimesEachClipByFps) {
  add({"a/1.jpg", "a/2.jpg", "a/3.jpg", "b/20240301_120000.jpg"});
  const auto all = read("fps: 0.01");
  EXPECT_THAT(each(all, &Stamp::time_s), ElementsAre(0, 100, 200, 0));
  EXPECT_THAT(each(all, &Sample::clip), ElementsAre(0, 0, 0, 1));
}

TEST_F(Folder, ReadsStampsInNames) {
  constexpr double kNoonUtc = 1709294400;  // date -ud 2024-03-01T12:00 +%s
  const std::vector<std::pair<const char*, std::optional<double>>> cases{
      {"20240301120000.jpg", kNoonUtc + 3 * 3600},
      {"cam2_2024-03-01 12.00.01.25.jpg", kNoonUtc + 3 * 3600 + 1.25},
      {"20240301_120000_500.jpg", kNoonUtc + 3 * 3600 + 0.5},
      {"20240301-120000-0100.jpg", kNoonUtc + 3 * 3600},
      {"20240701_120000.jpg", kNoonUtc + 122 * 86400 + 4 * 3600},  // winter time
      {"2024-03-01T12:00:00Z.jpg", kNoonUtc},
      {"20240301T120000+0530.jpg", kNoonUtc - 5.5 * 3600},
      {"2024-03-01T12:00:00-08:00.jpg", kNoonUtc + 8 * 3600},
      {"20240230_120000.jpg", std::nullopt},
      {"120240301120000.jpg", std::nullopt},
      {"20240301.jpg", std::nullopt}};
  for (const auto& [name, time_s] : cases) {
    add({name});
    const Sample sample = read_all(scratch / name, "time_zone: America/Santiago").at(0).sample;
    EXPECT_EQ(sample.time_s, time_s) << name;
    EXPECT_EQ(sample.wall_clock, time_s.has_value());
  }
  EXPECT_THAT([&] { read("time_zone: America/Santigo"); },
              ThrowsMessage<SettingError>(HasSubstr("Santiago")));
}

TEST_F(Folder, ACounterIsNoTime) {
  add({"a/20240301_120000_001.jpg", "a/20240301_120000_002.jpg", "b/20240301_120000_1.jpg",
       "b/20240301_120000_2.jpg"});
  EXPECT_THAT(each(read(), &Stamp::time_s), ::testing::Each(std::nullopt));
}

TEST_F(Folder, AGapStartsAClipButASlowRateDoesNot) {
  add({"a20240301_120000.jpg", "a20240301_120100.jpg", "a20240301_120200.jpg", "a20240301_130000.jpg",
       "a20240301_130100.jpg", "b20240301_120000.jpg"});
  EXPECT_THAT(each(read(), &Sample::clip), ElementsAre(0, 0, 0, 1, 1, 2));
  EXPECT_THAT(each(read("max_gap_s: 4000"), &Sample::clip), ElementsAre(0, 0, 0, 0, 0, 1));
}

struct Camera : FrameReader {
  Description configure(const std::string& /*uri*/, Host& /*host*/) override { return {true, {{"known"}}}; }
  SourceInfo open() override { return {}; }
  std::optional<Capture<MakeShot>> read(const std::stop_token& /*stop*/) override {
    return {{{}, [](bool /*with_true_bubbles*/) {
               return Shot{Frame(cv::Mat(1, 1, CV_8U)), Record{{0, 4}}};
             }}};
  }
};
OREFLOW_SERVICE(Camera, "frames.fake", "");

TEST(Uri, ChoosesAReader) {
  Harness source("source.frames", "{uri: 'fake://cell?x'}");
  EXPECT_TRUE(source.setup().has_trait(kLive));
  EXPECT_EQ((*source.read())["known"].number(), 4);
  EXPECT_THAT([] { read_all("fkae://me:secret@cell"); },
              ThrowsMessage<SettingError>(
                  ::testing::AllOf(HasSubstr("did you mean 'fake'"), ::testing::Not(HasSubstr("secret")))));
}

}  // namespace
}  // namespace oreflow::testing
