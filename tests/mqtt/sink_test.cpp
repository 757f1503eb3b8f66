#include <netinet/in.h>
#include <poll.h>

#include <nlohmann/json.hpp>
#include <oreflow/descriptor.hpp>
#include <oreflow/waiting.hpp>

#include "../../plugins/mqtt/topics.hpp"
#include "mosquitto.hpp"

namespace oreflow::testing {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

struct Heard {
  std::string topic;
  json message;
};

std::vector<Heard> heard_by(const Process& peer) {
  std::vector<Heard> heard;
  std::istringstream lines(peer.output());
  for (std::string line; std::getline(lines, line) && !lines.eof();)
    heard.push_back({line.substr(0, line.find(" {")), json::parse(line.substr(line.find(" {")))});
  return heard;
}

class MqttSink : public MosquittoTest {
 protected:
  static std::unique_ptr<Harness> sink(const std::string& params, bool live = true) {
    oreflow::Setup setup{.node_name = "out", .input_columns = {{"d32_mm"}, {"a/b+#"}}};
    if (live) setup.add_trait(kLive);
    auto node = std::make_unique<Harness>("sink.mqtt", "{" + params + "}", setup);
    node->sample.origin = live ? Origin::live : Origin::replayed;
    node->sample.wall_clock = live;
    return node;
  }

  static void send(Harness& node, int count) {
    for (int i = 0; i < count; ++i) {
      node.sample.time_s = wall_time_s();
      node(Record{{0, node.sample.sequence}});
    }
  }

  // A broker that is paused keeps its subscribers, who thus miss nothing of what follows.
  void pause_broker() const { broker_->signal(SIGSTOP); }
  void resume_broker() const { broker_->signal(SIGCONT); }

  Process run_line(const std::string& camera = "sim:froth?live&width=48&height=48&fps=20") {
    write("line.yaml", fmt::format(R"(
oreflow: 1
name: cell/7+
nodes:
  camera: {{type: source.frames, uri: "{}", timeout_s: 60}}
  colour: {{type: features.colour, in: camera}}
  table: {{type: sink.table, in: colour, path: rows.csv}}
  out: {{type: sink.mqtt, in: colour, broker: "{}"}}
)",
                                   camera, url()));
    return {folder_.path(), "oreflow run line.yaml"};
  }

  void make_certificates() {
    succeed(R"(
      new() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout $1.key -out $1.pem "${@:2}"; }
      new ca -subj /CN=ca && new other -subj /CN=other
      new broker -subj /CN=broker -CA ca.pem -CAkey ca.key -addext subjectAltName=DNS:localhost
      new client -subj /CN=client -CA ca.pem -CAkey ca.key)");
  }
  std::string file(const std::string& name) const { return folder_ / name; }
};

TEST(MqttTopics, KeepANameToOneLevel) {
  EXPECT_EQ(mqtt::topic_level("célula 7"), "célula 7");
  EXPECT_EQ(mqtt::topic_level("$a/b+#%2F\n"), "%24a%2Fb%2B%23%252F%0A");
  EXPECT_EQ(mqtt::topic_level("a\xFF\x7F"), "a%FF%7F");
}

TEST_F(MqttSink, RefusesWrongSettingsWithoutRepeatingAPassword) {
  for (const auto& [params, words] :
       std::map<std::string, std::string>{{"broker: localhost", "mqtts://"},
                                          {"broker: 'mqtt://localhost:0'", "port"},
                                          {"broker: 'mqtt://me:hunter2@localhost'", "of their own"},
                                          {"broker: 'URL', user: me, password: hunter2", "env:NAME"},
                                          {"broker: 'URL', ca_file: ca.pem", "not encrypted"},
                                          {"broker: 'URL', topic: 'plant/#'", "without + or #"},
                                          {"broker: 'URL', columns: [d23_mm]", "d32_mm"}}) {
    std::string text = params;
    if (const auto at = text.find("URL"); at != std::string::npos) text.replace(at, 3, url());
    EXPECT_THAT([&] { sink(text); },
                ThrowsMessage<std::exception>(AllOf(HasSubstr(words), Not(HasSubstr("hunter2")))));
  }
}

