// The gate: every request passes `admit` before its body is read.
#include "web/control_room.hpp"

#include <unistd.h>

#include <oreflow/waiting.hpp>

#include "web/page_files.hpp"
#include "web/route.hpp"

namespace oreflow::web {
namespace {

Listener::Options with_safe_headers(Listener::Options options) {
  options.headers = {
      {"Cache-Control", "no-store"},
      {"Content-Security-Policy",
       "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
       "frame-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"},
      {"Cross-Origin-Opener-Policy", "same-origin"},
      {"Cross-Origin-Resource-Policy", "same-origin"},
      {"Referrer-Policy", "same-origin"},
      {"X-Content-Type-Options", "nosniff"}};
  return options;
}

std::vector<std::string> machine_names() {
  std::array<char, 256> name{};
  if (gethostname(name.data(), name.size() - 1) != 0) return {};
  return {name.data()};
}

bool fits(const Route& route, const std::vector<std::string>& path) {
  std::string_view rest = route.pattern;
  for (const std::string& given : path) {
    const std::string_view wanted = rest.substr(0, rest.find('/'));
    if (wanted != given && wanted != "{line}") return false;
    rest.remove_prefix(std::min(wanted.size() + 1, rest.size()));
  }
  return rest.empty();
}

const Route& find_route(const Request& request) {
  bool known_path = false;
  for (const Route& route : Routes::all()) {
    if (!fits(route, request.path)) continue;
    if (route.method == (request.method == "HEAD" ? "GET" : request.method)) return route;
    known_path = true;
  }
  throw known_path ? Refusal(405, "that address does not take this method")
                   : Refusal(404, "there is no such address");
}

std::string token_of(const Room& room, const Request& request) {
  const std::string authorization = request.header("authorization");
  if (lower_case(authorization).starts_with("bearer ")) return authorization.substr(7);
  for (const std::string& cookie : split(request.header("cookie"), ';')) {
    const std::string pair = cookie.substr(cookie[0] == ' ' ? 1 : 0);
    if (pair.starts_with(room.cookie_name + "=")) return pair.substr(room.cookie_name.size() + 1);
  }
  return "";
}

std::optional<Person> identify(const Call& call) {
  const std::string authorization = call.request.header("authorization");
  if (!lower_case(authorization).starts_with("basic "))
    return call.room.logins.find(call.token, wall_time_s());
  try {
    return call.room.logins.check_basic(authorization.substr(6), call.request.peer_address, wall_time_s());
  } catch (const Refusal& refusal) {
    if (refusal.status == 401 && call.room.logins.has_users()) call.audit("login_failed", "failed to log in");
    throw;
  }
}

void check_access(const Call& call, Access access) {
  if (access == Access::anyone) return;
  if (!call.person &&
      (access == Access::plant_operator || call.room.policy.viewing_needs_login(call.request)))
    throw Refusal(401, "log in first");
  if (access == Access::plant_operator && call.person->role != Role::plant_operator)
    throw Refusal(403, "only an operator may change something, within 12 hours of logging in");
}

core::LineSpec find_line(const core::Desk& desk, const std::string& name) {
  for (core::LineSpec& spec : desk.lines())
    if (spec.name == name) return std::move(spec);
  throw Refusal(404, "there is no line of that name");
}

Response respond(const Route& route, const Call& call) {
  try {
    Response response = route.respond(call);
    if (route.access == Access::plant_operator) call.room.brief_statuses.forget();
    return response;
  } catch (const std::invalid_argument& error) {
    throw Refusal(400, error.what());
  } catch (const json::type_error& error) {
    throw Refusal(400, std::string("a value has the wrong type: ") + error.what());
  }
}

// The request outlives its admission.
Admission admit(Room& room, const Request& request) {
  room.policy.check(request);
  if (const auto file = page_file(request)) return {.respond = [file](const Request&) { return *file; }};
  const Route& route = find_route(request);
  const auto call = std::make_shared<Call>(Call{room, request, {}, token_of(room, request)});
  call->person = identify(*call);
  check_access(*call, route.access);
  if (route.pattern.starts_with("api/lines/{line}")) call->line = find_line(room.desk, request.path[2]);
  return {route.method == "GET" ? 0 : route.max_body_bytes, route.slow,
          [&route, call](const Request&) { return respond(route, *call); }};
}

Response refuse(const Refusal& refusal) {
  Response response = json_response({{"error", refusal.what()}}, refusal.status);
  // Not Basic, for which a browser would show a box of its own and keep the password.
  if (refusal.status == 401) response.headers["WWW-Authenticate"] = "Bearer";
  if (refusal.status == 429) response.headers["Retry-After"] = "300";
  return response;
}

}  // namespace

ControlRoom::ControlRoom(Options options, core::Desk& desk, core::Registry& registry, const core::Log& log)
    : room_(new Room{desk, registry, log}), listener_(with_safe_headers(options.listening)) {
  const std::string& host = options.listening.host;
  const std::string port = std::to_string(listener_.port());
  Policy& policy = room_->policy;
  policy = {listener_.on_loopback(), listener_.on_loopback() ? std::vector<std::string>() : machine_names(),
            std::move(options.other_names)};
  if (host != "0.0.0.0" && host != "::") policy.own_names.push_back(host);
  room_->tls = !options.listening.certificate.empty();
  room_->cookie_name = "oreflow_" + port;  // browsers share cookies among a host's ports
  url_ = (room_->tls ? "https://" : "http://") +
         (host.find(':') == std::string::npos ? host : "[" + host + "]") + ":" + port + "/";

  if (!policy.on_loopback && !room_->tls)
    log(LogLevel::warning,
        "passwords and pictures cross the network in the clear: give --web-cert and --web-key");
  if (!room_->logins.has_users())
    log(LogLevel::info, "nobody can log in yet: run `oreflow user add NAME --role operator --state " +
                            desk.state().root().string() + "`");
  listener_.serve({[room = room_.get()](const Request& request) { return admit(*room, request); }, refuse});
}

ControlRoom::~ControlRoom() { room_->stop.request_stop(); }

}  // namespace oreflow::web
