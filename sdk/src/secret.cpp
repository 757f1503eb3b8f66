#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <oreflow/secret.hpp>
#include <stdexcept>

namespace oreflow {
namespace {

bool names_a_secret(const std::string& key) {
  return std::ranges::any_of(std::array{"pas", "pw", "token", "auth", "key", "secret"},
                             [&](const char* word) { return strcasestr(key.c_str(), word) != nullptr; });
}

}  // namespace

std::string read_secret(const std::string& reference) {
  if (reference.empty()) return "";
  const std::string name = reference.substr(reference.find(':') + 1);
  if (reference.starts_with("env:")) {
    const char* value = std::getenv(name.c_str());
    if (value == nullptr) throw std::runtime_error("the environment variable " + name + " is not set");
    return value;
  }
  if (!reference.starts_with("file:"))
    throw std::runtime_error("a password does not belong in a graph: write env:NAME or file:PATH");
  std::ifstream file(name);
  if (!file) throw std::runtime_error(name + ": " + std::strerror(errno));
  std::string line;
  std::getline(file, line);
  if (line.ends_with('\r')) line.pop_back();
  return line;
}

std::string without_secret_values(std::string_view address) {
  std::string clean(address);
  for (auto equals = clean.find('=', 1); equals != std::string::npos; equals = clean.find('=', equals + 1)) {
    const auto key = clean.find_last_of("=/?&", equals - 1) + 1;
    if (names_a_secret(clean.substr(key, equals - key)))
      clean.replace(equals + 1, clean.find('&', equals) - equals - 1, "***");
  }
  return clean;
}

std::string without_passwords(std::string_view text) {
  std::string clean(text);
  for (auto scheme = clean.find("://"); scheme != std::string::npos; scheme = clean.find("://", scheme + 3)) {
    // Passwords are often typed with a bare '@' or '/', so the last '@' of the word counts.
    const auto at = clean.rfind('@', clean.find_first_of(" \n", scheme));
    const auto colon = clean.find(':', scheme + 3);
    if (at != std::string::npos && colon < at) clean.replace(colon + 1, at - colon - 1, "***");
    const std::size_t length = clean.find_first_of(" \n", scheme) - scheme;
    clean.replace(scheme, length, without_secret_values(clean.substr(scheme, length)));
  }
  return clean;
}

}  // namespace oreflow
