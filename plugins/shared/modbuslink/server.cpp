#include "modbuslink/server.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <oreflow/waiting.hpp>
#include <span>

#include "modbuslink/context.hpp"

namespace oreflow::modbuslink {
namespace {

constexpr int kHeaderBytes = 7;
constexpr double kMessageTimeoutS = 5;

using Message = std::array<std::uint8_t, MODBUS_TCP_MAX_ADU_LENGTH>;

bool receive(int socket, std::span<std::uint8_t> bytes, double deadline_s) {
  while (!bytes.empty()) {
    pollfd readable{socket, POLLIN, 0};
    const double left_s = deadline_s - steady_time_s();
    if (left_s <= 0 || poll(&readable, 1, std::isinf(left_s) ? -1 : static_cast<int>(left_s * 1e3)) == 0)
      return false;
    const ssize_t count = recv(socket, bytes.data(), bytes.size(), 0);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) return false;
    bytes = bytes.subspan(std::max<ssize_t>(count, 0));
  }
  return true;
}

// Its length, or 0 where the connection is of no more use. modbus_receive guesses the length from the
// function, and so takes the rest of one that it does not know for the next request.
int receive(int socket, Message& message) {
  constexpr int kBeforeUnit = kHeaderBytes - 1;
  const std::span<std::uint8_t> bytes(message);
  if (!receive(socket, bytes.first(1), HUGE_VAL)) return 0;
  const double deadline_s = steady_time_s() + kMessageTimeoutS;
  if (!receive(socket, bytes.subspan(1, kBeforeUnit - 1), deadline_s)) return 0;
  const bool is_modbus = message[2] == 0 && message[3] == 0;
  const int length = kBeforeUnit + (message[4] << 8U | message[5]);
  if (!is_modbus || length <= kHeaderBytes || length > MODBUS_TCP_MAX_ADU_LENGTH) return 0;
  return receive(socket, bytes.first(length).subspan(kBeforeUnit), deadline_s) ? length : 0;
}

struct Request {
  Area area;
  int address;
  Words words;
  bool writes = false;
};

// The Modbus exception, or 0. Application Protocol 1.1b3, section 6.
int parse(const std::uint8_t* pdu, int length, Request& request) {
  constexpr int kPlainBytes = 5;  // a function, an address, and a count or value
  const auto word_at = [&](int at) { return static_cast<std::uint16_t>(pdu[at] << 8U | pdu[at + 1]); };
  const int function = pdu[0];
  const int count = word_at(3);
  request.address = word_at(1);
  if (function >= MODBUS_FC_READ_COILS && function <= MODBUS_FC_READ_INPUT_REGISTERS) {
    request.area = static_cast<Area>(function - MODBUS_FC_READ_COILS);
    const int most = request.area >= Area::holding ? MODBUS_MAX_READ_REGISTERS : MODBUS_MAX_READ_BITS;
    if (length != kPlainBytes || count < 1 || count > most) return MODBUS_EXCEPTION_ILLEGAL_DATA_VALUE;
    request.words.resize(count);
    return 0;
  }
  request.writes = true;
  const bool bits = function == MODBUS_FC_WRITE_SINGLE_COIL || function == MODBUS_FC_WRITE_MULTIPLE_COILS;
  request.area = bits ? Area::coil : Area::holding;
  if (function == MODBUS_FC_WRITE_SINGLE_COIL || function == MODBUS_FC_WRITE_SINGLE_REGISTER) {
    if (length != kPlainBytes || (bits && count != 0 && count != 0xFF00))
      return MODBUS_EXCEPTION_ILLEGAL_DATA_VALUE;
    request.words = {static_cast<std::uint16_t>(bits ? count / 0xFF00 : count)};
    return 0;
  }
  if (!bits && function != MODBUS_FC_WRITE_MULTIPLE_REGISTERS) return MODBUS_EXCEPTION_ILLEGAL_FUNCTION;
  if (count < 1 || count > (bits ? MODBUS_MAX_WRITE_BITS : MODBUS_MAX_WRITE_REGISTERS) ||
      pdu[5] != (bits ? (count + 7) / 8 : 2 * count) || length != kPlainBytes + 1 + pdu[5])
    return MODBUS_EXCEPTION_ILLEGAL_DATA_VALUE;
  request.words.resize(count);
  for (int i = 0; i < count; ++i)
    request.words[i] = bits ? (pdu[6 + i / 8] >> (i % 8)) & 1 : word_at(6 + 2 * i);
  return 0;
}

int carry_out(const Server::Device& device, Request& request) {
  if (!request.writes)
    return device.read(request.area, request.address, request.words) ? 0
                                                                     : MODBUS_EXCEPTION_ILLEGAL_DATA_ADDRESS;
  if (!device.write) return MODBUS_EXCEPTION_ILLEGAL_FUNCTION;
  return device.write(request.area, request.address, request.words) ? 0 : MODBUS_EXCEPTION_ILLEGAL_DATA_VALUE;
}

// libmodbus answers from a map of the device: here, of just what was asked for.
int reply(modbus_t* context, const std::uint8_t* message, int length, Request& request) {
  std::vector<std::uint8_t> bits(request.words.begin(), request.words.end());
  modbus_mapping_t map{};
  map.nb_bits = map.nb_input_bits = map.nb_registers = map.nb_input_registers = static_cast<int>(bits.size());
  map.start_bits = map.start_input_bits = map.start_registers = map.start_input_registers = request.address;
  map.tab_bits = map.tab_input_bits = bits.data();
  map.tab_registers = map.tab_input_registers = request.words.data();
  return modbus_reply(context, message, length, &map);
}

}  // namespace

