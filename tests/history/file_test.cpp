// What people and machines do to the file.
#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>
#include <future>
#include <random>

#include "recording.hpp"
#include "support/process.hpp"

namespace oreflow::testing {
namespace {

namespace fs = std::filesystem;
using namespace history;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// Root may write anywhere.
class ReadOnly {
 public:
  explicit ReadOnly(fs::path folder) : folder_(std::move(folder)) {
    fs::permissions(folder_.parent_path(), fs::perms{0755});
    fs::permissions(folder_, fs::perms{0555});
    EXPECT_EQ(seteuid(user_ == 0 ? 65534 : user_), 0);
  }
  ~ReadOnly() {
    EXPECT_EQ(seteuid(user_), 0);
    fs::permissions(folder_, fs::perms{0755});
  }

 private:
  fs::path folder_;
  uid_t user_ = geteuid();
};

struct HistoryFile : ::testing::Test {
  void record(Recording& line, int count) {
    for (int i = 0; i < count; ++i, ++recorded) line.add(kStartS + recorded, {{0, recorded}});
  }
  void record_and_wait(Recording& line, int count) {
    const std::uint64_t before = line.recorder->counts().written;
    record(line, count);
    ASSERT_TRUE(eventually([&] { return line.recorder->counts().written == before + count; }));
  }
  void record_run(int count) {
    Recording line(folder);
    record(line, count);
  }
  static std::string alarm_of(Recording& line) {
    const std::vector<Alarm> active = line.alarms.active("cell");
    return active.empty() ? "" : active[0].name + ": " + active[0].message;
  }

