#include "service/control_socket.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <pwd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <nlohmann/json.hpp>
#include <oreflow/errors.hpp>
#include <oreflow/secret.hpp>
#include <oreflow/waiting.hpp>

#include "service/desk.hpp"

namespace oreflow::core {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using For = ControlSocket::For;

constexpr int kPatienceS = 15;

const char* name_for(For whom) { return whom == For::people ? "control.sock" : "process.sock"; }

Descriptor new_socket() { return {socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"}; }

// `call` is bind or connect. An address holds 107 bytes, so it goes through the open folder, however deep
// that lies.
void at_address(decltype(&connect) call, const Descriptor& socket, const fs::path& folder, For whom) {
  const Descriptor opened(open(folder.c_str(), O_PATH | O_CLOEXEC), folder);
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format_to(address.sun_path, "/proc/self/fd/{}/{}", opened.get(), name_for(whom));
  if (call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    throw system_failure(folder / name_for(whom));
}

std::string user_at(const Channel& channel) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(channel.descriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
    throw system_failure("peer");
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> strings{};
  getpwuid_r(peer.uid, &entry, strings.data(), strings.size(), &found);
  return found != nullptr ? found->pw_name : fmt::format("user {}", peer.uid);
}

}  // namespace

ControlSocket::ControlSocket(fs::path folder, For whom, Answerer answerer)
    : folder_(std::move(folder)), whom_(whom), answerer_(std::move(answerer)), listener_(new_socket()) {
  const fs::path path = folder_ / name_for(whom);
  fs::remove(path);
  at_address(bind, listener_, folder_, whom);
  if (chmod(path.c_str(), whom == For::people ? 0660 : 0600) != 0 || listen(listener_.get(), SOMAXCONN) != 0)
    throw system_failure(path);
  acceptor_ = std::jthread([this] { accept_all(); });
}

ControlSocket::~ControlSocket() {
  unlink((folder_ / name_for(whom_)).c_str());
  shutdown(listener_.get(), SHUT_RDWR);
  acceptor_.join();
  for (Connection& connection : connections_) connection.channel.shut();
}

void ControlSocket::accept_all() {
  for (;;) {
    const int accepted = accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC);
    if (accepted < 0 && errno == EINVAL) return;  // it was shut down
    connections_.remove_if([](const Connection& connection) { return connection.over.load(); });
    if (accepted < 0) {
      pause_for(0.1, {});  // out of descriptors, most likely
      continue;
    }
    Descriptor socket(accepted, "accept");
    if (connections_.size() == kMaxConnections) continue;
    Connection& connection = connections_.emplace_back(std::move(socket));
    connection.thread = std::jthread([this, &connection] {
      try {
        serve(connection.channel);
      } catch (const std::exception&) {
        // The caller has gone, or speaks no JSON. Only it can mend that, and it sees the end.
      }
      connection.channel.shut();
      connection.over = true;
    });
  }
}

void ControlSocket::serve(Channel& channel) {
  while (std::optional<Json> request = channel.receive()) {
    Json reply;
    bool binary = false;
    try {
      if (!request->is_object() || !request->contains("ask"))
        throw std::runtime_error(R"(expected an object such as {"ask": "status"})");
      binary = request->value("binary", false);
      if (whom_ == For::people && request->at("ask") != "status") (*request)["who"] = user_at(channel);
      reply["answer"] = answerer_(*request);
    } catch (...) {
      reply = {{"error", without_passwords(current_error())}};
    }
    channel.send(reply, binary);
  }
}

Json ControlSocket::ask(const fs::path& folder, For whom, const Json& request) {
  Descriptor socket = new_socket();
  at_address(connect, socket, folder, whom);
  Channel channel(std::move(socket));
  // A status is asked of every line in turn, so one that is silent must not hold up the rest.
  channel.set_patience(whom == For::parent && request.at("ask") == "status" ? 2 : kPatienceS);
  Json sent = request;
  sent["binary"] = true;
  channel.send(sent);
  std::optional<Json> reply = channel.receive();
  if (!reply) throw std::runtime_error("the line ended before it answered");
  if (reply->contains("error")) throw std::runtime_error(reply->at("error").get<std::string>());
  return std::move(reply->at("answer"));
}

Json ask_line(const StateFolder& state, const std::string& line, const Json& request) {
  try {
    return ControlSocket::ask(state.line(line), For::people, request);
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::permission_denied) throw;
    throw std::runtime_error(fmt::format("no line named '{}' runs with the state folder {}{}", line,
                                         state.root().string(), suggestion(line, running_lines(state))));
  }
}

std::vector<std::string> running_lines(const StateFolder& state) {
  std::vector<std::string> names = state.line_names();
  std::erase_if(names, [&](const std::string& name) {
    try {
      at_address(connect, new_socket(), state.line(name), For::people);
      return false;
    } catch (const std::system_error& error) {
      return error.code() != std::errc::permission_denied;
    }
  });
  return names;
}

}  // namespace oreflow::core
