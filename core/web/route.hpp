// What the files named *_routes.cpp have in common.
#pragma once

#include "log.hpp"
#include "web/history_pool.hpp"
#include "web/logins.hpp"
#include "web/message.hpp"
#include "web/policy.hpp"
#include "web/status_board.hpp"
#include "web/trainer.hpp"

namespace oreflow::core {
class Registry;
}

namespace oreflow::web {

using nlohmann::json;

// All that a route may use. Thread-safe.
struct Room {
  core::Desk& desk;
  core::Registry& registry;
  core::Log log;
  Policy policy;
  std::string cookie_name;
  bool tls = false;
  Logins logins{UserFile(desk.state().root())};
  StatusBoard brief_statuses{desk, true};
  StatusBoard full_statuses{desk, false};
  HistoryPool histories;
  Trainer trainer;
  std::stop_source stop;

  std::mutex asking_mutex;
  std::multimap<std::string, double> asking_since_s;  // by line

  std::mutex summaries_mutex;
  std::shared_ptr<const StatusBoard::Entries> summarised;
  std::string summaries_text;
};

// One request that has been let in.
struct Call {
  Room& room;
  const Request& request;
  std::optional<Person> person;
  std::string token;    // of the person's session
  core::LineSpec line;  // where the route has {line}

  // The body, which must be an object.
  json body() const;
  // Asks the line in the person's name. What it refuses becomes a Refusal.
  json ask(json question) const;
  std::filesystem::path folder() const { return room.desk.state().line(line.name); }
  std::shared_ptr<history::History> history() const { return room.histories.borrow(folder()); }
  // Into the line's audit log or, without a line, that of the logins. `text` follows the person's name.
  void audit(const std::string& event, const std::string& text, json details = json::object()) const;
};

enum class Access : std::uint8_t { anyone, viewer, plant_operator };

// std::invalid_argument from `respond` is status 400.
struct Route {
  std::string method;
  std::string pattern;  // segments between slashes; {line} is a line's name
  Access access;
  Response (*respond)(const Call&);
  bool slow = false;
  std::size_t max_body_bytes = 64 << 10;
};

// A constant of this type adds routes to the control room.
struct Routes {
  Routes(std::initializer_list<Route> routes);
  static const std::vector<Route>& all();
};

Response json_response(const json& value, int status = 200);
// Of a body. Both throw Refusal where it is missing or of another type.
double number_in(const json& body, const char* key);
std::string text_in(const json& body, const char* key);
template <class T>
json or_null(const std::optional<T>& value) {
  return value ? json(*value) : json();
}

}  // namespace oreflow::web
