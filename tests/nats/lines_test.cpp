// Lines on several machines, with an independent PLC whose own record of writes is the judge.
#include <sstream>

#include "cluster.hpp"

namespace oreflow::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Lines : public ClusterTest {
 protected:
  void start_plc() {
    plc_ = &start(fmt::format(R"(/usr/bin/python3 "$SOURCE/tests/control/plc.py" {} 0)", port(7)));
    ASSERT_TRUE(eventually([&] { return is_listening(port(7)); }));
  }
  // Each machine has registers of its own, which tells their writes apart, and keeps the locks between the
  // processes of one machine from doing the lease's work.
  std::string actuator(int address, const std::string& more) const {
    return fmt::format(R"(
  plc: {{type: actuator.modbus, host: 127.0.0.1, port: {}, timeout_s: 20, poll_s: 0.05, max_age_s: 1000, {},
        heartbeat: holding {} uint16, heartbeat_s: 0.1,
        setpoints: {{wish: {{register: holding {} int16, min: 0, max: 30, step: 20, dwell_s: 0.1, cumulative: 1e6}}}}}}
)",
                       port(7), more, address + 1, address);
  }
  // The addresses, in order.
  std::vector<int> writes() const {
    std::vector<int> addresses;
    std::istringstream lines(plc_->output());
    for (std::string text; std::getline(lines, text);)
      if (text.starts_with("write ")) addresses.push_back(std::stoi(text.substr(6)));
    return addresses;
  }
  long writes_to(int address) const { return std::ranges::count(writes(), address); }
  bool writes_more_to(int address, int count = 1) const {
    const long before = writes_to(address);
    return eventually([&] { return writes_to(address) >= before + count; });
  }
  Process& start_line(const std::string& name, const std::string& nodes) {
    write(name + ".yaml", "oreflow: 1\nname: cell\nnodes:\n" + nodes);
    return start(fmt::format("oreflow run {0}.yaml --state {0}", name));
  }
  void arm(const std::string& name) const {
    ASSERT_TRUE(eventually([&] { return shell("oreflow arm --state " + name).status == 0; }));
  }
  // Whether a row from now on has that.
  bool shows(const std::string& table, const std::string& column, const std::string& text) const {
    const std::size_t before = rows(table).size();
    return eventually([&] {
      const Rows all = rows(table);
      return all.size() > before && all.back().at(column) == text;
    });
  }

 private:
  Process* plc_ = nullptr;
};

TEST_F(Lines, AnEdgeCatchesUpAfterAnOutageAndItsLateDataMovesNothing) {
  const std::string link = start_cluster_with_link();
  start_plc();
  const std::string edge_nodes = fmt::format(R"(
  counter: {{type: test.counter}}
  out: {{type: sink.nats, in: counter, url: "{}"}}
  table: {{type: sink.table, in: counter, path: edge.csv}}
)",
                                             link);
  const std::string centre_nodes = fmt::format(R"(
  edge: {{type: source.nats, url: "{}", columns: [count, wish]}}
  table: {{type: sink.table, in: edge, path: centre.csv}}
  states: {{type: sink.table, in: [edge, plc], path: states.csv}})",
                                               url) +
                                   actuator(20, "in: edge");
  Process& edge = start_line("edge", edge_nodes);
  Process& centre = start_line("centre", centre_nodes);
  arm("centre");
  ASSERT_TRUE(writes_more_to(20, 2));

  const std::size_t said_before = edge.output().size();
  cut_link();
  ASSERT_TRUE(eventually([&] { return edge.output().find("servers: ", said_before) != std::string::npos; }));
  EXPECT_EQ(edge.stop(), 0);
  EXPECT_THAT(edge.output(), HasSubstr("wait on disk"));
  ASSERT_TRUE(writes_more_to(21, 25));  // by when all that the edge has is late
  const long moves = writes_to(20);
  mend_link();
  // A run that sends the buffer, and nothing of its own.
  Process& sender = start_line("edge", fmt::format(R"(
  idle: {{type: source.nats, url: "{0}", line: nobody, columns: [count]}}
  out: {{type: sink.nats, in: idle, url: "{0}"}}
)",
                                                   link));
  ASSERT_TRUE(eventually([&] { return rows("centre.csv").size() >= rows("edge.csv").size(); }));
  ASSERT_TRUE(writes_more_to(21, 3));
  EXPECT_EQ(writes_to(20), moves);
  EXPECT_THAT(read("states.csv"), HasSubstr("the sample is late"));
  EXPECT_EQ(centre.stop(), 0);
  EXPECT_EQ(read("centre.csv"), read("edge.csv"));
  const Rows history = csv_rows(succeed("oreflow export --state centre"));
  ASSERT_EQ(history.size(), rows("edge.csv").size());
  EXPECT_EQ(history.back().at("origin"), "late");
  EXPECT_EQ(history.back().at("time"), rows("edge.csv").back().at("time"));

  // Both go on where they were, also when a server dies.
  sender.stop();
  Process& edge_again = start_line("edge", edge_nodes);
  Process& centre_again = start_line("centre", centre_nodes);
  arm("centre");
  ASSERT_TRUE(writes_more_to(20));
  kill_server(3);
  const std::size_t before = rows("edge.csv").size();
  ASSERT_TRUE(eventually([&] { return rows("centre.csv").size() > before + 20; }));
  edge_again.stop();
  ASSERT_TRUE(eventually([&] { return rows("centre.csv").size() >= rows("edge.csv").size(); }));
  centre_again.stop();
  EXPECT_EQ(read("centre.csv"), read("edge.csv"));
}

