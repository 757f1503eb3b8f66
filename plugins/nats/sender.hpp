#pragma once

#include <atomic>
#include <condition_variable>

#include "connection.hpp"
#include "spool/outbox.hpp"

namespace oreflow::nats {

// Stores a line's messages in a stream, in order and at least once, from a thread of its own. Only one is
// ever on its way, since a later one could pass one that a failing server has lost. Records that have
// gathered meanwhile therefore travel together, one to a line of text.
class Sender {
 public:
  static constexpr std::size_t kMaxBytes = 1'000'000;  // below a server's default max_payload

  struct Options {
    QueueAccess access;
    StreamSpec stream;
    std::string below;
    std::uint64_t buffer_bytes = 0;
    bool live = false;
    bool joins = false;  // its messages are lines of text
  };

  Sender(Host& host, Options options);
  // Sends what it can in a second, or for a recording while the servers keep taking, and saves the rest.
  ~Sender();

  // A live line never waits. A recording does, for as long as the servers keep taking.
  void send(std::string payload);

 private:
  void keep_sending(const std::stop_token& stop);
  bool send_oldest();
  void wait_until_below(std::uint64_t count);

  Host& host_;
  const Options options_;
  const std::string run_ = unique_name();
  Connection connection_;
  spool::Outbox outbox_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::atomic<bool> reached_ = false;  // a server, ever
  bool idle_ = false;
  double progress_s_;  // when the servers last took something, or had nothing to take
  std::jthread thread_;
};

}  // namespace oreflow::nats
