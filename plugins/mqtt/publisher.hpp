#pragma once

#include <atomic>
#include <condition_variable>
#include <oreflow/descriptor.hpp>

#include "connection.hpp"
#include "spool/outbox.hpp"

namespace oreflow::mqtt {

inline constexpr const char* kValuesTopic = "values";
inline constexpr const char* kLateLevel = "/late";
inline constexpr const char* kReplayedLevel = "/replayed";
inline constexpr const char* kSimulatedLevel = "/simulated";

// Delivers a line's messages, in order and at least once, from a thread of its own.
class Publisher {
 public:
  struct Options {
    Broker broker;
    std::string root;  // of the line's topics
    std::uint64_t buffer_bytes = 0;
    // Only a live line has a status and alarms: a replay must not speak for the line that it was taken from.
    bool live = false;
    bool per_column = false;
  };

  Publisher(Host& host, Options options);
  // Sends what it can in a second, or for a recording while the broker keeps taking, and saves the rest.
  ~Publisher();

  // Never waits. `topic` is below the root; if it is of one level, a message that is sent late goes to
  // TOPIC/late.
  void send(std::string topic, std::string payload);

 private:
  class Session;

  Host& host_;
  const Options options_;
  spool::Outbox outbox_;
  Descriptor wake_;
  double started_s_;

  std::atomic<bool> finishing_ = false;
  std::atomic<double> progress_s_ = 0;
  std::atomic<bool> connected_ = false;
  std::mutex mutex_;
  std::condition_variable ended_;
  bool has_ended_ = false;
  std::jthread thread_;
};

}  // namespace oreflow::mqtt
