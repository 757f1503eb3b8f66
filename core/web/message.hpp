// HTTP as the rest of the control room sees it.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace oreflow::web {

// Becomes a response with that status and {"error": text}.
struct Refusal : std::runtime_error {
  Refusal(int status, const std::string& text) : std::runtime_error(text), status(status) {}
  int status;
};

struct Request {
  std::string method;
  std::vector<std::string> path;  // its segments, decoded
  std::map<std::string, std::string> query;
  std::map<std::string, std::string> headers;  // by their names in lower case
  std::string body;
  std::string peer_address;
  std::string own_address;

  // Fills in `path` and `query`. Throws Refusal.
  void read_target(std::string_view target);
  // Both are empty for what is absent.
  std::string header(const std::string& name) const;
  std::string text(const std::string& name) const;
  // Of the query. Throws Refusal for what is not a finite number.
  std::optional<double> number(const std::string& name) const;
  // Of the query, where it is given between commas.
  std::vector<std::string> list(const std::string& name) const;
};

struct Response {
  int status = 200;
  std::string content_type;
  std::string body;
  std::map<std::string, std::string> headers;
};

// What to do with a request whose head has been accepted, once its body is there.
struct Admission {
  std::size_t max_body_bytes = 0;
  bool slow = false;  // it waits its turn with other slow ones, apart from those that keep pages live
  std::function<Response(const Request&)> respond;
};

std::string lower_case(std::string text);
// Without empty parts.
std::vector<std::string> split(std::string_view text, char separator);

}  // namespace oreflow::web
