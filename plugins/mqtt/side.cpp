#include <map>
#include <oreflow/waiting.hpp>

#include "connection.hpp"
#include "messages/tag_input.hpp"
#include "topics.hpp"

namespace oreflow::mqtt {
namespace {

struct Side : messages::TagInput {
  BrokerParams broker{this};
  Param<Setting> tags{this, "tags", kRequired, "COLUMN: TOPIC, or COLUMN: {topic, field, time, quality}",
                      Scope::site};

  ~Side() override { disconnect(); }

  void declare(Setup& setup) override {
    broker.check();
    declare_tags(setup, tags);
    by_topic_.clear();
    for (std::size_t i = 0; i < tags->items.size(); ++i) add_tag(i, tags->items[i]);
    name_ = setup.node_name;
  }

  void before_listening() override { resolved_ = broker.resolve(name_); }

  void listen(const std::stop_token& stop) override {
    keep_connected(resolved_, {}, host(), stop, [&](Connection& connection) {
      connection.on_message = [this](std::string_view topic, std::string_view payload, bool retained) {
        receive(topic, payload, retained);
      };
      std::string refused;
      for (const auto& entry : by_topic_)
        if (!connection.subscribe(entry.first, stop))
          refused.append(refused.empty() ? "" : ", ").append(entry.first);
      if (refused.empty())
        host().clear_alarm("broker");
      else
        host().raise_alarm("broker", resolved_.url + ": it refuses the topics " + refused);
      while (!stop.stop_requested()) connection.serve(0.25);
      connection.say_goodbye();
    });
  }

 private:
  struct Tag {
    std::size_t position;
    messages::Fields fields;
  };

  void add_tag(std::size_t position, const Setting& setting) {
    Tag tag{position};
    std::string topic;
    if (setting.kind != Setting::Kind::map) read(setting, topic);
    const std::map<std::string, std::string*> keys{{"topic", &topic},
                                                   {"field", &tag.fields.value},
                                                   {"time", &tag.fields.time},
                                                   {"quality", &tag.fields.quality}};
    for (std::size_t i = 0; i < setting.keys.size(); ++i) {
      const Setting& key = setting.keys[i];
      if (!keys.contains(key.text))
        throw SettingError(key.where, "unknown key '" + key.text + "'" +
                                          suggestion(key.text, {"topic", "field", "time", "quality"}));
      read(setting.items[i], *keys.at(key.text));
    }
    if (!is_plain_topic(topic)) throw SettingError(setting.where, "a tag needs one topic, without + or #");
    by_topic_[topic].push_back(std::move(tag));
  }

  void receive(std::string_view topic, std::string_view payload, bool retained) {
    const auto found = by_topic_.find(topic);
    // An empty message is how a publisher withdraws a retained one.
    if (found == by_topic_.end() || payload.empty()) return;
    std::string problem;
    for (const Tag& tag : found->second) {
      try {
        const messages::Reading reading = messages::read_reading(payload, tag.fields);
        // The broker may have kept it for a year.
        if (retained && !reading.time_s) continue;
        update(tag.position, reading, reading.time_s.value_or(wall_time_s()));
      } catch (...) {
        problem = current_error();
      }
    }
    if (!problem.empty()) skip(found->first + ": " + problem);
  }

  std::string name_;
  std::map<std::string, std::vector<Tag>, std::less<>> by_topic_;
  Broker resolved_;
};

OREFLOW_NODE(Side, "side.mqtt", "Plant tags from MQTT topics, joined by time");

}  // namespace
}  // namespace oreflow::mqtt
