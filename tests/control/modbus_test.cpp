#include <netinet/in.h>

#include "modbuslink/server.hpp"
#include "rig.hpp"

namespace oreflow::testing {
namespace {

using Modbus = Rig;

TEST_F(Modbus, CodesEachTypeAsMbpollDoes) {
  start_plc();
  modbuslink::Client client("127.0.0.1", plc_port, 1, 60);
  struct Case {
    std::string type;
    bool low_word_first;
    double value;
    std::string mbpoll_type;
    std::string raw;
  };
  int address = 20;
  for (const Case& one : std::vector<Case>{{"uint16 scale=0.01 offset=4", false, 16.34, "-t 4", "1234"},
                                           {"int16 scale=0.1", false, -0.3, "-t 4:hex", "0xFFFD"},
                                           {"int32", false, -70'000, "-t 4:int -B", "-70000"},
                                           {"int32", true, -70'000, "-t 4:int", "-70000"},
                                           {"uint32 scale=0.5", true, 1e9, "-t 4:int", "2000000000"},
                                           {"float32", false, 12.3, "-t 4:float -B", "12.3"},
                                           {"float32 scale=2", true, -0.2, "-t 4:float", "-0.1"}}) {
    SCOPED_TRACE(one.type);
    const auto next_tag = [&] {
      return modbuslink::read_tag(Setting::scalar(fmt::format("holding {} {}", address += 2, one.type)),
                                  one.low_word_first);
    };
    const modbuslink::Tag theirs = next_tag();
    succeed(fmt::format("mbpoll -0 -o 10 -p {} -r {} {} 127.0.0.1 -- {}", plc_port, address, one.mbpoll_type,
                        one.raw));
    EXPECT_EQ(client.read(std::vector{theirs})[0], one.value);
    client.write(next_tag(), one.value);
    EXPECT_EQ(mbpoll(plc_port, fmt::format("-r {} {}", address, one.mbpoll_type)), one.raw);
  }
  EXPECT_EQ(client.read(std::vector{tag("holding 22 uint16 scale=1e308")})[0], std::nullopt);
  EXPECT_THROW(client.write(tag("holding 0 uint16"), -1), modbuslink::Refusal);
  EXPECT_THROW(client.read(std::vector{tag("holding 500 uint16")}), modbuslink::Refusal);
}

TEST_F(Modbus, AConnectionThatThePlcClosedWhileIdleCostsNoReading) {
  start_plc(1);
  modbuslink::Client client("localhost", plc_port, 1, 60);
  const std::vector tags{tag("holding 0 uint16")};
  EXPECT_EQ(client.read(tags)[0], 1);
  plc.reset();
  start_plc(2);
  client.notice_hang_up();
  EXPECT_EQ(client.read(tags)[0], 2);
}

TEST_F(Modbus, AnUnknownNameIsNotCalledARefusal) {
  // It is malformed, so no name server is asked.
  EXPECT_THAT([&] { modbuslink::Client("no..name", plc_port, 1, 60).read({}); },
              ::testing::ThrowsMessage<std::runtime_error>(::testing::HasSubstr("cannot find no..name")));
}

// The bytes are those of Application Protocol 1.1b3, sections 6.21, 6.4 and 7.
TEST_F(Modbus, TheServerKeepsItsPlaceAfterAFunctionThatItLacks) {
  using Bytes = std::vector<std::uint8_t>;
  const modbuslink::Server server("127.0.0.1", 0,
                                  {[](modbuslink::Area, int address, modbuslink::Words& words) {
                                    words[0] = address;
                                    return true;
                                  }});
  const Descriptor peer(socket(AF_INET, SOCK_STREAM, 0), "socket");
  const sockaddr_in address{AF_INET, htons(server.port()), {htonl(INADDR_LOOPBACK)}};
  const timeval patience{60};
  setsockopt(peer.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  ASSERT_EQ(connect(peer.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  const auto answer_to = [&](const Bytes& request, std::size_t size) {
    send(peer.get(), request.data(), request.size(), MSG_NOSIGNAL);
    Bytes answer(size);
    answer.resize(std::max<ssize_t>(recv(peer.get(), answer.data(), size, MSG_WAITALL), 0));
    return answer;
  };
  // "Read device identification", with "read input 9" right behind it.
  EXPECT_EQ(answer_to({0, 1, 0, 0, 0, 5, 1, 0x2B, 0x0E, 1, 0, 0, 2, 0, 0, 0, 6, 1, 4, 0, 9, 0, 1}, 20),
            (Bytes{0, 1, 0, 0, 0, 3, 1, 0xAB, 1, 0, 2, 0, 0, 0, 5, 1, 4, 2, 0, 9}));
  EXPECT_EQ(answer_to({0, 3, 0, 0, 0, 4, 1, 4, 0, 9}, 9), (Bytes{0, 3, 0, 0, 0, 3, 1, 0x84, 3}))
      << "cut short";
  EXPECT_EQ(answer_to({0, 4, 0, 7, 0, 6, 1, 4, 0, 9, 0, 1}, 1), Bytes()) << "another protocol";
}

TEST_F(Modbus, TheSimulatedPlcServesMbpoll) {
  start_simulator();
  const auto write_status = [&](const std::string& words) {
    return shell(fmt::format("mbpoll -0 -o 10 -p {} 127.0.0.1 {}", simulator_port, words)).status;
  };
  EXPECT_EQ(mbpoll(simulator_port, "-r 0 -t 3:float -B"), "36");
  EXPECT_EQ(write_status("-r 0 -t 4:float -B 6.5"), 0);
  EXPECT_NE(write_status("-r 0 -t 4:float -B 99"), 0);
  EXPECT_NE(write_status("-r 100 -t 4:float -B 7"), 0);
  EXPECT_EQ(mbpoll(simulator_port, "-r 100 -t 4:float -B"), "6.5");
  EXPECT_EQ(write_status("-r 0 -t 0 0 1"), 0);
  EXPECT_EQ(mbpoll(simulator_port, "-r 0 -c 2 -t 0"), "01");
  EXPECT_EQ(write_status("-r 200 7"), 0);
  EXPECT_TRUE(eventually([&] { return get(simulator_port, "coil 1") == 0; })) << "the watchdog";
  EXPECT_EQ(simulator->stop(), 0);
  refuse("oreflow simulate froth --sped 2", 2, "did you mean '--speed'");
}

TEST_F(Modbus, TagsComeInAndGoOutWithTheirQuality) {
  start_simulator();
  start_plc(1234);
  const int port = free_port();
  write_graph(fmt::format(R"(
  health: {{type: filter.health, in: camera}}
  tags: {{type: side.modbus, host: 127.0.0.1, port: {}, poll_s: 0.2, max_age_s: 1, tags: {{level: holding 0 int16 scale=0.1}}}}
  twice: {{type: filter.formula, in: [tags, health.measures], columns: {{small: level * 2, huge: level * 1000}}}}
  server:
    type: sink.modbus
    in: [twice, tags]
    port: {}
    max_age_s: 3
    values: {{level: input 10 float32, small: input 13 int16 scale=0.1, huge: input 15 int16}}
)",
                          plc_port, port));
  start_line();
  const auto serves = [&](const std::string& what, const std::string& text) {
    return eventually([&] { return is_listening(port) && mbpoll(port, what) == text; });
  };
  const std::string rest = "-r 12 -c 5 -t 3:hex";
  EXPECT_TRUE(serves("-r 10 -t 3:float -B", "123.4"));
  EXPECT_TRUE(serves(rest, "0x00020x09A40x00020x80000x0000"));
  EXPECT_NE(shell(fmt::format("mbpoll -0 -p {} -r 13 127.0.0.1 5", port)).status, 0) << "it is read-only";

  set(simulator_port, "coil 12", 1);
  EXPECT_TRUE(serves(rest, "0x00000x80000x00000x80000x0000")) << "a frozen picture";
  EXPECT_EQ(mbpoll(port, "-r 10 -t 3:float -B"), "nan");
  set(simulator_port, "coil 12", 0);
  plc.reset();
  EXPECT_TRUE(serves("-r 1 -t 3", "1")) << "uncertain without the PLC's tag";
  start_plc(1000);
  EXPECT_TRUE(serves("-r 10 -t 3:float -B", "100"));
  EXPECT_GT(get(port, "input 0 uint16"), 0);
}

TEST_F(Modbus, ASimulatorsValuesAreUncertain) {
  const int port = free_port();
  write_graph(fmt::format(R"(
  colour: {{type: features.colour, in: camera}}
  server: {{type: sink.modbus, in: colour, port: {}, max_age_s: 100, values: {{red: input 10 float32}}}}
)",
                          port));
  start_line("--input 'sim:froth?live&fps=5&width=100&height=100'");
  ASSERT_TRUE(eventually([&] { return is_listening(port) && get(port, "input 3 uint16") > 0; }));
  EXPECT_GT(get(port, "input 10 float32"), 0);
  EXPECT_EQ(get(port, "input 1 uint16"), 1);
  EXPECT_EQ(get(port, "input 12 uint16"), 1);
}

TEST_F(Modbus, ValuesGoBadWhenNoNewOnesCome) {
  const int port = free_port();
  write_graph(fmt::format(R"(
  first: {{type: filter.sample, in: camera, every: 1000000}}
  colour: {{type: features.colour, in: first}}
  server: {{type: sink.modbus, in: colour, port: {}, max_age_s: 1, values: {{red: input 10 float32}}}}
)",
                          port));
  start_line("--input 'sim:froth?live&fps=1&width=100&height=100'");
  ASSERT_TRUE(eventually([&] { return is_listening(port) && get(port, "input 3 uint16") == 1; }));
  ASSERT_TRUE(eventually([&] { return get(port, "input 2 uint16") >= 2; }));
  EXPECT_EQ(get(port, "input 1 uint16"), 0);
  EXPECT_TRUE(std::isnan(get(port, "input 10 float32")));
}

using ClosedLoop = ProgramTest;

TEST_F(ClosedLoop, FrothVelocity) {
  EXPECT_THAT(succeed("OREFLOW=oreflow \"$SOURCE/examples/froth-velocity/run\" 'my results'"),
              ::testing::HasSubstr("setting air from 4 to 4.3: step limit"));
  // The simulator's speed is 12 × (air − 2).
  EXPECT_NEAR(std::stod(csv_rows(read("my results/truth.csv")).back().at("air")), 45.0 / 12 + 2, 0.5);
}

TEST_F(ClosedLoop, ReagentControl) {
  succeed("OREFLOW=oreflow \"$SOURCE/examples/reagent-control/run\" 'my results'");
  const auto last = csv_rows(read("my results/truth.csv")).back();
  EXPECT_NEAR(std::stod(last.at("frother")), 25, 5);
  EXPECT_NEAR(std::stod(last.at("collector")), 100, 20);
}

}  // namespace
}  // namespace oreflow::testing
