#include "publisher.hpp"

#include <fmt/core.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <oreflow/waiting.hpp>

#include "alarm_messages.hpp"
#include "messages/record_message.hpp"
#include "messages/utc_time.hpp"
#include "topics.hpp"

namespace oreflow::mqtt {
namespace {

constexpr double kStatusPeriodS = 5;
constexpr double kAlarmsPeriodS = 0.25;
constexpr double kFlushS = 1;
constexpr double kFirstConnectionS = 3;  // for which a short run waits for the broker
constexpr double kFarewellS = 0.3;

std::string status_message(const std::string& line, bool online, const std::string& details) {
  return fmt::format(R"({{"format":{},"line":{},"online":{},{}}})", messages::kFormat, messages::quoted(line),
                     online, details);
}

}  // namespace

// What one connection has sent. The next one starts again from the oldest unacknowledged message.
class Publisher::Session {
 public:
  Session(Publisher& publisher, Connection& connection)
      : publisher_(publisher),
        options_(publisher.options_),
        connection_(connection),
        line_(publisher.host_.line_name()) {
    connection.on_delivered = [this](int id) {
      const auto found = std::ranges::find(in_flight_, id, &Sent::packet_id);
      if (found != in_flight_.end()) found->delivered = true;
    };
  }
  ~Session() {
    connection_.on_delivered = nullptr;
    publisher_.connected_ = false;
  }

  void run(const std::stop_token& stop) {
    publisher_.progress_s_ = steady_time_s();
    publisher_.connected_ = true;
    publisher_.host_.clear_alarm("broker");
    while (!stop.stop_requested()) {
      eventfd_t signals = 0;
      eventfd_read(publisher_.wake_.get(), &signals);
      const bool finishing = publisher_.finishing_;
      if (options_.live) send_state();
      send_waiting();
      if (finishing && in_flight_.empty()) break;
      connection_.serve(kAlarmsPeriodS, publisher_.wake_.get());
      settle();
    }
    say_farewell();
  }

 private:
  struct Sent {
    int packet_id;
    std::int64_t message_id;  // 0 for one that is not from the outbox
    double sent_s;
    bool delivered = false;
  };

  double unanswered_s() const { return in_flight_.empty() ? 0 : steady_time_s() - in_flight_.front().sent_s; }

  void publish(const std::string& topic, const std::string& payload, Delivery delivery,
               std::int64_t message_id = 0) {
    const int packet_id = connection_.publish(options_.root + "/" + topic, payload, delivery);
    if (delivery != Delivery::at_most_once) in_flight_.push_back({packet_id, message_id, steady_time_s()});
  }

  void send_status(bool online) {
    publish("status",
            status_message(line_, online,
                           fmt::format(R"("reason":"{}","time":"{}","waiting":{},"dropped":{})",
                                       online ? "" : "stopped", messages::utc_text(wall_time_s()),
                                       publisher_.outbox_.size(), publisher_.outbox_.dropped())),
            Delivery::retained);
  }

  void send_state() {
    const double now_s = steady_time_s();
    if (now_s >= next_status_s_) {
      next_status_s_ = now_s + kStatusPeriodS;
      send_status(true);
    }
    if (now_s < next_alarms_s_) return;
    next_alarms_s_ = now_s + kAlarmsPeriodS;
    std::string alarms = alarms_message(line_, publisher_.host_.alarms());
    if (alarms != alarms_sent_) publish("alarms", alarms_sent_ = std::move(alarms), Delivery::retained);
  }

  void send_waiting() {
    // What a stalled broker is handed now would come out later, looking current.
    if (in_flight_.size() > Connection::kMaxInFlight / 2 || unanswered_s() > spool::Outbox::kPatienceS)
      return;
    for (spool::Outbox::Item& item :
         publisher_.outbox_.read(sent_id_, Connection::kMaxInFlight - in_flight_.size())) {
      if (item.late && item.topic.find('/') == std::string::npos) {
        item.topic += kLateLevel;
        messages::mark_late(item.payload);
      }
      publish(item.topic, item.payload, Delivery::at_least_once, sent_id_ = item.id);
      if (options_.per_column && item.topic == kValuesTopic) send_columns(item.payload);
    }
  }

  void send_columns(const std::string& payload) {
    const messages::RecordMessage record = messages::read_record(payload);
    for (std::size_t i = 0; i < record.columns.size(); ++i)
      publish("columns/" + topic_level(record.columns[i].name), messages::column_message(record, i),
              Delivery::at_most_once);
  }

  void settle() {
    std::int64_t delivered_id = 0;
    for (; !in_flight_.empty() && in_flight_.front().delivered; in_flight_.pop_front())
      delivered_id = std::max(delivered_id, in_flight_.front().message_id);
    if (delivered_id > 0) {
      publisher_.outbox_.acknowledge(delivered_id);
      publisher_.progress_s_ = steady_time_s();
    }
    if (unanswered_s() > options_.broker.timeout_s)
      throw std::runtime_error(
          fmt::format("it has acknowledged nothing for {} s", options_.broker.timeout_s));
  }

  // Unless the broker has taken the last status, the connection is left to break, which sends the will.
  void say_farewell() {
    if (options_.live) send_status(false);
    for (const double deadline_s = steady_time_s() + kFarewellS; !in_flight_.empty(); settle()) {
      if (steady_time_s() > deadline_s) return;
      connection_.serve(kFarewellS / 4);
    }
    connection_.say_goodbye();
  }

  Publisher& publisher_;
  const Options& options_;
  Connection& connection_;
  std::string line_;
  std::deque<Sent> in_flight_;
  std::int64_t sent_id_ = 0;
  double next_status_s_ = 0;
  double next_alarms_s_ = 0;
  std::string alarms_sent_;
};

Publisher::Publisher(Host& host, Options options)
    : host_(host),
      options_(std::move(options)),
      outbox_(host, options_.buffer_bytes),
      wake_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "eventfd"),
      started_s_(steady_time_s()) {
  thread_ = std::jthread([this](const std::stop_token& stop) {
    Will will;
    if (options_.live)
      will = {options_.root + "/status",
              status_message(host_.line_name(), false, R"("reason":"connection lost")")};
    keep_connected(options_.broker, will, host_, stop,
                   [&](Connection& connection) { Session(*this, connection).run(stop); });
    const std::scoped_lock lock(mutex_);
    has_ended_ = true;
    ended_.notify_one();
  });
}

Publisher::~Publisher() {
  finishing_ = true;
  eventfd_write(wake_.get(), 1);
  const double finished_s = steady_time_s();
  const auto is_worth_waiting = [&] {
    const double now_s = steady_time_s();
    if (!connected_)
      return now_s - started_s_ < kFirstConnectionS && (!options_.live || now_s - finished_s < kFlushS);
    return now_s - std::max(finished_s, options_.live ? 0 : progress_s_.load()) < kFlushS;
  };
  for (std::unique_lock lock(mutex_); !has_ended_ && is_worth_waiting();)
    ended_.wait_for(lock, std::chrono::milliseconds(100));
  thread_.request_stop();
  eventfd_write(wake_.get(), 1);
}

void Publisher::send(std::string topic, std::string payload) {
  outbox_.add(std::move(topic), std::move(payload));
  eventfd_write(wake_.get(), 1);
}

}  // namespace oreflow::mqtt
