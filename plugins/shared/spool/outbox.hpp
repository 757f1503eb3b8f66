#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <oreflow/host.hpp>
#include <thread>

#include "spool/spool.hpp"

namespace oreflow::spool {

// What a network sink has yet to deliver. Messages start in memory, and move to a Spool in the node's state
// folder once they have waited kPatienceS, so a healthy link never touches the disk and a crash loses about
// that much. Trouble with the disk raises the alarm "buffer" and leaves the memory; losses raise "dropping".
// Thread-safe, and no call throws for the disk's sake.
class Outbox {
 public:
  static constexpr double kPatienceS = 1;
  static constexpr std::size_t kMaxMemoryBytes = 32 << 20;
  static constexpr std::size_t kMaxMessageBytes = 1 << 20;  // a larger one is dropped

  struct Item : Message {
    bool late = false;  // it has waited longer than kPatienceS, or is from an earlier run
  };

  Outbox(Host& host, std::uint64_t max_disk_bytes);
  // Saves what is left.
  ~Outbox();

  // Never waits for the disk.
  void add(std::string topic, std::string payload);
  // The oldest ones after that id. They stay until they are acknowledged.
  std::vector<Item> read(std::int64_t after_id, std::size_t max_count);
  // Removes all up to that id.
  void acknowledge(std::int64_t id);

  std::uint64_t size();
  std::uint64_t dropped();  // in this run

 private:
  struct Fresh {
    Message message;
    double added_s;
  };

  void forget_until(std::int64_t id);
  void save(double added_before_s);
  void report_losses();
  void blame_disk();
  void absolve_disk();

  Host& host_;

  std::mutex disk_mutex_;  // taken before memory_mutex_
  std::optional<Spool> disk_;
  std::uint64_t dropped_earlier_ = 0;
  std::uint64_t dropped_from_disk_ = 0;
  std::int64_t acknowledged_id_ = 0;
  bool disk_failed_ = false;

  std::mutex memory_mutex_;
  std::deque<Fresh> memory_;
  std::size_t memory_bytes_ = 0;
  std::int64_t last_id_ = 0;
  std::uint64_t dropped_from_memory_ = 0;

  std::uint64_t reported_losses_ = 0;
  double last_loss_s_ = 0;
  std::jthread keeper_;
};

}  // namespace oreflow::spool
