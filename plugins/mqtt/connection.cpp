#include "connection.hpp"

#include <fmt/core.h>
#include <mosquitto.h>
#include <netdb.h>
#include <poll.h>

#include <array>
#include <cmath>
#include <condition_variable>
#include <mutex>
#include <oreflow/errors.hpp>
#include <oreflow/waiting.hpp>
#include <thread>
#include <utility>

namespace oreflow::mqtt {
namespace {

constexpr const char* kSystemCertificates = "/etc/ssl/certs";
constexpr int kShortestKeepaliveS = 5;  // that libmosquitto takes
constexpr int kSubscriptionRefused = 0x80;
constexpr double kStableS = 10;  // a connection that lasted this long starts the pauses afresh
constexpr double kRedialS = 10;
constexpr auto kLongestTurn = std::chrono::milliseconds(500);

const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

// Without it, OpenSSL would ask at the terminal.
int no_passphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*client*/) { return 0; }

std::string text_of(int result) {
  if (result == MOSQ_ERR_ERRNO) return std::generic_category().message(errno);
  if (result == MOSQ_ERR_EAI) return std::string("cannot find the host: ") + gai_strerror(errno);
  return result == MOSQ_ERR_KEEPALIVE ? "it has stopped answering" : mosquitto_strerror(result);
}

}  // namespace

// Shared with the thread that dials, which may outlive the connection.
struct Connection::Client {
  std::unique_ptr<mosquitto, void (*)(mosquitto*)> handle{nullptr, mosquitto_destroy};
  Connection* owner;  // only the callbacks of `serve` use it
  bool answered = false;
  bool subscribed = false;
  std::string refusal;
  std::string first_error;  // of the library's log, which alone says what is wrong with TLS
  std::string dial_failure;

  Client(const Broker& broker, const Will& will, Connection* owner);

  static Client& of(void* self) { return *static_cast<Client*>(self); }

  std::string explain(int result) const {
    if (!refusal.empty()) return refusal;
    return first_error.empty() ? text_of(result) : first_error;
  }

  void check(int result) const {
    if (result != MOSQ_ERR_SUCCESS) throw std::runtime_error(explain(result));
  }

  // It sends no login yet: one that was left behind would put the broker's later client of that name out.
  void dial(const Broker& broker) {
    // The library prepares OpenSSL in the first of these, without a lock.
    static std::timed_mutex one_at_a_time;
    std::unique_lock turn(one_at_a_time, std::defer_lock);
    if (broker.tls) turn.try_lock_for(kLongestTurn);
    const int keepalive_s = std::max(kShortestKeepaliveS, static_cast<int>(std::ceil(broker.timeout_s)));
    mosquitto_threaded_set(handle.get(), true);
    const int result = mosquitto_connect(handle.get(), broker.host.c_str(), broker.port, keepalive_s);
    if (result != MOSQ_ERR_SUCCESS) dial_failure = explain(result);
    mosquitto_threaded_set(handle.get(), false);
  }

  void set_callbacks() const {
    mosquitto_log_callback_set(handle.get(), [](mosquitto*, void* self, int level, const char* text) {
      if (level == MOSQ_LOG_ERR && of(self).first_error.empty()) of(self).first_error = text;
    });
    mosquitto_connect_callback_set(handle.get(), [](mosquitto*, void* self, int code) {
      of(self).answered = true;
      if (code != 0) of(self).refusal = mosquitto_connack_string(code);
    });
    mosquitto_subscribe_callback_set(handle.get(),
                                     [](mosquitto*, void* self, int, int count, const int* granted) {
                                       of(self).answered = true;
                                       of(self).subscribed = count == 1 && granted[0] != kSubscriptionRefused;
                                     });
    mosquitto_publish_callback_set(handle.get(), [](mosquitto*, void* self, int id) {
      if (of(self).owner->on_delivered) of(self).owner->on_delivered(id);
    });
    mosquitto_message_callback_set(
        handle.get(), [](mosquitto*, void* self, const mosquitto_message* message) {
          const std::string_view payload(static_cast<const char*>(message->payload), message->payloadlen);
          if (of(self).owner->on_message)
            of(self).owner->on_message(message->topic, payload, message->retain);
        });
  }
};

Connection::Client::Client(const Broker& broker, const Will& will, Connection* owner) : owner(owner) {
  static const int kInitialised = mosquitto_lib_init();
  check(kInitialised);
  handle.reset(mosquitto_new(broker.client_id.c_str(), true, this));
  if (!handle) check(MOSQ_ERR_ERRNO);
  set_callbacks();
  check(mosquitto_int_option(handle.get(), MOSQ_OPT_TCP_NODELAY, 1));
  check(mosquitto_max_inflight_messages_set(handle.get(), 2 * kMaxInFlight));
  if (!broker.user.empty())
    check(mosquitto_username_pw_set(handle.get(), broker.user.c_str(), or_null(broker.password)));
  if (!will.topic.empty())
    check(mosquitto_will_set(handle.get(), will.topic.c_str(), static_cast<int>(will.payload.size()),
                             will.payload.data(), 1, true));
  if (!broker.tls) return;
  check(mosquitto_tls_set(handle.get(), or_null(broker.ca_file),
                          broker.ca_file.empty() ? kSystemCertificates : nullptr,
                          or_null(broker.certificate_file), or_null(broker.key_file), no_passphrase));
  check(mosquitto_tls_insecure_set(handle.get(), !broker.check_host));
}

