// Which requests are heard at all, and which need a login even to look.
#pragma once

#include "web/message.hpp"

namespace oreflow::web {

struct Policy {
  bool on_loopback = true;
  std::vector<std::string> own_names;    // the name listened on and, off loopback, the machine's
  std::vector<std::string> other_names;  // given with --web-name

  // Throws Refusal for a foreign Host header, and for a request that another site caused.
  void check(const Request& request) const;
  // Off loopback, and wherever a proxy may bring others in.
  bool viewing_needs_login(const Request& request) const;
};

// "a.example" of "A.example:8080", and "::1" of "[::1]:8080". Empty for what is no host and port.
std::string host_of(const std::string& authority);

}  // namespace oreflow::web
