#include "access.hpp"

#include <fmt/core.h>

#include <charconv>
#include <sstream>

#include "messages/login.hpp"

namespace oreflow::nats {
namespace {

constexpr std::size_t kMaxNameBytes = 200;

void check_server(std::string_view url, bool tls) {
  const std::string_view scheme = tls ? "tls://" : "nats://";
  if (!url.starts_with(scheme))
    throw std::invalid_argument(
        "write tls://HOST[:PORT], or nats://HOST[:PORT] without encryption, and all servers alike");
  std::string_view host = url.substr(scheme.size());
  if (const auto colon = host.rfind(':'); colon != std::string_view::npos && !host.ends_with(']')) {
    std::uint16_t port = 0;
    const auto result = std::from_chars(host.data() + colon + 1, host.data() + host.size(), port);
    if (result.ptr != host.data() + host.size() || port == 0)
      throw std::invalid_argument("the port must be a number from 1 to 65535");
    host = host.substr(0, colon);
  }
  if (host.empty() || host.find_first_of("/?# ") != std::string_view::npos)
    throw std::invalid_argument("expected a host's name or address, and nothing after the port");
}

}  // namespace

std::vector<std::string> servers_of(const QueueAccess& access) {
  std::vector<std::string> servers;
  std::istringstream list(access.url);
  for (std::string server; std::getline(list >> std::ws, server, ',');) servers.push_back(server);
  return servers;
}

void check(const QueueAccess& access) {
  const auto require = [](bool holds, const char* otherwise) {
    if (!holds) throw std::invalid_argument(otherwise);
  };
  require(access.url.find('@') == std::string::npos, "give the user and password apart from the address");
  const bool tls = access.url.starts_with("tls://");
  require(!servers_of(access).empty(), "name a server, such as nats://127.0.0.1:4222");
  for (const std::string& server : servers_of(access)) check_server(server, tls);
  for (const std::string& secret : {access.password, access.token})
    require(secret.empty() || secret.starts_with("env:") || secret.starts_with("file:"),
            "write a password or token as env:NAME or file:PATH");
  require(access.password.empty() || !access.user.empty(), "a password needs a user");
  require(tls || (access.ca_file + access.certificate_file).empty(),
          "nats:// is not encrypted, and would not use the certificates (write tls://)");
  require(access.certificate_file.empty() == access.key_file.empty(),
          "give both the certificate and its key");
}

QueueAccess AccessParams::read() const {
  messages::check_login(url_, user_, password_);
  QueueAccess access{
      *url_, *user_, *password_, *token_, *credentials_file_, *ca_file_, *certificate_file_, *key_file_};
  try {
    check(access);
  } catch (const std::invalid_argument& error) {
    url_.reject(error.what());
  }
  return access;
}

std::string AccessParams::subject_level() const {
  const std::string name = line_->empty() ? node_->host().line_name() : *line_;
  if (name.size() > kMaxNameBytes) line_.reject("the name is longer than 200 bytes");
  std::string level;
  for (const char letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool plain =
        byte > ' ' && byte < 0x7F && std::string_view(".*>%/\\").find(letter) == std::string::npos;
    level += plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return level;
}

}  // namespace oreflow::nats
