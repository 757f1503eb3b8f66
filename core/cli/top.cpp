#include <fmt/core.h>
#include <unistd.h>

#include <map>
#include <nlohmann/json.hpp>
#include <oreflow/errors.hpp>
#include <oreflow/waiting.hpp>

#include "cli/commands.hpp"
#include "service/desk.hpp"

namespace oreflow::cli {
namespace {

using Json = nlohmann::json;

std::string figure(const Json& number, double factor = 1) {
  return number.is_number() ? fmt::format("{:.1f}", number.get<double>() * factor) : "-";
}

std::string text(const Json& value) { return value.is_string() ? value.get<std::string>() : "-"; }

struct NodeLoad {
  std::string name;
  std::string type;
  double calls = 0;
  double errors = 0;
  double worked_s = 0;
};

// Since the look before, where there was one in this life of the line.
std::vector<NodeLoad> loads(const Json& now, const Json& before) {
  const bool continues = before.is_object() && before["nodes"].size() == now["nodes"].size() &&
                         before["samples"] < now["samples"];
  std::vector<NodeLoad> all;
  for (std::size_t i = 0; i < now["nodes"].size(); ++i) {
    const Json& node = now["nodes"][i];
    const auto since = [&](const char* key) {
      return node[key].get<double>() - (continues ? before["nodes"][i][key].get<double>() : 0);
    };
    all.push_back({node["name"], node["type"], since("calls"), node["errors"], since("worked_s")});
  }
  return all;
}

std::string line_text(const Json& now, const Json& before, bool with_nodes) {
  std::string rows = fmt::format(
      "{:20} {:10} {:>8} {:>8} {:>8} {:>10} {:>8} {:>8}  {}\n", text(now["name"]), text(now["state"]),
      figure(now["rate_hz"]), figure(now["latency_p50_s"], 1000), figure(now["latency_p99_s"], 1000),
      now["samples"].dump(), now["dropped"].dump(), now["restarts"].dump(), text(now["quality"]));
  for (const Json& alarm : now["alarms"])
    rows += fmt::format("  alarm {}: {}\n", text(alarm["name"]), text(alarm["message"]));
  if (!with_nodes) return rows;
  const std::vector<NodeLoad> nodes = loads(now, before);
  double all_s = 1e-12;
  for (const NodeLoad& node : nodes) all_s += node.worked_s;
  for (const NodeLoad& node : nodes)
    rows += fmt::format("  {:18} {:28} {:>9} ms/call {:4.0f}% {:8} errors\n", node.name, node.type,
                        node.calls > 0 ? fmt::format("{:.3f}", 1000 * node.worked_s / node.calls) : "-",
                        100 * node.worked_s / all_s, node.errors);
  return rows;
}

Json statuses(const core::StateFolder& state, const std::vector<std::string>& named) {
  Json all = Json::array();
  for (const std::string& name : named.empty() ? core::running_lines(state) : named) {
    // With the default state folder, a second `monitor` is reached as monitor-2.
    all.push_back(core::ask_line(state, name, {{"ask", "status"}}));
    all.back()["name"] = name;
  }
  if (all.empty())
    throw std::runtime_error(fmt::format("no line runs with the state folder {} (name another with --state)",
                                         state.root().string()));
  return all;
}

ExitStatus top_command(const Arguments& arguments, Console& /*console*/) {
  const core::StateFolder state = state_folder(arguments);
  if (arguments.json) {
    fmt::print("{}\n", statuses(state, arguments.names).dump(-1, ' ', false, Json::error_handler_t::replace));
    return kDone;
  }
  const bool once = arguments.given.has("once") || isatty(STDOUT_FILENO) == 0;
  for (std::map<std::string, Json> before;; pause_for(1, {})) {
    std::string screen =
        fmt::format("{:20} {:10} {:>8} {:>8} {:>8} {:>10} {:>8} {:>8}  {}\n", "line", "state", "per s",
                    "p50 ms", "p99 ms", "samples", "dropped", "restarts", "quality");
    const Json all = statuses(state, arguments.names);
    // A screen holds the nodes of a few lines only.
    const bool with_nodes = once || !arguments.names.empty() || all.size() <= 3;
    for (const Json& now : all) screen += line_text(now, std::exchange(before[now["name"]], now), with_nodes);
    fmt::print("{}{}", once ? "" : "\033[H\033[2J", printable(screen));
    if (once) return kDone;
    std::fflush(stdout);
  }
}

const Registered kTop({.name = "top",
                       .operands = "[LINE...]",
                       .help = "show running lines' rate, latency, drops, alarms and time per node",
                       .group = Group::plant,
                       .shared_options = "state",
                       .options = {{"once", nullptr, "prints once, as it does into a pipe"},
                                   {"json", nullptr, "prints each line's whole status, once"}},
                       .run = top_command});

}  // namespace
}  // namespace oreflow::cli
