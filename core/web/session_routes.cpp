#include <oreflow/waiting.hpp>

#include "audit_log.hpp"
#include "web/route.hpp"

namespace oreflow::web {
namespace {

json session_of(const Call& call, const std::optional<Person>& person) {
  return {{"name", person ? json(person->name) : json()},
          {"role", person ? json(name_of(person->role)) : json()},
          {"viewing_needs_login", call.room.policy.viewing_needs_login(call.request)},
          {"has_users", call.room.logins.has_users()}};
}

Response with_cookie(const Call& call, Response response, const std::string& token) {
  constexpr const char* kYearS = "31536000";  // the server ends sessions, not the browser
  const bool secure = call.room.tls || call.request.header("origin").starts_with("https://");
  response.headers["Set-Cookie"] =
      call.room.cookie_name + "=" + token +
      "; Path=/; HttpOnly; SameSite=Strict; Max-Age=" + (token.empty() ? "0" : kYearS) +
      (secure ? "; Secure" : "");
  return response;
}

Response session(const Call& call) { return json_response(session_of(call, call.person)); }

Response log_in(const Call& given) {
  Call call = given;
  Logins& logins = call.room.logins;
  const json body = call.body();
  const std::string name = text_in(body, "name");
  call.person.reset();
  try {
    call.token = logins.log_in(name, text_in(body, "password"), call.request.peer_address, wall_time_s());
  } catch (const Refusal& refusal) {
    // An unknown name may be a password typed in the wrong box.
    if (refusal.status == 401 && logins.has_users())
      call.audit("login_failed", logins.has_user(name) ? "failed to log in as " + name : "failed to log in");
    throw;
  }
  logins.log_out(given.token);
  call.person = logins.find(call.token, wall_time_s());
  call.audit("login", "logged in");
  json answer = session_of(call, call.person);
  answer["token"] = call.token;
  return with_cookie(call, json_response(answer), call.token);
}

Response log_out(const Call& call) {
  call.room.logins.log_out(call.token);
  if (call.person) call.audit("logout", "logged out");
  return with_cookie(call, json_response(session_of(call, std::nullopt)), "");
}

Response audit_entries(const Call& call, const std::filesystem::path& folder) {
  constexpr double kMaxEntries = 2000;
  core::AuditLog::Query query{.event = call.request.text("event")};
  query.from_s = call.request.number("from_s").value_or(query.from_s);
  query.to_s = call.request.number("to_s").value_or(query.to_s);
  query.limit = std::clamp(call.request.number("limit").value_or(query.limit), 1.0, kMaxEntries);
  return json_response({{"entries", core::AuditLog(folder).newest(query)}});
}

Response login_audit(const Call& call) {
  return audit_entries(call, UserFile(call.room.desk.state().root()).path().parent_path());
}

Response line_audit(const Call& call) { return audit_entries(call, call.folder()); }

const Routes kRoutes{
    {.method = "GET", .pattern = "api/session", .access = Access::anyone, .respond = session},
    {.method = "POST",
     .pattern = "api/login",
     .access = Access::anyone,
     .respond = log_in,
     .max_body_bytes = 2048},
    {.method = "POST",
     .pattern = "api/logout",
     .access = Access::anyone,
     .respond = log_out,
     .max_body_bytes = 64},
    {"GET", "api/audit", Access::plant_operator, login_audit, true},
    {"GET", "api/lines/{line}/audit", Access::viewer, line_audit, true}};

}  // namespace
}  // namespace oreflow::web