  Scratch scratch;
  fs::path folder = scratch / "a%2Fb?c#d";
  fs::path file = folder / kFileName;
  int recorded = 0;
};

TEST_F(HistoryFile, ItCanBeReadInAReadOnlyFolderAndIsFollowedWhenItChanges) {
  record_run(300);
  History past(folder);
  {
    const ReadOnly closed(folder);
    EXPECT_EQ(entries_in(folder).size(), 300);
    EXPECT_EQ(past.summary({}, {}).sample_count(), 300);
    EXPECT_THROW(past.save(Label{.period = {1, 2}, .state = "wet"}), std::runtime_error);
    EXPECT_EQ(past.summary({}, {}).sample_count(), 300);
  }
  record_run(5);
  EXPECT_EQ(past.summary({}, {}).sample_count(), 305);
}

TEST_F(HistoryFile, ALogThatCannotBeReadIsNotPassedOver) {
  Recording line(folder);
  record_and_wait(line, 5);
  const fs::path copy = scratch / "copy";
  fs::create_directory(copy);
  for (const char* name : {"history.sqlite", "history.sqlite-wal"})
    EXPECT_EQ(Process(folder, std::string("cp ") + name + " ../copy").wait(), 0);
  line.finish();
  {
    const ReadOnly closed(copy);
    EXPECT_THAT([&] { entries_in(copy); }, ThrowsMessage<std::runtime_error>(HasSubstr("its -wal file")));
  }
  EXPECT_EQ(entries_in(copy).size(), 5);
}

TEST_F(HistoryFile, AReaderOfARestoredBackupDoesNotHoldUpTheLine) {
  record_run(10);
  Database::open(file)->run("VACUUM INTO ?", (scratch / "backup").string());
  fs::rename(scratch / "backup", file);
  Recording line(folder);
  record_and_wait(line, 1);
  const auto reader = Database::open(file);
  const Transaction reading(*reader, Transaction::Kind::read);
  ASSERT_EQ(reader->whole("SELECT count(*) FROM samples"), 11);
  record_and_wait(line, 1);
}

TEST_F(HistoryFile, OneThatIsMovedAsideWhileItsLineRunsIsWholeAndANewOneBegins) {
  Recording line(folder);
  History tracker(folder);
  tracker.save("model", {{kStartS, 1}});
  record_and_wait(line, 20);
  History viewer(folder);
  EXPECT_EQ(viewer.summary({}, {}).sample_count(), 20);
  fs::create_directory(scratch / "aside");
  fs::rename(file, scratch / "aside" / kFileName);
  record_and_wait(line, 7);
  tracker.save("model", {{kStartS + 1, 2}});
  EXPECT_EQ(entries_in(scratch / "aside").size(), 20);
  EXPECT_EQ(viewer.summary({}, {}).sample_count(), 7);
  EXPECT_EQ(History(folder).estimates("model").size(), 1);

  fs::remove(file);
  tracker.save("model", {{kStartS + 2, 3}});
  record_and_wait(line, 3);
  line.finish();
  EXPECT_EQ(entries_in(folder).size(), 3);
  EXPECT_EQ(Database::open(file)->whole("SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
}

TEST_F(HistoryFile, ADamagedOneSaysWhatToDoAndThatLosesNoWaitingRow) {
  record_run(2000);
  fs::resize_file(file, fs::file_size(file) / 2);
  Recording line(folder);
  record(line, 10);
  ASSERT_TRUE(eventually([&] { return alarm_of(line).find("move it aside") != std::string::npos; }));
  fs::rename(file, scratch / "damaged");
  line.finish();
  EXPECT_EQ(entries_in(folder).size(), 10);
}

TEST_F(HistoryFile, AnyDamageIsAnErrorThatNamesTheFile) {
  record_run(700);
  const std::string whole = read_file(file);
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 60; ++trial) {
    std::string bytes = whole;
    for (int i = 0; i < 60; ++i) bytes[100 + random() % (bytes.size() - 100)] = static_cast<char>(random());
    const fs::path own = scratch / std::to_string(trial);
    write_file(own / kFileName, bytes);
    try {
      History past(own);
      past.runs();
      past.trend({kStartS, kStartS + 700}, 50, kNames);
      past.summaries({kStartS, kStartS + 700}, 7, kNames, [](const Summary&) { return true; });
      entries_in(own);
    } catch (const std::runtime_error& error) {
      ++refused;
      EXPECT_THAT(error.what(), HasSubstr(kFileName));
    }
  }
  EXPECT_GT(refused, 0);
}

TEST_F(HistoryFile, AReaderThatNeverLetsGoRaisesAnAlarm) {
  Recording line(folder, {.settings = {.max_mb = 2}, .live = false, .queue_bytes = 1 << 20});
  record_and_wait(line, 1);
  {
    const auto reader = Database::open(file);
    const Transaction reading(*reader, Transaction::Kind::read);
    reader->whole("SELECT count(*) FROM samples");
    record_and_wait(line, 10'000);
    ASSERT_TRUE(eventually([&] { return alarm_of(line).starts_with(Recorder::kReaderAlarm); }));
  }
  ASSERT_TRUE(eventually([&] {
    record(line, 1);
    return alarm_of(line).empty();
  }));
  EXPECT_LT(fs::file_size(file.string() + "-wal"), 300'000);
}

TEST_F(HistoryFile, AnotherWriterDelaysRowsAndLosesNone) {
  Recording line(folder);
  record_and_wait(line, 1);
  {
    const auto other = Database::open(file);
    const Transaction writing(*other, Transaction::Kind::write);
    record(line, 9);
    ASSERT_TRUE(eventually([&] { return alarm_of(line).find("locked") != std::string::npos; }));
  }
  line.finish();
  EXPECT_EQ(entries_in(folder).size(), 10);
}

TEST_F(HistoryFile, SeveralMayMakeItAtOnce) {
  fs::create_directory(folder);
  std::vector<std::future<std::int64_t>> savers;
  savers.reserve(8);
  for (int i = 0; i < 8; ++i)
    savers.push_back(std::async(std::launch::async, [this] {
      return History(folder).save(Label{.period = {1, 2}, .state = "wet"});
    }));
  for (auto& saver : savers) saver.get();
  EXPECT_EQ(History(folder).labels().size(), 8);
}

TEST_F(HistoryFile, ItHasRoomForMoreColumnsThanATableOfSqlites) {
  constexpr std::size_t kCount = 2500;
  history::Run run;
  Record cells;
  for (std::size_t i = 0; i < kCount; ++i) {
    run.columns.push_back({{"c" + std::to_string(i)}});
    cells.set(i, i);
  }
  Recording line(folder, {.run = run});
  for (int i = 0; i < 3; ++i) line.add(kStartS + 700 * i, cells);
  line.finish();
  EXPECT_EQ(History(folder).summary({}, {"c2499"}).columns[0].mean.number(), 2499);
}

TEST_F(HistoryFile, EstimatesDoNotPileUpWhereNoSamplesAreKept) {
  fs::create_directory(folder);
  History past(folder);
  for (const double days : {0, 150, 300}) past.save("model", {{kStartS + 86400 * days, days}});
  EXPECT_EQ(past.estimates("model").at(0).value.number(), 150);
}

}  // namespace
}  // namespace oreflow::testing
