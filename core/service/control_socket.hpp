#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <list>
#include <thread>

#include "service/channel.hpp"

namespace oreflow::core {

// Answers requests on a Unix socket, each with {"answer": ...} or {"error": "..."}.
class ControlSocket {
 public:
  static constexpr std::size_t kMaxConnections = 64;
  using Answerer = std::function<nlohmann::json(const nlohmann::json&)>;

  enum class For : std::uint8_t {
    people,  // control.sock, open to the user and the group; "who" is the caller's user name
    parent   // process.sock, open to the user alone; "who" is as it was sent
  };

  // The caller holds the folder's lock, so a socket that lies there is a dead process's.
  ControlSocket(std::filesystem::path folder, For whom, Answerer answerer);
  ~ControlSocket();

  static nlohmann::json ask(const std::filesystem::path& folder, For whom, const nlohmann::json& request);

 private:
  struct Connection {
    Channel channel;
    std::atomic<bool> over{false};
    std::jthread thread;

    explicit Connection(Descriptor socket) : channel(std::move(socket)) {}
  };

  void accept_all();
  void serve(Channel& channel);

  std::filesystem::path folder_;
  For whom_;
  Answerer answerer_;
  Descriptor listener_;
  std::list<Connection> connections_;
  std::jthread acceptor_;
};

}  // namespace oreflow::core