void Connection::check(int result) const { client_->check(result); }

// Neither a name look-up nor a TCP connect can be interrupted, so each dial gets a thread that can be left
// behind. The kernel's own tries come up to a minute apart, so new dials join those that are unanswered.
bool Connection::open(const std::stop_token& stop, const std::function<void()>& on_slow) {
  struct Race {
    std::mutex mutex;
    std::condition_variable_any ended;
    bool is_over = false;
    std::shared_ptr<Client> first;
  };
  const auto race = std::make_shared<Race>();
  const auto has_ended = [&] { return race->is_over; };
  std::unique_lock lock(race->mutex);
  for (double redial_s = 0;;) {
    if (steady_time_s() >= redial_s) {
      redial_s = steady_time_s() + kRedialS;
      std::thread([race, broker = broker_, client = std::make_shared<Client>(broker_, will_, this)] {
        client->dial(broker);
        const std::scoped_lock ending(race->mutex);
        if (!std::exchange(race->is_over, true)) race->first = client;
        race->ended.notify_one();
      }).detach();
    }
    const std::chrono::duration<double> patience(std::min(broker_.timeout_s, kRedialS));
    if (race->ended.wait_for(lock, stop, patience, has_ended)) break;
    if (stop.stop_requested()) {
      // One that is merely under way should not be inside OpenSSL when the program exits.
      race->ended.wait_for(lock, std::chrono::milliseconds(200), has_ended);
      return false;
    }
    on_slow();
  }
  client_ = std::move(race->first);
  lock.unlock();
  if (!client_->dial_failure.empty()) throw std::runtime_error(client_->dial_failure);
  return await_answer(stop);
}

bool Connection::await_answer(const std::stop_token& stop) {
  client_->answered = false;
  const double deadline_s = steady_time_s() + broker_.timeout_s;
  while (!stop.stop_requested()) {
    serve(0.1);
    if (!client_->refusal.empty()) throw std::runtime_error(client_->refusal);
    if (client_->answered) return true;
    if (steady_time_s() > deadline_s)
      throw std::runtime_error(fmt::format("no answer in {} s", broker_.timeout_s));
    // During a TLS handshake the library may ask to write when it cannot.
    if (mosquitto_want_write(client_->handle.get())) pause_for(0.01, stop);
  }
  return false;
}

bool Connection::subscribe(const std::string& topic, const std::stop_token& stop) {
  check(mosquitto_subscribe(client_->handle.get(), nullptr, topic.c_str(), 1));
  return !await_answer(stop) || client_->subscribed;
}

int Connection::publish(const std::string& topic, const std::string& payload, Delivery delivery) {
  int id = 0;
  check(mosquitto_publish(client_->handle.get(), &id, topic.c_str(), static_cast<int>(payload.size()),
                          payload.data(), delivery == Delivery::at_most_once ? 0 : 1,
                          delivery == Delivery::retained));
  return id;
}

// Not mosquitto_loop, whose select() fails in a process with over 1,024 open files.
void Connection::serve(double wait_s, int wake_descriptor) {
  mosquitto* handle = client_->handle.get();
  const auto events = static_cast<short>(mosquitto_want_write(handle) ? POLLIN | POLLOUT : POLLIN);
  std::array<pollfd, 2> watched{{{mosquitto_socket(handle), events, 0}, {wake_descriptor, POLLIN, 0}}};
  poll(watched.data(), watched.size(), static_cast<int>(wait_s * 1e3));
  if ((watched[0].revents & ~POLLOUT) != 0) check(mosquitto_loop_read(handle, 1));
  if (mosquitto_want_write(handle)) check(mosquitto_loop_write(handle, 1));
  check(mosquitto_loop_misc(handle));
  if (mosquitto_socket(handle) < 0) check(MOSQ_ERR_KEEPALIVE);
  // The library takes a reset during the TLS handshake for a reason to try again, for ever.
  if ((watched[0].revents & POLLHUP) != 0 && broker_.tls && !client_->answered)
    throw std::runtime_error("it has closed the connection without an answer: does that port speak TLS?");
}

void Connection::say_goodbye() { mosquitto_disconnect(client_->handle.get()); }

void keep_connected(const Broker& broker, const Will& will, Host& host, const std::stop_token& stop,
                    const std::function<void(Connection&)>& session) {
  Backoff pauses(0.25, 10);
  do {
    std::optional<double> opened_s;
    try {
      Connection connection(broker, will);
      if (!connection.open(stop,
                           [&] { host.raise_alarm("broker", broker.url + ": the host does not answer"); }))
        return;
      opened_s = steady_time_s();
      return session(connection);
    } catch (...) {
      host.raise_alarm("broker", broker.url + ": " + current_error());
    }
    if (opened_s && steady_time_s() - *opened_s > kStableS) pauses.reset();
  } while (pause_for(pauses.next_s(), stop));
}

}  // namespace oreflow::mqtt
