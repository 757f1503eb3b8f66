#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <oreflow/descriptor.hpp>

namespace oreflow::core {

// JSON over a local stream socket, a line for each message. One with binary values travels as a line with the
// size of its CBOR form, and then that.
class Channel {
 public:
  static constexpr std::size_t kMaxMessageBytes = 64U << 20U;

  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  // Sending and receiving throw from then on, where the other side keeps them waiting for longer.
  void set_patience(int seconds);
  void send(const nlohmann::json& message, bool binary = false);
  // Empty once the other side has closed.
  std::optional<nlohmann::json> receive();
  // From any thread: both sides see the end.
  void shut();
  int descriptor() const { return socket_.get(); }

 private:
  bool read_more();

  Descriptor socket_;
  std::string unread_;
};

}  // namespace oreflow::core
