// A real broker on loopback, with its own programs as the peers.
#pragma once

#include <fmt/core.h>

#include <oreflow/testing.hpp>

#include "support/process.hpp"
#include "support/program.hpp"

namespace oreflow::testing {

class MosquittoTest : public ProgramTest {
 protected:
  // `port_` has the settings under test. The peers use a second, open one.
  void start_broker(const std::string& settings = "allow_anonymous true") {
    write("broker.conf",
          fmt::format("per_listener_settings true\nuser root\nmax_queued_messages 0\nlog_type all\n"
                      "listener {} 127.0.0.1\nallow_anonymous true\nlistener {} 127.0.0.1\n{}\n",
                      peer_port_, port_, settings));
    broker_.emplace(folder_.path(), "mosquitto -c broker.conf");
    ASSERT_TRUE(broker_->eventually_says(" running")) << broker_->output();
  }

  // It prints "TOPIC PAYLOAD" lines.
  std::unique_ptr<Process> subscribe(const std::string& filter) {
    const std::string id = fmt::format("peer{}", ++subscribers_);
    auto peer = std::make_unique<Process>(
        folder_.path(),
        fmt::format("mosquitto_sub -h 127.0.0.1 -p {} -i {} -q 1 -v -t '{}'", peer_port_, id, filter));
    EXPECT_TRUE(broker_->eventually_says("Sending SUBACK to " + id));
    return peer;
  }

  void publish(const std::string& topic, const std::string& payload, const char* options = "") {
    write("payload", payload);
    succeed(fmt::format("mosquitto_pub -h 127.0.0.1 -p {} -q 1 -t '{}' -f payload {}", peer_port_, topic,
                        options));
  }

  std::string url(const char* start = "mqtt://127.0.0.1") const { return fmt::format("{}:{}", start, port_); }

  int port_ = free_port();
  int peer_port_ = free_port();
  std::optional<Process> broker_;

 private:
  int subscribers_ = 0;
};

// Empty where it is not active.
inline std::string alarm_of(Harness& node, const std::string& name) {
  for (const Alarm& alarm : node.host.alarms())
    if (alarm.name == name) return alarm.message;
  return "";
}

inline ::testing::AssertionResult eventually_alarms(Harness& node, const std::string& name,
                                                    const std::string& words) {
  if (eventually([&] { return alarm_of(node, name).find(words) != std::string::npos; }))
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "the alarm says: " << alarm_of(node, name);
}

}  // namespace oreflow::testing
