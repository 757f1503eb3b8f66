#include <algorithm>
#include <oreflow/node.hpp>
#include <oreflow/waiting.hpp>

#include "alarm_messages.hpp"
#include "messages/record_message.hpp"
#include "publisher.hpp"
#include "topics.hpp"

namespace oreflow::mqtt {
namespace {

constexpr double kAlarmWatchS = 0.25;

struct Sink : Node {
  static constexpr bool kSeesFailures = true;

  BrokerParams broker{this};
  Param<std::string> topic{this, "topic", "oreflow", "messages go below TOPIC/LINE", Scope::site};
  Param<std::vector<std::string>> columns{this, "columns", std::vector<std::string>{},
                                          "those to send; by default all", Scope::site};
  Param<bool> per_column{this, "per_column", false, "also send each current value on a topic of its own",
                         Scope::site};
  Param<double> buffer_mb{this,
                          "buffer_mb",
                          256,
                          {0.1, 1e5},
                          "disk for messages that the broker has not taken; beyond it the oldest go",
                          Scope::site};

  void prepare(Setup& setup) override {
    broker.check();
    root_ = *topic + "/" + topic_level(host().line_name());
    if (topic->empty() || topic->starts_with('$') || topic->ends_with('/') || !is_plain_topic(root_))
      topic.reject("expected a topic such as plant/flotation, without + or #, a leading $ or a closing /");
    writer_.emplace(host().line_name());
    const std::vector<std::string> names = columns->empty() ? names_of(setup.input_columns) : *columns;
    for (const std::string& name : names) {
      if (std::ranges::count(*columns, name) > 1) columns.reject("'" + name + "' is named twice");
      writer_->add_column(name, setup.input_column(name, columns));
    }
    name_ = setup.node_name;
    live_ = setup.has_trait(kLive);
  }

  void start() override {
    publisher_.emplace(
        host(), Publisher::Options{broker.resolve(name_), root_, static_cast<std::uint64_t>(*buffer_mb * 1e6),
                                   live_, *per_column});
    if (live_) host().every(kAlarmWatchS, [this] { watch_alarms(); });
  }

  void operator()(const Record& record, Context& context) {
    const Origin origin = context.sample.origin;
    std::string below = kValuesTopic;
    if (origin == Origin::replayed || !live_)
      below += kReplayedLevel;
    else if (origin == Origin::simulated)
      below += kSimulatedLevel;
    else if (origin == Origin::late)
      below += kLateLevel;
    publisher_->send(std::move(below), (*writer_)(context.sample, context.verdict, record));
    if (live_) watch_alarms();
  }

  void finish(bool /*succeeded*/) override {
    if (live_ && publisher_) watch_alarms();
    publisher_.reset();
  }

 private:
  // On every sample, to catch the shortest alarms, and on the timer, for when samples stop.
  void watch_alarms() {
    const std::scoped_lock lock(alarms_mutex_);
    std::vector<Alarm> alarms = host().alarms();
    for (std::string& event : alarm_events(host().line_name(), alarms_, alarms, wall_time_s()))
      publisher_->send("events", std::move(event));
    alarms_ = std::move(alarms);
  }

  std::string name_;
  std::string root_;
  bool live_ = false;
  std::optional<messages::RecordWriter> writer_;
  std::mutex alarms_mutex_;
  std::vector<Alarm> alarms_;
  std::optional<Publisher> publisher_;
};

OREFLOW_NODE(Sink, "sink.mqtt",
             "Publishes records and alarms to an MQTT broker, and buffers them while it is away");

}  // namespace
}  // namespace oreflow::mqtt
