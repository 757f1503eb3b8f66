#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <fstream>
#include <oreflow/descriptor.hpp>
#include <oreflow/testing.hpp>
#include <random>

#include "spool/outbox.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace oreflow::spool {
namespace {

using testing::eventually;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

Message numbered(std::int64_t id, std::size_t size = 100) {
  return {id, "topic", std::to_string(id) + std::string(size, '\0')};
}

std::vector<Message> batch_of(std::int64_t first, int count) {
  std::vector<Message> batch(count);
  for (Message& message : batch) message = numbered(first++);
  return batch;
}

bool has_alarm(Host& host, const std::string& name) {
  return std::ranges::count(host.alarms(), name, &Alarm::name) > 0;
}

struct SpoolTest : ::testing::Test {
  testing::Scratch folder;
  std::string path = folder / "queue";
};

TEST_F(SpoolTest, ActsAsAQueueThatLosesOnlyItsOldestAndCountsThem) {
  constexpr std::uint64_t kBound = 200'000;
  std::mt19937 random(1);
  std::optional<Spool> spool(std::in_place, path, kBound);
  std::deque<Message> model;
  std::int64_t id = 0;
  for (int step = 0; step < 400; ++step) {
    const std::uint64_t dropped = spool->dropped();
    if (step % 10 == 9) {
      spool.reset();
      ASSERT_LE(std::filesystem::file_size(path), kBound + 65 * 4096);
      spool.emplace(path, kBound);
    } else if (random() % 4 == 0 && !model.empty()) {
      const auto last = model.begin() + random() % model.size();
      spool->acknowledge(last->id);
      model.erase(model.begin(), last + 1);
    } else {
      std::vector<Message> batch(random() % 40);
      for (Message& message : batch) message = numbered(++id, random() % 5000);
      spool->push(batch);
      model.insert(model.end(), batch.begin(), batch.end());
    }
    model.erase(model.begin(), model.begin() + (spool->dropped() - dropped));
    const std::vector<Message> held = spool->read(0, 100'000);
    ASSERT_EQ(spool->size(), model.size());
    ASSERT_TRUE(std::ranges::equal(held, model, {}, &Message::payload, &Message::payload));
    std::size_t bytes = 0;
    for (const Message& message : held) bytes += message.payload.size();
    ASSERT_LE(bytes, kBound);
    ASSERT_TRUE(spool->dropped() == dropped || bytes > kBound / 2) << "dropped with room to spare";
  }
  EXPECT_GT(spool->dropped(), 100);
}

TEST_F(SpoolTest, KeepsEveryFinishedBatchAndNoPartOfOneAfterAKill) {
  std::mt19937 random(2);
  for (int round = 0; round < 10; ++round) {
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    const Descriptor reading(ends[0], "pipe");
    const pid_t child = fork();
    if (child == 0) {
      for (Spool spool(path, 1 << 30);;) {
        spool.push(batch_of(spool.last_id() + 1, 50));
        const std::int64_t saved = spool.last_id();
        if (write(ends[1], &saved, sizeof saved) < 0) _exit(1);
      }
    }
    close(ends[1]);
    std::int64_t saved = 0;
    for (auto batches = random() % 20 + 1; batches > 0; --batches)
      ASSERT_EQ(::read(reading.get(), &saved, sizeof saved), sizeof saved);
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    const Spool spool(path, 1 << 30);
    EXPECT_GE(spool.last_id(), saved);
    EXPECT_EQ(spool.size(), spool.last_id());
    EXPECT_EQ(spool.size() % 50, 0);
  }
}

TEST_F(SpoolTest, RefusesAFileInUseOrOfANewerFormat) {
  const auto open = [&] { Spool(path, 1 << 20).size(); };
  {
    const Spool first(path, 1 << 20);
    EXPECT_THAT(open, ThrowsMessage<std::runtime_error>(HasSubstr("locked")));
  }
  constexpr int kUserVersionLowByte = 63;  // of SQLite's header
  std::fstream(path, std::ios::in | std::ios::out).seekp(kUserVersionLowByte).put(2);
  const std::string before = testing::read_file(path);
  EXPECT_THAT(open, ThrowsMessage<std::runtime_error>(HasSubstr("format 1")));
  EXPECT_EQ(testing::read_file(path), before);
}

TEST_F(SpoolTest, SetsADamagedFileAside) {
  testing::write_file(path, std::string(9000, 'x'));
  Spool spool(path, 1 << 20);
  spool.push(batch_of(1, 3));
  EXPECT_TRUE(spool.was_damaged());
  EXPECT_EQ(spool.size(), 3);
  EXPECT_EQ(testing::read_file(path + ".damaged"), std::string(9000, 'x'));
}

TEST_F(SpoolTest, FindsDamageDeepInsideAMessage) {
  Spool(path, 1 << 20).push(std::vector{numbered(1, 100'000)});
  std::string bytes = testing::read_file(path);
  testing::write_file(path, bytes.replace(bytes.size() / 2, 10'000, 10'000, '\xFF'));
  const Spool spool(path, 1 << 20);
  EXPECT_TRUE(spool.was_damaged());
  EXPECT_EQ(spool.size(), 0);
}

TEST(Outbox, HandsWhatIsLeftToTheNextRunAsLate) {
  testing::TestHost host;
  {
    Outbox outbox(host, 1 << 20);
    for (const char* text : {"a", "b", "c"}) outbox.add("topic", text);
    outbox.acknowledge(outbox.read(0, 1).at(0).id);
  }
  Outbox outbox(host, 1 << 20);
  outbox.add("topic", "d");
  std::string order;
  const std::vector<Outbox::Item> items = outbox.read(0, 10);
  for (const Outbox::Item& item : items) order += item.payload;
  ASSERT_EQ(order, "bcd");
  EXPECT_TRUE(items[0].late && items[1].late);
}

// Files cannot grow, as on a full disk.
class FullDisk {
 public:
  FullDisk() {
    std::signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit none{0, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &none);
  }
  ~FullDisk() { setrlimit(RLIMIT_FSIZE, &before_); }

 private:
  rlimit before_{};
};

TEST(Outbox, CarriesOnInMemoryWhileTheDiskIsFull) {
  testing::TestHost host;
  Outbox outbox(host, 1 << 20);
  {
    const FullDisk full;
    outbox.add("topic", "kept");
    ASSERT_TRUE(eventually([&] { return has_alarm(host, "buffer"); }));
    EXPECT_EQ(outbox.read(0, 10).at(0).payload, "kept");
  }
  EXPECT_TRUE(eventually([&] { return !has_alarm(host, "buffer"); }));
  EXPECT_EQ(outbox.size(), 1);
  EXPECT_EQ(outbox.dropped(), 0);
}

TEST(Outbox, IsBoundedWithoutADisk) {
  testing::TestHost host;
  host.folder = host.state_folder() + "/absent";
  Outbox outbox(host, 1 << 20);
  EXPECT_TRUE(has_alarm(host, "buffer"));
  for (int i = 0; i < 40; ++i) outbox.add("topic", std::string(1'000'000, 'x'));
  EXPECT_EQ(outbox.size(), Outbox::kMaxMemoryBytes / 1'000'000);
  EXPECT_EQ(outbox.size() + outbox.dropped(), 40);
  EXPECT_TRUE(eventually([&] { return has_alarm(host, "dropping"); }));
}

}  // namespace
}  // namespace oreflow::spool
