#include <oreflow/waiting.hpp>

#include "mosquitto.hpp"

namespace oreflow::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class MqttSide : public MosquittoTest {
 protected:
  void start_side(const std::string& tags, bool live = true) {
    oreflow::Setup setup{.node_name = "plant"};
    if (live) setup.add_trait(kLive);
    node_.emplace(
        "side.mqtt",
        fmt::format("{{broker: '{}', max_age_s: 600, source_times: true, tags: {{{}}}}}", url(), tags),
        setup);
  }

  Result now() {
    node_->sample.time_s = wall_time_s();
    return (*node_)();
  }

  bool becomes(const std::string& column, std::optional<double> value) {
    return eventually([&] { return now()[column].number() == value; });
  }

  // Topics are subscribed to in the order of their names.
  void await_subscription(const std::string& last_topic) {
    ASSERT_TRUE(broker_->eventually_says(last_topic + " (QoS 1)"));
  }

  static std::string aged(double value, double age_s, const std::string& more = "") {
    return fmt::format(R"({{"value":{},"time":{}{}}})", value, wall_time_s() - age_s, more);
  }

  std::optional<Harness> node_;
};

TEST_F(MqttSide, RefusesWildcardsMisspeltKeysAndRecordings) {
  EXPECT_THAT([&] { start_side("air: plant/+"); }, ThrowsMessage<SettingError>(HasSubstr("one topic")));
  EXPECT_THAT([&] { start_side("air: {topic: a, feild: b}"); },
              ThrowsMessage<SettingError>(HasSubstr("'field'")));
  EXPECT_THAT([&] { start_side("air: a", false); }, ThrowsMessage<SettingError>(HasSubstr("recording")));
}

TEST_F(MqttSide, JoinsNumbersAndFieldsWithTheirTimeAndQuality) {
  start_broker();
  start_side("air: air, ph: {topic: probe, field: pulp.ph}, level: {topic: probe, field: level}");
  await_subscription("probe");
  const double time_s = wall_time_s() - 30;
  publish("air", "4.5");
  publish("probe", fmt::format(R"({{"pulp":{{"ph":9.1}},"level":62,"timestamp":{}}})", time_s));
  ASSERT_TRUE(becomes("level", 62));
  EXPECT_EQ(now()["air"].number(), 4.5);
  EXPECT_EQ(now()["ph"].number(), 9.1);
  EXPECT_EQ(now()["ph_time_s"].number(), time_s);
  EXPECT_EQ(now().verdict.quality, Quality::good);

  publish("air", aged(5, 0, R"(,"quality":"uncertain","reason":"manual")"));
  ASSERT_TRUE(becomes("air", 5));
  EXPECT_EQ(now().verdict.reason, "plant: air: manual");
  publish("air", aged(0, 0, R"(,"quality":"bad")"));
  ASSERT_TRUE(becomes("air", std::nullopt));
  EXPECT_EQ(now().verdict.quality, Quality::bad);
}

TEST_F(MqttSide, TakesNoOldMessageForFresh) {
  start_broker();
  publish("a", "1", "-r");
  publish("b", aged(2, 3600), "-r");
  publish("c", aged(3, -3600), "-r");
  publish("d", aged(4, 10), "-r");
  start_side("undated: a, old: b, future: c, recent: d");
  ASSERT_TRUE(becomes("recent", 4));
  for (const char* column : {"undated", "old", "future"}) EXPECT_TRUE(now()[column].empty()) << column;
  EXPECT_EQ(now().verdict.quality, Quality::uncertain);

  publish("d", aged(5, 100));  // overtaken
  publish("a", "6", "-r");     // but a new one counts, though it is to be retained
  ASSERT_TRUE(becomes("undated", 6));
  EXPECT_EQ(now()["recent"].number(), 4);
}

TEST_F(MqttSide, LetsEachTagLapseAlone) {
  start_broker();
  start_side("air: a, level: b");
  await_subscription("\tb");
  publish("a", "1");
  publish("b", aged(2, 599));
  ASSERT_TRUE(eventually([&] { return now()["air"].number() == 1; }));
  const double lapsed_s = wall_time_s() + 1;
  ASSERT_TRUE(eventually([&] { return wall_time_s() > lapsed_s && now()["level"].empty(); }));
  EXPECT_EQ(now()["air"].number(), 1);
  EXPECT_EQ(now().verdict.reason, "plant: level: no value in the last 600 s");
}

TEST_F(MqttSide, CountsWhatItSkipsAndOutlivesTheBroker) {
  start_side("air: air");
  EXPECT_TRUE(eventually_alarms(*node_, "broker", "refused"));
  start_broker();
  await_subscription("air");
  publish("air", "1");
  for (const std::string& wrong : {std::string("1,5"), std::string("{\"value\":"), std::string(300'000, '7')})
    publish("air", wrong);
  EXPECT_TRUE(eventually_alarms(*node_, "messages", "3 skipped; the latest: air: it is larger than 256 KiB"));
  EXPECT_TRUE(becomes("air", 1));

  broker_.reset();
  EXPECT_TRUE(eventually_alarms(*node_, "broker", url()));
  start_broker();
  await_subscription("air");
  publish("air", "2");
  EXPECT_TRUE(becomes("air", 2));
  EXPECT_TRUE(eventually([&] { return alarm_of(*node_, "broker").empty(); }));
}

}  // namespace
}  // namespace oreflow::testing
