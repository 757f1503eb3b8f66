#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <cmath>
#include <oreflow/testing.hpp>
#include <random>

#include "support/files.hpp"

namespace oreflow::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using ::testing::UnorderedElementsAre;

const std::string kHeader = "frame,time,source,quality,reason,size,note,bins\n";
const std::string kRow = "0,,,good,,1,,\n";

Harness table(const fs::path& path, bool live = false, const std::string& params = "") {
  Setup setup{.input_columns = {{"size"}, {"note", "", ColumnKind::text}, {"bins", "", ColumnKind::vector}}};
  if (live) setup.add_trait(kLive);
  return Harness("sink.table", "{path: '" + path.string() + "', " + params + "}", setup);
}

void write_one_row(const fs::path& path, bool live = false, bool succeeded = true) {
  Harness sink = table(path, live);
  sink(Record{{0, 1}});
  sink.finish(succeeded);
}

struct Table : ::testing::Test {
  std::vector<std::string> files() const {
    std::vector<std::string> names;
    for (const auto& entry : fs::directory_iterator(scratch.path())) names.push_back(entry.path().filename());
    return names;
  }

  std::string awkward_rows(const std::string& name) const {
    Harness sink = table(scratch / name, false, "time_zone: America/St_Johns");
    sink.sample.time_s = 0.04;
    sink.sample.source = "=a,\"b\"\xFF.jpg";
    sink(Record{{0, -1.0 / 3}, {1, std::string("two\nlines")}, {2, std::vector{1.0, NAN * 1.0, 2.5e-12}}});
    sink.sample = {{.time_s = 1709294400.25, .wall_clock = true, .source = "ö.jpg"}, 1};
    sink.verdict.lower(Quality::bad, "dark");
    sink(Record{{0, 123456789012}});
    sink.finish();
    return read_file(scratch / name);
  }

  Scratch scratch;
  fs::path path = scratch / "t.csv";
};

TEST_F(Table, WritesCsv) {
  EXPECT_EQ(awkward_rows("new/folder/t.csv"),
            kHeader +
                "0,0.04,\"'=a,\"\"b\"\"\uFFFD.jpg\",good,,-0.3333333333,\"two\nlines\",1 nan 2.5e-12\n"
                "1,2024-03-01T08:30:00.250-03:30,ö.jpg,bad,dark,123456789012,,\n");
}

TEST_F(Table, WritesJsonLines) {
  EXPECT_EQ(awkward_rows("t.JSONL"),
            R"({"frame":0,"time":0.04,"source":"=a,\"b\"�.jpg","quality":"good","reason":null,)"
            R"("size":-0.3333333333,"note":"two\nlines","bins":[1,null,2.5e-12]})"
            "\n"
            R"({"frame":1,"time":"2024-03-01T08:30:00.250-03:30","source":"ö.jpg","quality":"bad",)"
            R"("reason":"dark","size":123456789012,"note":null,"bins":null})"
            "\n");
}

TEST_F(Table, KeepsTenDigitsOfAnyNumber) {
  std::mt19937 random(5);
  std::vector<double> numbers(3000);
  for (double& number : numbers) number = std::ldexp(random() - 2e9, static_cast<int>(random() % 200) - 130);
  Harness sink = table(path, false, "columns: [frame, size]");
  for (const double number : numbers) sink(Record{{0, number}});
  sink.finish();
  std::istringstream text(read_file(path));
  std::string line;
  std::getline(text, line);
  EXPECT_EQ(line, "frame,time,source,quality,reason,size");
  for (const double number : numbers) {
    std::getline(text, line);
    ASSERT_NEAR(std::stod(line.substr(line.rfind(',') + 1)), number, std::abs(number) * 5e-10);
  }
}

TEST_F(Table, RefusesWhatItCannotWrite) {
  EXPECT_THROW(table(scratch / "t.XLS"), SettingError);
  EXPECT_THAT([&] { table(path, false, "columns: [sise]"); },
              ThrowsMessage<SettingError>(HasSubstr("'size'")));
  EXPECT_THAT([&] { table(scratch.path()); }, ThrowsMessage<Fatal>(HasSubstr("Is a directory")));
  EXPECT_THAT(files(), ::testing::IsEmpty());
}

