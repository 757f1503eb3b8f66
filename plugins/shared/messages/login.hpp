#pragma once

#include <oreflow/param.hpp>

namespace oreflow::messages {

// From `prepare`: keeps passwords out of the graph, without repeating one. `start` reads the secret.
inline void check_login(const Param<std::string>& url, const Param<std::string>& user,
                        const Param<std::string>& password) {
  if (url->find('@') != std::string::npos)
    url.reject("give the user and password as parameters of their own");
  if (password->empty()) return;
  if (!password->starts_with("env:") && !password->starts_with("file:"))
    password.reject("a password does not belong in a graph: write env:NAME or file:PATH");
  if (user->empty()) password.reject("a password needs a user");
}

}  // namespace oreflow::messages