TEST_F(MqttSink, SendsRecordsColumnsAndAlarms) {
  start_broker();
  const auto peer = subscribe("plant/x/test/#");
  const auto node = sink("topic: plant/x, per_column: true, broker: '" + url() + "'");
  ASSERT_TRUE(peer->eventually_says(R"(test/status {"format":1,"line":"test","online":true)"));
  node->verdict = {Quality::uncertain, "glare"};
  ASSERT_TRUE(eventually([&] {
    send(*node, 1);
    return peer->output().find("columns/a%2Fb%2B%23 ") != std::string::npos;
  }));
  const std::vector<Heard> heard = heard_by(*peer);
  const json record = std::ranges::find(heard, "plant/x/test/values", &Heard::topic)->message;
  EXPECT_EQ(record["values"], (json{{"d32_mm", record["frame"]}, {"a/b+#", nullptr}}));
  EXPECT_EQ(record["origin"], "live");
  const json column = std::ranges::find(heard, "plant/x/test/columns/d32_mm", &Heard::topic)->message;
  EXPECT_EQ(column["value"], record["frame"]);
  EXPECT_EQ(column["time"], record["time"]);
  EXPECT_EQ(column["reason"], "glare");

  node->host.raise_alarm("slow", "no overflow");
  send(*node, 1);
  EXPECT_TRUE(peer->eventually_says(R"("event":"raised","name":"slow","message":"no overflow")"));
  EXPECT_TRUE(subscribe("plant/x/test/alarms")->eventually_says(R"("alarms":[{"name":"slow")"));
  node->host.clear_alarm("slow");
  send(*node, 1);
  EXPECT_TRUE(peer->eventually_says(R"("event":"cleared","name":"slow")"));
}

TEST_F(MqttSink, KeepsARecordingApartFromLiveValues) {
  start_broker();
  const auto peer = subscribe("#");
  const auto node = sink("broker: '" + url() + "'", false);
  send(*node, 500);
  ASSERT_TRUE(peer->eventually_says(R"("frame":499,)"));
  for (const Heard& each : heard_by(*peer)) ASSERT_EQ(each.topic, "oreflow/test/values/replayed");
}

TEST_F(MqttSink, ChecksTheBrokersCertificateAndShowsItsOwn) {
  make_certificates();
  start_broker(
      "allow_anonymous true\ncafile ca.pem\ncertfile broker.pem\nkeyfile broker.key\nrequire_certificate "
      "true");
  const auto peer = subscribe("+/test/status");
  const std::string own =
      fmt::format(", certificate_file: {}, key_file: {}", file("client.pem"), file("client.key"));
  const std::string by_name = "broker: '" + url("mqtts://localhost") + "'";
  const std::string by_address = "broker: '" + url("mqtts://127.0.0.1") + "'";
  const std::string ca = ", ca_file: " + file("ca.pem");

  const auto wrong_ca = sink(by_name + own + ", ca_file: " + file("other.pem"));
  const auto system_ca = sink(by_name + own);
  const auto wrong_name = sink(by_address + own + ca);
  const auto nameless = sink(by_name + ca);
  EXPECT_TRUE(eventually_alarms(*wrong_ca, "broker", "certificate verify failed"));
  EXPECT_TRUE(eventually_alarms(*system_ca, "broker", "certificate verify failed"));
  EXPECT_TRUE(eventually_alarms(*wrong_name, "broker", "host name verification failed"));
  EXPECT_TRUE(eventually_alarms(*nameless, "broker", "mqtts://"));

  const auto right = sink(by_name + own + ca + ", topic: right");
  const auto unchecked = sink(by_address + own + ca + ", check_host: false, topic: unchecked");
  EXPECT_TRUE(peer->eventually_says("right/test/status"));
  EXPECT_TRUE(peer->eventually_says("unchecked/test/status"));
  EXPECT_THAT(peer->output(), Not(HasSubstr("oreflow/")));

  const auto values = subscribe("right/test/values/#");
  send(*right, 1000);
  EXPECT_TRUE(values->eventually_says(R"("frame":999,)"));
}

