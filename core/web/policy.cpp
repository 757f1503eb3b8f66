#include "web/policy.hpp"

#include <algorithm>

namespace oreflow::web {
namespace {

bool is_loopback_name(const std::string& host) {
  return host == "localhost" || host == "127.0.0.1" || host == "::1";
}

bool is_among(const std::string& host, const std::vector<std::string>& names) {
  return std::ranges::any_of(names, [&](const std::string& name) { return lower_case(name) == host; });
}

// A link on another site may open the page, which holds no data.
bool opens_the_page(const Request& request) {
  return request.method == "GET" && request.path.empty() && request.header("sec-fetch-mode") == "navigate" &&
         request.header("sec-fetch-dest") == "document";
}

}  // namespace

std::string host_of(const std::string& authority) {
  const bool bracketed = authority.starts_with('[');
  const std::size_t end = authority.find(bracketed ? ']' : ':');
  if (end == std::string::npos) return bracketed ? "" : lower_case(authority);
  const std::string port = authority.substr(bracketed ? end + 1 : end);
  if (!port.empty() && (port[0] != ':' || port.find_first_not_of("0123456789", 1) != std::string::npos))
    return "";
  return lower_case(bracketed ? authority.substr(1, end - 1) : authority.substr(0, end));
}

void Policy::check(const Request& request) const {
  const std::string authority = lower_case(request.header("host"));
  const std::string host = host_of(authority);
  const bool own_address = host == request.own_address || "::ffff:" + host == request.own_address;
  if (host.empty() ||
      !(own_address || is_loopback_name(host) || is_among(host, own_names) || is_among(host, other_names)))
    throw Refusal(403, "this server does not go by that name: if it should, start it with --web-name NAME");

  const std::string origin = lower_case(request.header("origin"));
  const std::string site = request.header("sec-fetch-site");
  const bool own_origin =
      origin.empty() || origin == "http://" + authority || origin == "https://" + authority;
  const bool own_site = site.empty() || site == "same-origin" || site == "none";
  if (!own_origin || (!own_site && !opens_the_page(request)))
    throw Refusal(403, "requests from other sites are refused");

  // Browsers too old to name the origin send these types to another site only if it agrees.
  const std::string type = lower_case(request.header("content-type"));
  if (request.method != "GET" && request.method != "HEAD" && !type.starts_with("application/json") &&
      !type.starts_with("application/octet-stream"))
    throw Refusal(415, "send Content-Type: application/json, or application/octet-stream for a file");
}

bool Policy::viewing_needs_login(const Request& request) const {
  const bool forwarded = request.headers.contains("forwarded") ||
                         request.headers.contains("x-forwarded-for") || request.headers.contains("x-real-ip");
  return !on_loopback || !other_names.empty() || forwarded;
}

}  // namespace oreflow::web
