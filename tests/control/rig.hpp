#pragma once

#include <fmt/core.h>

#include <cmath>
#include <sstream>

#include "modbuslink/client.hpp"
#include "support/process.hpp"
#include "support/program.hpp"

namespace oreflow::testing {

// A simulated camera, a pymodbus PLC and the program between them.
class Rig : public ProgramTest {
 protected:
  void start_simulator() {
    simulator.emplace(folder_.path(),
                      fmt::format("oreflow simulate froth --port {} --camera-port {} --fps 10 --watchdog 1",
                                  simulator_port, camera_port));
    ASSERT_TRUE(simulator->eventually_says("camera")) << simulator->output();
  }
  void start_plc(int holding_0 = 0) {
    plc.emplace(folder_.path(),
                fmt::format("/usr/bin/python3 \"$SOURCE/tests/control/plc.py\" {} {}", plc_port, holding_0));
    ASSERT_TRUE(eventually([&] { return is_listening(plc_port); })) << plc->output();
  }
  // Of nodes that follow `camera`.
  void write_graph(const std::string& nodes) const {
    write("cell.yaml",
          fmt::format("oreflow: 1\nname: cell\nparams:\n  input: http://127.0.0.1:{}/camera.mjpg\n"
                      "nodes:\n  camera: {{type: source.frames, uri: $input}}\n{}",
                      camera_port, nodes));
  }
  void start_line(const std::string& options = "") {
    line.emplace(folder_.path(), "oreflow run cell.yaml --state state " + options);
  }

  static modbuslink::Tag tag(const std::string& address) {
    return modbuslink::read_tag(Setting::scalar(address), false);
  }
  static double get(int port, const std::string& address) {
    return modbuslink::Client("127.0.0.1", port, 2, 60).read(std::vector{tag(address)})[0].value_or(NAN);
  }
  static void set(int port, const std::string& address, double value) {
    modbuslink::Client client("127.0.0.1", port, 2, 60);
    client.read({});
    client.write(tag(address), value);
  }

  // The first word of each of the program's writes to that address of the PLC.
  std::vector<int> writes_to(int address) const {
    std::vector<int> words;
    std::istringstream lines(plc->output());
    const std::string start = fmt::format("write {} ", address);
    for (std::string text; std::getline(lines, text);)
      if (text.starts_with(start)) words.push_back(std::stoi(text.substr(start.size())));
    return words;
  }

  // mbpoll's own reading of one value: `what` is its type, address and any more options.
  std::string mbpoll(int port, const std::string& what) const {
    return shell(fmt::format(
                     "mbpoll -1 -0 -o 10 -p {} {} 127.0.0.1 | sed -n 's/^\\[.*\\]:\\s*//p' | tr -d '\\n'",
                     port, what))
        .out;
  }

  void TearDown() override {
    if (HasFailure() && line)
      std::cerr << line->output() << shell("tail -n 20 state/lines/cell/audit.jsonl").out;
  }

  const int simulator_port = free_port();
  const int camera_port = free_port();
  const int plc_port = free_port();
  std::optional<Process> simulator;
  std::optional<Process> plc;
  std::optional<Process> line;
};

}  // namespace oreflow::testing
