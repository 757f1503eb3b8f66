#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <oreflow/errors.hpp>

#include "cli/commands.hpp"
#include "guard/asks.hpp"
#include "service/desk.hpp"

namespace oreflow::cli {
namespace {

using nlohmann::json;

std::string number_text(const json& value) {
  return value.is_number() ? fmt::format("{:g}", value.get<double>()) : "unknown";
}

void print(const std::string& line, const json& answer) {
  for (const json& actuator : answer.at("actuators")) {
    const std::string reason = actuator.at("reason");
    fmt::print("{}/{}: {}{}\n", line, actuator.at("node").get<std::string>(),
               actuator.at("state").get<std::string>(), reason.empty() ? "" : " (" + reason + ")");
    for (const json& setpoint : actuator.at("setpoints"))
      fmt::print("  {}: {}, advised {}, limits {} to {}\n", setpoint.at("name").get<std::string>(),
                 number_text(setpoint.at("actual")), number_text(setpoint.at("advised")),
                 number_text(setpoint.at("min")), number_text(setpoint.at("max")));
  }
}

// Those that do not answer at all are among them, so that a disarm never passes over one in silence.
std::vector<std::string> lines_with_actuators(const core::StateFolder& state) {
  std::vector<std::string> lines;
  for (const std::string& line : core::running_lines(state)) {
    try {
      const json nodes = core::ask_line(state, line, {{"ask", "status"}}).at("nodes");
      if (!nodes.empty() && std::ranges::none_of(nodes, [](const json& node) {
            return node.at("type").get<std::string>().starts_with(core::kActuatorPrefix);
          }))
        continue;
    } catch (const std::exception& /*reported when it is asked*/) {
    }
    lines.push_back(line);
  }
  if (lines.empty())
    throw std::runtime_error("no line with an actuator runs with the state folder " + state.root().string());
  return lines;
}

ExitStatus ask_actuators(const std::string& ask, const Arguments& arguments, Console& console) {
  const core::StateFolder state = state_folder(arguments);
  const std::vector<std::string> lines =
      arguments.names.empty() ? lines_with_actuators(state) : arguments.names;
  if (ask == core::kAskArm && arguments.names.empty() && lines.size() > 1)
    throw UsageError(fmt::format("name the lines to arm: {}", fmt::join(lines, ", ")));
  ExitStatus status = kDone;
  for (const std::string& line : lines) {
    try {
      print(line, core::ask_line(state, line, {{"ask", ask}, {"node", arguments.given.text("node")}}));
    } catch (...) {
      console.log()(LogLevel::error, line + ": " + current_error());
      status = kFailed;
    }
  }
  return status;
}

const Option kNode{"node", "NAME", "only this actuator"};

const Registered kArm({.name = "arm",
                       .operands = "[LINE...]",
                       .help = "let a running line's actuators write to the plant",
                       .group = Group::plant,
                       .shared_options = "state",
                       .options = {kNode},
                       .run = [](const Arguments& arguments, Console& console) {
                         return ask_actuators(core::kAskArm, arguments, console);
                       }});

const Registered kDisarm({.name = "disarm",
                          .operands = "[LINE...]",
                          .help = "make them only advise; by default, those of every line",
                          .group = Group::plant,
                          .shared_options = "state",
                          .options = {kNode},
                          .run = [](const Arguments& arguments, Console& console) {
                            return ask_actuators(core::kAskDisarm, arguments, console);
                          }});

}  // namespace
}  // namespace oreflow::cli
