#include "broker.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <oreflow/descriptor.hpp>
#include <oreflow/secret.hpp>

#include "messages/login.hpp"

namespace oreflow::mqtt {
namespace {

void read_url(const Param<std::string>& url, Broker& broker) {
  broker.url = *url;
  broker.tls = url->starts_with("mqtts://");
  if (!broker.tls && !url->starts_with("mqtt://"))
    url.reject("write mqtts://HOST[:PORT], or mqtt://HOST[:PORT] without encryption");
  std::string_view host = std::string_view(*url).substr(url->find("//") + 2);
  if (host.ends_with('/')) host.remove_suffix(1);
  broker.port = broker.tls ? 8883 : 1883;
  if (const auto colon = host.rfind(':'); colon != std::string_view::npos && !host.ends_with(']')) {
    const auto result = std::from_chars(host.data() + colon + 1, host.data() + host.size(), broker.port);
    if (result.ec != std::errc() || result.ptr != host.data() + host.size() || broker.port < 1 ||
        broker.port > 65535)
      url.reject("the port must be a number from 1 to 65535");
    host = host.substr(0, colon);
  }
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  broker.host = bracketed ? host.substr(1, host.size() - 2) : host;
  if (broker.host.empty() || broker.host.find_first_of(bracketed ? "/?# []" : "/?# []:") != std::string::npos)
    url.reject("expected a host's name or address, and nothing after the port");
}

// The same after a restart, so that the broker ends the old connection, and sends its will, before the new
// one says that it is online. Every broker must accept 23 letters and digits.
std::string own_client_id(Host& host, const std::string& node_name) {
  std::array<char, 256> machine{};
  gethostname(machine.data(), machine.size() - 1);
  std::string place;
  try {
    place = host.state_folder();
  } catch (const std::exception&) {
    place = host.line_name() + "/" + node_name;  // a full disk must not stop the line
  }
  return fmt::format("oreflow{:016x}", std::hash<std::string>()(machine.data() + place));
}

}  // namespace

Broker BrokerParams::without_secrets() const {
  Broker broker{.check_host = *check_host_,
                .ca_file = *ca_file_,
                .certificate_file = *certificate_file_,
                .key_file = *key_file_,
                .user = *user_,
                .client_id = *client_id_,
                .timeout_s = *timeout_s_};
  messages::check_login(url_, user_, password_);
  read_url(url_, broker);
  for (const auto* file : {&ca_file_, &certificate_file_, &key_file_})
    if (!broker.tls && !(*file)->empty())
      file->reject("mqtt:// is not encrypted, and would not use it (write mqtts://)");
  if (certificate_file_->empty() != key_file_->empty())
    (key_file_->empty() ? certificate_file_ : key_file_).reject("give both certificate_file and key_file");
  return broker;
}

Broker BrokerParams::resolve(const std::string& node_name) const {
  Broker broker = without_secrets();
  broker.password = read_secret(*password_);
  for (const std::string& file : {broker.ca_file, broker.certificate_file, broker.key_file})
    if (!file.empty() && access(file.c_str(), R_OK) != 0) throw system_failure(file);
  if (broker.client_id.empty()) broker.client_id = own_client_id(node_->host(), node_name);
  const bool local = broker.host == "localhost" || broker.host == "::1" || broker.host.starts_with("127.");
  if (!broker.tls && !broker.password.empty() && !local)
    node_->host().log(LogLevel::warning, "the password crosses the network unencrypted (use mqtts://)");
  return broker;
}

}  // namespace oreflow::mqtt
