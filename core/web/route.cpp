#include "web/route.hpp"

#include <oreflow/errors.hpp>
#include <oreflow/waiting.hpp>

#include "audit_log.hpp"

namespace oreflow::web {
namespace {

constexpr int kMaxDepth = 8;
constexpr int kMaxOverdueAsks = 4;  // of one line, each of which holds a worker
constexpr double kOverdueS = 2;

std::vector<Route>& routes() {
  static std::vector<Route> all;
  return all;
}

// Counts as an ask under way until it is destroyed.
std::shared_ptr<void> take_turn(Room& room, const std::string& line, bool always) {
  const std::scoped_lock lock(room.asking_mutex);
  const double now_s = steady_time_s();
  const auto [first, last] = room.asking_since_s.equal_range(line);
  const auto overdue =
      std::count_if(first, last, [&](const auto& ask) { return now_s - ask.second > kOverdueS; });
  if (overdue >= kMaxOverdueAsks && !always) throw Refusal(503, "line '" + line + "' does not answer");
  const auto turn = room.asking_since_s.emplace(line, now_s);
  return {&room, [turn](Room* owner) {
            const std::scoped_lock ending(owner->asking_mutex);
            owner->asking_since_s.erase(turn);
          }};
}

}  // namespace

Routes::Routes(std::initializer_list<Route> routes) { web::routes().insert(web::routes().end(), routes); }

const std::vector<Route>& Routes::all() { return routes(); }

json Call::body() const {
  const auto limit_depth = [](int depth, json::parse_event_t /*event*/, json& /*value*/) {
    if (depth > kMaxDepth) throw Refusal(400, "the body is nested too deeply");
    return true;
  };
  json parsed = request.body.empty() ? json::object() : json::parse(request.body, limit_depth, false);
  if (!parsed.is_object()) throw Refusal(400, "the body must be a JSON object");
  return parsed;
}

json Call::ask(json question) const {
  // A change, such as disarming, is never turned away because viewers are waiting.
  const bool changes = request.method == "POST";
  if (changes) question["who"] = person.value().name;
  const std::shared_ptr<void> turn = take_turn(room, line.name, changes);
  try {
    return room.desk.ask(line.name, question);
  } catch (const std::exception& error) {
    throw Refusal(409, error.what());
  }
}

void Call::audit(const std::string& event, const std::string& text, json details) const {
  const std::filesystem::path log_folder =
      line.name.empty() ? UserFile(room.desk.state().root()).path().parent_path() : folder();
  if (person) details["who"] = person->name;
  details["address"] = request.peer_address;
  details["text"] = (person ? person->name : "Somebody") + " " + text;
  try {
    core::AuditLog(log_folder).write(event, details);
  } catch (...) {
    room.log(LogLevel::error, "the audit log lacks \"" + text + "\": " + current_error());
  }
}

Response json_response(const json& value, int status) {
  return {status, "application/json", value.dump(-1, ' ', false, json::error_handler_t::replace)};
}

double number_in(const json& body, const char* key) {
  if (!field(body, key).is_number()) throw Refusal(400, std::string("'") + key + "' must be a number");
  return body[key];
}

std::string text_in(const json& body, const char* key) {
  if (!field(body, key).is_string()) throw Refusal(400, std::string("'") + key + "' must be text");
  return body[key];
}

}  // namespace oreflow::web