TEST_F(Table, ReplacesOnlyAtTheEndAndKeepsLinksAndPermissions) {
  write_file(path, "old");
  fs::permissions(path, fs::perms(0640));
  fs::create_symlink("t.csv", scratch / "link.csv");
  Harness sink = table(scratch / "link.csv");
  sink(Record{{0, 1}});
  EXPECT_EQ(read_file(path), "old");
  sink.finish();
  EXPECT_EQ(read_file(path), kHeader + kRow);
  EXPECT_TRUE(fs::is_symlink(scratch / "link.csv"));
  EXPECT_EQ(fs::status(path).permissions(), fs::perms(0640));
  EXPECT_THAT(files(), UnorderedElementsAre("t.csv", "link.csv"));
}

TEST_F(Table, ARunThatNeverMeasuresChangesNothing) {
  write_file(path, "old");
  for (const bool live : {false, true}) {
    table(path, live).finish(false);
    table(scratch / "new/folder/t.csv", live).finish(false);
  }
  Harness sink = table(path);
  sink.verdict.lower(Quality::bad, "unreadable");
  sink(Record{});
  sink.finish(false);
  EXPECT_EQ(read_file(path), "old");
  EXPECT_THAT(files(), UnorderedElementsAre("t.csv"));
}

TEST_F(Table, AFailedRunKeepsItsRowsBesideTheOldFile) {
  write_file(path, "old");
  write_one_row(path, false, false);
  write_one_row(path, false, false);
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(read_file(scratch / "t.partial.csv"), kHeader + kRow);
  EXPECT_THAT(files(), UnorderedElementsAre("t.csv", "t.partial.csv", "t.partial-2.csv"));
}

TEST_F(Table, AFullDiskIsFatalAndLeavesWholeRows) {
  EXPECT_THAT([] { write_one_row("/dev/full"); },
              ThrowsMessage<Fatal>(AllOf(HasSubstr("/dev/full"), HasSubstr("No space left"))));
  write_file(path, "old");
  Harness sink = table(path);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{50001, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const auto fill = [&] {
    for (int i = 0; i < 10000; ++i) sink(Record{{0, 1}});
  };
  EXPECT_THROW(fill(), Fatal);
  sink.finish(false);
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_EQ(read_file(path), "old");
  EXPECT_THAT(read_file(scratch / "t.partial.csv"), EndsWith(",good,,1,,\n"));
}

TEST_F(Table, FeedsAPipeUntilItIsClosed) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
  Harness sink = table(path);
  sink(Record{{0, 1}});
  std::string got(200, '\0');
  got.resize(::read(reader, got.data(), got.size()));
  EXPECT_EQ(got, kHeader + kRow);
  close(reader);
  EXPECT_THAT([&] { sink(Record{}); }, ThrowsMessage<Fatal>(HasSubstr("Broken pipe")));
}

TEST_F(Table, WritesStandardOutput) {
  ::testing::internal::CaptureStdout();
  table("-").finish(false);
  write_one_row("-");
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), kHeader + kRow);
}

TEST_F(Table, ALiveLineAddsEachRowAtOnce) {
  write_one_row(path, true);
  Harness sink = table(path, true);
  sink(Record{{0, 1}});
  EXPECT_EQ(read_file(path), kHeader + kRow + kRow);
}

TEST_F(Table, ALiveLineOnAFullDiskKeepsItsRowsWholeAcrossRestarts) {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  // The disk fills at every byte of the header and of the first three rows.
  for (rlim_t room = 0; room < kHeader.size() + 3 * kRow.size(); ++room) {
    fs::remove(path);
    const rlimit small{room, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
    std::string expected = kHeader;
    int failures = 0;
    for (int start = 0; start < 4; ++start) {
      try {
        write_one_row(path, true);
        expected += kRow;
      } catch (const Fatal&) {
        ++failures;
      }
    }
    setrlimit(RLIMIT_FSIZE, &usual);
    write_one_row(path, true);
    ASSERT_GE(failures, 2);
    ASSERT_EQ(read_file(path), expected + kRow) << room;
    ASSERT_THAT(files(), UnorderedElementsAre("t.csv"));
  }
}

TEST_F(Table, ALiveLineEndsATornLine) {
  write_file(path, kHeader + "7,,\"a,");
  write_one_row(path, true);
  EXPECT_EQ(read_file(path), kHeader + "7,,\"a,\"\n" + kRow);
}

TEST_F(Table, ALiveLineSetsOtherColumnsAside) {
  write_file(path, "frame,other\n1,2\n");
  write_one_row(path, true);
  EXPECT_EQ(read_file(path), kHeader + kRow);
  EXPECT_EQ(read_file(scratch / "t.old.csv"), "frame,other\n1,2\n");
}

}  // namespace
}  // namespace oreflow::testing