TEST_F(Lines, MalformedMessagesAreCountedAndRepeatsLeftOut) {
  start_cluster();
  const auto record = [](int frame, const std::string& value, const std::string& time = "1772600767") {
    return fmt::format(
        R"({{"format":1,"origin":"live","line":"cell","frame":{},"clip":0,"time":"x","time_s":{},)"
        R"("source":"camera","quality":"uncertain","reason":"glare","values":{{"count":{}}}}})",
        frame, time, value);
  };
  store(nats::kRecords, "cell", record(0, "10") + "\n{\"format\":\n" + record(1, "11"), "one");
  store(nats::kRecords, "cell", record(1, "11") + "\n" + record(2, "null"), "one");
  for (const std::string& body :
       {std::string(), std::string(100'000, '['), record(3, "\"ten\""), record(3, "1", "1e300")})
    store(nats::kRecords, "cell", body);
  store(nats::kRecords, "cell", record(0, "20"), "two");
  Process& centre = start_line("centre", fmt::format(R"(
  edge: {{type: source.nats, url: "{}", columns: [count]}}
  table: {{type: sink.table, in: edge, path: centre.csv}}
)",
                                                     url));
  ASSERT_TRUE(eventually([&] { return rows("centre.csv").size() >= 4; }));
  EXPECT_EQ(centre.stop(), 0);
  std::vector<std::string> counts;
  for (const auto& row : rows("centre.csv")) counts.push_back(row.at("count") + " " + row.at("reason"));
  EXPECT_THAT(counts, ElementsAre("10 glare", "11 glare", " glare", "20 glare"));
  EXPECT_THAT(centre.output(), HasSubstr("5 malformed messages were skipped"));
}

TEST_F(Lines, FramesKeepTheirTimeAndClip) {
  start_cluster();
  write("edge.yaml", fmt::format(R"(oreflow: 1
name: cell
nodes:
  camera: {{type: source.frames, uri: "sim:froth?clips=2&frames=15&width=160&height=120&size=30&speed=2"}}
  out: {{type: sink.nats_frames, in: camera, url: "{}"}}
  motion: {{type: features.motion, in: camera}}
  table: {{type: sink.table, in: motion, path: edge.csv}}
)",
                                 url));
  start_line("centre", fmt::format(R"(
  camera: {{type: source.nats_frames, url: "{}"}}
  motion: {{type: features.motion, in: camera}}
  table: {{type: sink.table, in: motion, path: centre.csv}}
)",
                                   url));
  succeed("oreflow run edge.yaml");
  ASSERT_TRUE(eventually([&] { return rows("centre.csv").size() == 30; }));
  const Rows sent = rows("edge.csv");
  const Rows got = rows("centre.csv");
  for (std::size_t i = 0; i < sent.size(); ++i) {
    for (const char* column : {"time", "source"}) EXPECT_EQ(got[i].at(column), sent[i].at(column));
    ASSERT_EQ(got[i].at("shift_y_px").empty(), i % 15 == 0);
    if (i % 15 == 0) continue;
    EXPECT_NEAR(std::stod(got[i].at("shift_y_px")), std::stod(sent[i].at("shift_y_px")), 0.2);
  }
}

TEST_F(Lines, APartitionNeverLeavesTwoWritersAndEachNewHolderOnlyAdvises) {
  const std::string link = start_cluster_with_link();
  start_plc();
  const auto nodes = [&](const std::string& name, const std::string& servers, int address) {
    return fmt::format(R"(
  counter: {{type: test.counter}}
  lease: {{type: lease.nats, url: "{}", takeover_s: 3}}
  table: {{type: sink.table, in: [lease, plc], path: {}.csv}})",
                       servers, name) +
           actuator(address, "in: [counter, lease], lease: lease_until_s");
  };
  start_line("a", nodes("a", link, 20));
  ASSERT_TRUE(shows("a.csv", "role", "active"));
  Process& b = start_line("b", nodes("b", url, 30));
  arm("a");
  arm("b");  // too early to count
  ASSERT_TRUE(writes_more_to(20, 2));

  cut_link();
  ASSERT_TRUE(writes_more_to(31, 10));
  EXPECT_TRUE(shows("a.csv", "role", "standby"));
  EXPECT_TRUE(shows("b.csv", "control_state", "advising"));
  EXPECT_EQ(writes_to(30), 0);
  arm("b");
  mend_link();
  ASSERT_TRUE(writes_more_to(30, 3));

  const long moves = writes_to(20);
  b.stop(SIGKILL);
  ASSERT_TRUE(writes_more_to(21, 10));
  EXPECT_TRUE(shows("a.csv", "control_state", "advising"));
  EXPECT_EQ(writes_to(20), moves);

  std::vector<int> turns;
  for (const int address : writes())
    if (turns.empty() || turns.back() != address / 10) turns.push_back(address / 10);
  EXPECT_THAT(turns, ElementsAre(2, 3, 2));
}

TEST_F(Lines, AnActuatorCannotIgnoreTheLease) {
  write(
      "cell.yaml",
      fmt::format(
          "oreflow: 1\nnodes:\n  counter: {{type: test.counter}}\n  lease: {{type: lease.nats, url: \"{}\"}}",
          url) +
          actuator(20, "in: counter"));
  refuse("oreflow check cell.yaml", 2, "would write without the line's lease");
}

}  // namespace
}  // namespace oreflow::testing
