// The line's end of the OPC UA client. The bridge in tools/opcua finds its socket, and they exchange lines
// of JSON:
//   node, once   {"format":1, "server", "security", "user", "password", "period_s", "tags":[node ids]}
//   bridge       {"format":1, "read_s", "readings":[{"value", "quality", "reason", "time_s"}]}
//                {"format":1, "problem"}, or just {"format":1} while it connects
#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <array>
#include <nlohmann/json.hpp>
#include <oreflow/descriptor.hpp>
#include <oreflow/secret.hpp>
#include <oreflow/waiting.hpp>

#include "messages/login.hpp"
#include "messages/tag_input.hpp"

namespace oreflow::opcua {
namespace {

using nlohmann::json;

constexpr int kFormat = 1;
constexpr const char* kSocketName = "opcua.sock";
constexpr std::size_t kMaxLineBytes = 1 << 20;
constexpr double kBridgePatienceS = 15;

// Through the folder's descriptor, since a socket's address holds only 108 bytes.
Descriptor listen_in(const std::string& folder) {
  const std::string name = folder + "/" + kSocketName;
  const Descriptor held(open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC), folder);
  Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), name);
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format_to(address.sun_path, "/proc/self/fd/{}/{}", held.get(), kSocketName);
  unlink(address.sun_path);
  // Whoever connects is told the password, so it is the owner's alone.
  if (bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      chmod(address.sun_path, 0600) != 0 || ::listen(listener.get(), 1) != 0)
    throw system_failure(name);
  return listener;
}

bool is_readable(const Descriptor& socket) {
  pollfd watched{socket.get(), POLLIN, 0};
  return poll(&watched, 1, 250) > 0;
}

bool is_node_id(std::string_view text) {
  if (text.starts_with("ns=") || text.starts_with("nsu=")) text.remove_prefix(text.find(';') + 1);
  return text.size() > 2 && text[1] == '=' &&
         std::string_view("isgb").find(text[0]) != std::string_view::npos;
}

struct Side : messages::TagInput {
  Param<std::string> server{this, "server", kRequired, "opc.tcp://HOST:PORT", Scope::site};
  Param<Setting> tags{this, "tags", kRequired,
                      "COLUMN: NODE ID, such as \"ns=2;s=Cell7.Air\" or \"nsu=URI;i=1001\"", Scope::site};
  Choice security{this,
                  "security",
                  {"encrypt", "sign", "none"},
                  "encrypt also signs; none checks no certificate",
                  Scope::site};
  Param<std::string> user{this, "user", "", "user name; by default anonymous", Scope::site};
  Param<std::string> password{this, "password", "", "env:NAME or file:PATH", Scope::site};
  Param<double> period_s{this, "period_s", 1, {0.05, 3600}, "seconds between reads", Scope::site};
  Choice age_from{this,
                  "age_from",
                  {"read", "source"},
                  "a value's age counts from the read that confirmed it, or from its source time",
                  Scope::site};

  ~Side() override { disconnect(); }

  void declare(Setup& setup) override {
    messages::check_login(server, user, password);
    if (!server->starts_with("opc.tcp://")) server.reject("write opc.tcp://HOST:PORT");
    if (!password->empty() && *security == "none")
      password.reject("with security: none it could go to anyone who answers at that address");
    if (*max_age_s <= *period_s)
      max_age_s.reject("it must be longer than period_s, or values lapse between reads");
    declare_tags(setup, tags);
    node_ids_.clear();
    for (const Setting& tag : tags->items) {
      read(tag, node_ids_.emplace_back());
      if (!is_node_id(node_ids_.back()))
        throw SettingError(tag.where, "expected a node id, such as \"ns=2;s=Cell7.Air\"");
    }
  }

  void before_listening() override {
    const json order{{"format", kFormat},    {"server", *server}, {"security", *security},
                     {"user", *user},        {"tags", node_ids_}, {"password", read_secret(*password)},
                     {"period_s", *period_s}};
    order_ = order.dump() + "\n";
    listener_ = listen_in(host().state_folder());
  }

  void listen(const std::stop_token& stop) override {
    heard_s_ = steady_time_s();
    while (!stop.stop_requested()) {
      try {
        if (is_readable(listener_))
          serve(Descriptor(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC), kSocketName), stop);
        else if (is_silent())
          host().raise_alarm("bridge",
                             "no word from oreflow-opcua: run it as this user, with this state folder");
      } catch (...) {
        host().raise_alarm("bridge", current_error());
        pause_for(1, stop);
      }
    }
    listener_ = {};
  }

 private:
  bool is_silent() const { return steady_time_s() - heard_s_ > kBridgePatienceS + *period_s; }

  void serve(const Descriptor& bridge, const std::stop_token& stop) {
    const timeval patience{.tv_sec = 1};
    setsockopt(bridge.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if (send(bridge.get(), order_.data(), order_.size(), MSG_NOSIGNAL) != static_cast<ssize_t>(order_.size()))
      return;
    heard_s_ = steady_time_s();
    std::string pending;
    std::array<char, 16384> chunk{};
    while (!stop.stop_requested()) {
      if (is_silent()) throw std::runtime_error("oreflow-opcua has fallen silent");
      if (!is_readable(bridge)) continue;
      const ssize_t size = recv(bridge.get(), chunk.data(), chunk.size(), 0);
      if (size <= 0) throw std::runtime_error("oreflow-opcua has stopped");
      pending.append(chunk.data(), size);
      for (auto end = pending.find('\n'); end != std::string::npos; end = pending.find('\n')) {
        take(json::parse(pending.substr(0, end)));
        pending.erase(0, end + 1);
      }
      if (pending.size() > kMaxLineBytes) throw std::runtime_error("oreflow-opcua sent a line of over 1 MiB");
    }
  }

  void take(const json& message) {
    if (message.at("format") != kFormat) throw std::runtime_error("oreflow-opcua is of another version");
    heard_s_ = steady_time_s();
    host().clear_alarm("bridge");
    if (message.contains("problem"))
      return host().raise_alarm("server", *server + ": " + message["problem"].get<std::string>());
    if (!message.contains("readings")) return;
    host().clear_alarm("server");
    for (std::size_t i = 0; i < node_ids_.size(); ++i) {
      try {
        const messages::Reading reading = messages::read_reading(message["readings"].at(i).dump());
        const bool by_source = *age_from == "source" && reading.verdict.quality != Quality::bad;
        if (by_source && !reading.time_s) throw std::runtime_error("it has no source time");
        update(i, reading, by_source ? *reading.time_s : message.at("read_s").get<double>(), /*polled=*/true);
      } catch (...) {
        skip(node_ids_[i] + ": " + current_error());
      }
    }
  }

  std::vector<std::string> node_ids_;
  std::string order_;
  Descriptor listener_;
  double heard_s_ = 0;
};

OREFLOW_NODE(Side, "side.opcua", "Plant tags from an OPC UA server, through oreflow-opcua, joined by time");

}  // namespace
}  // namespace oreflow::opcua