TEST_F(MqttSink, SaysAtOnceThatAPortSpeaksNoTls) {
  start_broker();
  const auto node = sink("timeout_s: 3600, broker: '" + url("mqtts://127.0.0.1") + "'");
  EXPECT_TRUE(eventually_alarms(*node, "broker", "TLS"));
}

// A listener whose queue is full lets further attempts go unanswered, as a firewall would.
TEST_F(MqttSink, AnAttemptThatOutlivesItsNodeDoesNotLogIn) {
  const sockaddr_in loopback{AF_INET, htons(port_), {htonl(INADDR_LOOPBACK)}};
  const auto* address = reinterpret_cast<const sockaddr*>(&loopback);
  const Descriptor listener(socket(AF_INET, SOCK_STREAM, 0), "socket");
  const Descriptor filler(socket(AF_INET, SOCK_STREAM, 0), "socket");
  ASSERT_EQ(bind(listener.get(), address, sizeof loopback), 0);
  ASSERT_EQ(listen(listener.get(), 0), 0);
  ASSERT_EQ(connect(filler.get(), address, sizeof loopback), 0);
  ASSERT_TRUE(eventually_alarms(*sink("timeout_s: 1, broker: '" + url() + "'"), "broker", "does not answer"));

  const Descriptor filled(accept(listener.get(), nullptr, nullptr), "accept");
  pollfd waiting{listener.get(), POLLIN, 0};
  ASSERT_EQ(poll(&waiting, 1, 90'000), 1);
  const Descriptor late(accept(listener.get(), nullptr, nullptr), "accept");
  char first = 0;
  EXPECT_EQ(recv(late.get(), &first, 1, 0), 0);
}

TEST_F(MqttSink, LogsInOrSaysWhyNot) {
  succeed("mosquitto_passwd -c -b passwords me sesame; echo sesame >right; echo hunter2 >wrong");
  start_broker("password_file passwords");
  const std::string login = "broker: '" + url() + "', user: me, password: 'file:";
  const auto wrong = sink(login + file("wrong") + "'");
  EXPECT_TRUE(eventually_alarms(*wrong, "broker", "not authorised"));
  EXPECT_THAT(alarm_of(*wrong, "broker"), Not(HasSubstr("hunter2")));
  const auto right = sink(login + file("right") + "', topic: right");
  EXPECT_TRUE(subscribe("right/test/status")->eventually_says(R"("online":true)"));
}

TEST_F(MqttSink, KeepsTheNewestWithinItsBoundWhileTheBrokerStalls) {
  start_broker();
  const auto peer = subscribe("oreflow/test/values/#");
  pause_broker();
  const auto node = sink("buffer_mb: 0.1, timeout_s: 1, broker: '" + url() + "'");
  send(*node, 3000);
  const double all_saved_s = steady_time_s() + 2;
  ASSERT_TRUE(eventually_alarms(*node, "broker", "no answer in 1 s"));
  std::size_t dropped = 0;
  ASSERT_TRUE(eventually([&] {
    return std::sscanf(alarm_of(*node, "dropping").c_str(), "%*[^:]: %zu", &dropped) == 1 && dropped > 2000 &&
           steady_time_s() > all_saved_s;
  }));
  resume_broker();
  ASSERT_TRUE(peer->eventually_says(R"("d32_mm":2999,"a/b+#":null}})"
                                    "\n"));
  std::set<std::size_t> frames;
  for (const Heard& each : heard_by(*peer)) {
    ASSERT_EQ(each.topic, "oreflow/test/values/late");
    ASSERT_EQ(each.message["origin"], "late");
    frames.insert(each.message["frame"].get<std::size_t>());
  }
  EXPECT_THAT(frames.size(), AllOf(::testing::Gt(250), ::testing::Lt(100'000 / 180)));
  EXPECT_EQ(*frames.begin() + frames.size(), 3000) << "a gap";
  EXPECT_TRUE(
      subscribe("oreflow/test/status")->eventually_says(fmt::format(R"("dropped":{}}})", *frames.begin())));
}

TEST_F(MqttSink, LosesNothingWhenTheBrokerStallsInTheMiddle) {
  start_broker();
  const auto peer = subscribe("oreflow/test/values/#");
  const auto node = sink("timeout_s: 1, broker: '" + url() + "'");
  send(*node, 1);
  ASSERT_TRUE(peer->eventually_says(R"("frame":0,)"));
  pause_broker();
  send(*node, 400);
  ASSERT_TRUE(eventually_alarms(*node, "broker", " 1 s"));
  resume_broker();
  ASSERT_TRUE(peer->eventually_says(R"("d32_mm":400,"a/b+#":null}})"
                                    "\n"));
  EXPECT_TRUE(eventually([&] { return alarm_of(*node, "broker").empty(); }));
  int next = 0;
  for (const Heard& each : heard_by(*peer)) {
    ASSERT_LE(each.message["frame"], next);
    next += each.message["frame"] == next ? 1 : 0;
  }
  EXPECT_EQ(next, 401);
}

TEST_F(MqttSink, IsOfflineAfterAKillAndAfterAStop) {
  start_broker();
  const auto peer = subscribe("oreflow/+/status");
  Process killed = run_line();
  ASSERT_TRUE(
      peer->eventually_says(R"(oreflow/cell%2F7%2B/status {"format":1,"line":"cell/7+","online":true)"));
  killed.stop(SIGKILL);
  ASSERT_TRUE(peer->eventually_says("connection lost"));
  EXPECT_TRUE(subscribe("oreflow/+/status")->eventually_says(R"("online":false,"reason":"connection lost")"));

  const auto values = subscribe("oreflow/+/values/#");
  Process stopped = run_line();
  ASSERT_TRUE(values->eventually_says(R"(/values/simulated {"format":1,"origin":"simulated")"));
  EXPECT_THAT(values->output(), Not(HasSubstr("/values {")));
  EXPECT_EQ(stopped.stop(), 0);
  EXPECT_TRUE(subscribe("oreflow/+/status")->eventually_says(R"("online":false,"reason":"stopped")"));
}

TEST_F(MqttSink, SendsARunWithoutABrokerAfterARestart) {
  const int camera_port = free_port();
  const Process plant(folder_.path(),
                      fmt::format("oreflow simulate froth --port 0 --camera-port {} --fps 10", camera_port));
  ASSERT_TRUE(plant.eventually_says("camera"));
  const std::string camera = fmt::format("http://127.0.0.1:{}/camera.mjpg", camera_port);
  Process first = run_line(camera);
  ASSERT_TRUE(first.eventually_says("alarm out/broker")) << first.output();
  ASSERT_TRUE(eventually([&] {
    return std::filesystem::exists(file("rows.csv")) && std::ranges::count(read("rows.csv"), '\n') > 10;
  }));
  ASSERT_EQ(first.stop(), 0) << first.output();
  const auto rows = csv_rows(read("rows.csv"));

  start_broker();
  const auto peer = subscribe("oreflow/+/values/#");
  const auto events = subscribe("oreflow/+/events/late");
  Process second = run_line(camera);
  ASSERT_TRUE(peer->eventually_says("/values {"));
  const std::vector<Heard> heard = heard_by(*peer);
  ASSERT_GE(heard.size(), rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    ASSERT_EQ(heard[i].topic, "oreflow/cell%2F7%2B/values/late");
    ASSERT_EQ(heard[i].message["frame"], i);
    ASSERT_NEAR(heard[i].message["values"]["red"].get<double>(), std::stod(rows[i].at("red")), 1e-6);
  }
  EXPECT_TRUE(events->eventually_says(R"("event":"raised","name":"out/broker")"));

  // The program gives a line up, with status 1, when it takes 4 s to stop.
  pause_broker();
  EXPECT_EQ(second.stop(), 0) << second.output();
}

}  // namespace
}  // namespace oreflow::testing
