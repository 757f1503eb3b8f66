#include "service/channel.hpp"

#include <sys/socket.h>

#include <array>
#include <nlohmann/json.hpp>

namespace oreflow::core {
namespace {

using Json = nlohmann::json;
constexpr int kMaxDepth = 128;

}  // namespace

void Channel::set_patience(int seconds) {
  const timeval patience{seconds, 0};
  for (const int direction : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(socket_.get(), SOL_SOCKET, direction, &patience, sizeof patience);
}

void Channel::send(const Json& message, bool binary) {
  std::string bytes;
  if (binary) {
    Json::to_cbor(message, bytes);
    bytes.insert(0, std::to_string(bytes.size()) + "\n");
  } else {
    bytes = message.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
  }
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t sent = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) throw system_failure("cannot send");
    rest.remove_prefix(std::max<ssize_t>(sent, 0));
  }
}

bool Channel::read_more() {
  if (unread_.size() > kMaxMessageBytes) throw std::runtime_error("a message is past the limit of 64 MiB");
  std::array<char, 65536> piece;
  const ssize_t count = recv(socket_.get(), piece.data(), piece.size(), 0);
  if (count < 0 && errno == EAGAIN) throw std::runtime_error("no answer in time");
  if (count < 0) return errno == EINTR;
  unread_.append(piece.data(), count);
  return count > 0;
}

std::optional<Json> Channel::receive() {
  std::size_t end = unread_.find('\n');
  while (end == std::string::npos) {
    const std::size_t searched = unread_.size();
    if (!read_more()) return std::nullopt;
    end = unread_.find('\n', searched);
  }
  const std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  Json message = Json::parse(line, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > kMaxDepth) throw std::runtime_error("a message is nested too deeply");
    return true;
  });
  if (!message.is_number_unsigned()) return message;
  const std::size_t size = message;
  while (unread_.size() < size)
    if (!read_more()) return std::nullopt;
  message = Json::from_cbor(unread_.begin(), unread_.begin() + static_cast<std::ptrdiff_t>(size));
  unread_.erase(0, size);
  return message;
}

void Channel::shut() { shutdown(socket_.get(), SHUT_RDWR); }

}  // namespace oreflow::core