struct Server::Peer {
  Descriptor socket;
  std::atomic<double> heard_s{steady_time_s()};
  std::atomic<bool> gone{false};
  std::jthread thread;

  ~Peer() { shutdown(socket.get(), SHUT_RDWR); }
};

Server::Server(const std::string& host, int port, Device device) : device_(std::move(device)) {
  const Context context = make_context(host, port, kMessageTimeoutS);
  const std::string failure = "cannot listen on " + host + ":" + std::to_string(port);
  listener_ = Descriptor(modbus_tcp_pi_listen(context.get(), kMaxClients), failure);
  fcntl(listener_.get(), F_SETFD, FD_CLOEXEC);
  acceptor_ = std::jthread([this](const std::stop_token& stop) { accept_peers(stop); });
}

Server::~Server() {
  acceptor_.request_stop();
  shutdown(listener_.get(), SHUT_RDWR);
}

int Server::port() const {
  sockaddr_in6 address{};  // the port lies at the same place in an IPv4 address
  socklen_t size = sizeof address;
  getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin6_port);
}

void Server::accept_peers(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    // Not blocking, so that a client that never reads is dropped.
    const int number = accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (number < 0) {
      pause_for(0.1, stop);
      continue;
    }
    Descriptor socket(number, "accept");
    const int on = 1;
    setsockopt(number, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    peers_.remove_if([](const Peer& peer) { return peer.gone.load(); });
    if (peers_.size() == kMaxClients)
      peers_.erase(
          std::ranges::min_element(peers_, {}, [](const Peer& peer) { return peer.heard_s.load(); }));
    Peer& peer = peers_.emplace_back();
    peer.socket = std::move(socket);
    peer.thread = std::jthread([this, &peer] { serve(peer); });
  }
}

void Server::serve(Peer& peer) const {
  const Context context = make_context("localhost", 0, kMessageTimeoutS);
  modbus_set_socket(context.get(), peer.socket.get());
  for (int sent = 0; sent >= 0;) {
    Message message{};
    const int length = receive(peer.socket.get(), message);
    if (length == 0) break;
    peer.heard_s = steady_time_s();
    Request request{};
    int exception = parse(&message[kHeaderBytes], length - kHeaderBytes, request);
    if (exception == 0) exception = carry_out(device_, request);
    sent = exception != 0 ? modbus_reply_exception(context.get(), message.data(), exception)
                          : reply(context.get(), message.data(), length, request);
  }
  shutdown(peer.socket.get(), SHUT_RDWR);
  peer.gone = true;
}

}  // namespace oreflow::modbuslink
