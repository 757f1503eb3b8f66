#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "broker.hpp"

struct mosquitto;

namespace oreflow::mqtt {

// What the broker publishes, retained, when the connection ends without a goodbye.
struct Will {
  std::string topic;  // empty for none
  std::string payload;
};

enum class Delivery : std::uint8_t { at_most_once, at_least_once, retained };

// One MQTT 3.1.1 connection with a clean session, used by one thread. Once a call has thrown, it is over.
class Connection {
 public:
  static constexpr unsigned kMaxInFlight = 128;

  // These are called from `serve`.
  std::function<void(std::string_view topic, std::string_view payload, bool retained)> on_message;
  std::function<void(int id)> on_delivered;

  Connection(const Broker& broker, const Will& will) : broker_(broker), will_(will) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  // True once the broker has accepted it, and false after a stop request. `on_slow` is called while the host
  // does not answer.
  bool open(const std::stop_token& stop, const std::function<void()>& on_slow);
  // False if the broker refuses.
  bool subscribe(const std::string& topic, const std::stop_token& stop);
  int publish(const std::string& topic, const std::string& payload, Delivery delivery);
  // Waits that long at most for the network, or until `wake_descriptor` can be read, and handles what came.
  void serve(double wait_s, int wake_descriptor = -1);
  // The broker then discards the will.
  void say_goodbye();

 private:
  struct Client;
  void check(int result) const;
  bool await_answer(const std::stop_token& stop);

  const Broker& broker_;
  const Will& will_;
  std::shared_ptr<Client> client_;
};

// Connects and runs the session, again and again with growing pauses, until a session returns or a stop is
// requested. The alarm "broker" says why it is away; the session clears it.
void keep_connected(const Broker& broker, const Will& will, Host& host, const std::stop_token& stop,
                    const std::function<void(Connection&)>& session);

}  // namespace oreflow::mqtt
