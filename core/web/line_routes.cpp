// What the lines are doing now.
#include <oreflow/waiting.hpp>
#include <set>

#include "guard/asks.hpp"
#include "web/route.hpp"

namespace oreflow::web {
namespace {

constexpr std::size_t kMaxKeyColumns = 6;
constexpr std::size_t kMaxGuessedColumns = 3;
constexpr double kDefaultWaitS = 2;

// Those that the plant file names. Else a model's answer, and those whose help calls them key values, in
// millimetres where they can be. Else each node's first.
std::vector<std::string> key_columns(const StatusBoard::Entry& entry) {
  std::vector<std::string> answers;
  std::vector<std::string> declared;
  std::vector<std::string> firsts;
  std::set<std::string> nodes;
  if (const Setting* show = entry.spec.options.find("show")) read(*show, answers);
  if (!answers.empty()) return answers;
  for (const json& column : field(*entry.status, "columns")) {
    const std::string name = column["name"];
    if (column["kind"] == "vector" || column["only_learned_from"] == true) continue;
    const bool is_answer = name == "class" || name == "estimate" || name.ends_with("_estimate");
    if (is_answer && answers.size() < kMaxKeyColumns) answers.push_back(name);
    if (column["help"].get_ref<const std::string&>().ends_with("a key value")) declared.push_back(name);
    if (column["kind"] == "number" && !is_answer && nodes.insert(column["node"]).second)
      firsts.push_back(name);
  }
  const std::size_t most = declared.empty() ? kMaxGuessedColumns : kMaxKeyColumns;
  for (std::string name : declared.empty() ? firsts : declared) {
    if (const std::size_t unit = name.find("_px"); unit != std::string::npos)
      if (const std::string in_mm = std::string(name).replace(unit, 3, "_mm");
          std::ranges::count(declared, in_mm) > 0)
        name = in_mm;
    if (std::ranges::count(answers, name) == 0 && answers.size() < most) answers.push_back(name);
  }
  return answers;
}

json summary_of(const StatusBoard::Entry& entry) {
  const json& status = *entry.status;
  const std::vector<std::string> keys = key_columns(entry);
  json line{{"name", entry.spec.name},       {"state", entry.state},     {"stale", entry.stale},
            {"age_s", or_null(entry.age_s)}, {"values", json::object()}, {"qualities", json::object()},
            {"alarms", json::array()},       {"key_columns", keys},      {"help", json::object()}};
  for (const char* key : {"failure", "time_s", "origin", "quality", "reason", "rate_hz"})
    line[key] = field(status, key);
  if (status.contains("alarms")) line["alarms"] = status["alarms"];
  json& values = line["values"];
  for (const json& column : field(status, "columns")) {
    if (column["only_learned_from"] == true) continue;
    const auto& name = column["name"].get_ref<const std::string&>();
    values[name] = field(column, "value");
    if (std::ranges::count(keys, name) > 0) line["help"][name] = column["help"];
    if (field(column, "quality").is_string() && column["quality"] != "good")
      line["qualities"][name] = column["quality"];
  }
  return line;
}

// Their text is made once for each round of statuses, however many ask.
Response lines(const Call& call) {
  Room& room = call.room;
  const std::scoped_lock lock(room.summaries_mutex);
  if (const auto entries = room.brief_statuses.latest(); entries != room.summarised) {
    json all = json::array();
    for (const StatusBoard::Entry& entry : *entries) all.push_back(summary_of(entry));
    room.summaries_text = json_response(all).body;
    room.summarised = entries;
  }
  Response response = json_response({{"time_s", wall_time_s()}});
  response.body.pop_back();
  response.body.reserve(room.summaries_text.size() + 64);
  response.body.append(",\"lines\":").append(room.summaries_text).append("}");
  return response;
}

Response line(const Call& call) {
  const auto status = std::make_shared<const json>(call.ask({{"ask", "status"}}));
  json answer = *status;
  answer.update(summary_of(call.room.brief_statuses.entry_of(call.line, status, 0)));
  return json_response(answer);
}

Response picture(const Call& call) {
  const Request& request = call.request;
  const std::string size = request.text("size");
  if (!size.empty() && size != "small" && size != "large") throw Refusal(400, "'size' is small or large");
  const json answer =
      call.ask({{"ask", "picture"},
                {"frame", request.text("frame")},
                {"layers", request.list("layers")},
                {"small", size == "small"},
                {"after", request.text("after")},
                {"wait_s", std::min(request.number("wait_s").value_or(kDefaultWaitS), kDefaultWaitS)}});
  json about = json::object();
  for (const char* key : {"id", "age_s", "pause_s", "width_px", "height_px", "layers"})
    about[key] = field(answer, key);
  Response response{204, "", "", {{"X-Picture", about.dump(-1, ' ', true, json::error_handler_t::replace)}}};
  if (!answer.contains("jpeg")) return response;
  const json::binary_t& jpeg = answer["jpeg"].get_binary();
  return {200, "image/jpeg", {jpeg.begin(), jpeg.end()}, response.headers};
}

Response output(const Call& call) {
  const double wait_s = std::min(call.request.number("wait_s").value_or(kDefaultWaitS), kDefaultWaitS);
  return json_response(
      call.ask({{"ask", "output"}, {"node", call.request.text("node")}, {"wait_s", wait_s}}));
}

Response watching(const Call& call) { return json_response(call.ask({{"ask", "watching"}})); }

Response acknowledge(const Call& call) {
  const std::string alarm = text_in(call.body(), "alarm");
  call.ask({{"ask", "acknowledge"}, {"alarm", alarm}});
  call.audit("acknowledge", "acknowledged the alarm " + alarm, {{"alarm", alarm}});
  return json_response(json::object());
}

Response control(const Call& call) {
  const std::vector<Setting> nodes = call.room.desk.document(call.line.name).nodes.items;
  try {
    return json_response(call.ask({{"ask", core::kAskControl}}));
  } catch (const Refusal&) {
    const auto actuates = [](const Setting& node) { return node.find("setpoints") != nullptr; };
    if (std::ranges::any_of(nodes, actuates)) throw;
    return json_response({{"actuators", json::array()}});
  }
}

// The guard writes the audit log.
Response command(const Call& call, const char* ask) {
  const json body = call.body();
  json question{{"ask", ask}};
  if (body.contains("node")) question["node"] = text_in(body, "node");
  return json_response(call.ask(question));
}

Response arm(const Call& call) { return command(call, core::kAskArm); }

Response disarm(const Call& call) { return command(call, core::kAskDisarm); }

const Routes kRoutes{{"GET", "api/lines", Access::viewer, lines},
                     {"GET", "api/lines/{line}", Access::viewer, line},
                     {"GET", "api/lines/{line}/picture", Access::viewer, picture},
                     {"GET", "api/lines/{line}/output", Access::viewer, output},
                     {"GET", "api/lines/{line}/watching", Access::viewer, watching},
                     {"GET", "api/lines/{line}/control", Access::viewer, control},
                     {"POST", "api/lines/{line}/acknowledge", Access::plant_operator, acknowledge},
                     {"POST", "api/lines/{line}/arm", Access::plant_operator, arm},
                     {"POST", "api/lines/{line}/disarm", Access::plant_operator, disarm}};

}  // namespace
}  // namespace oreflow::web
