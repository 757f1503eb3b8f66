#include "modbuslink/client.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <numeric>
#include <oreflow/descriptor.hpp>

#include "modbuslink/context.hpp"

namespace oreflow::modbuslink {

struct Client::Connection {
  Context context;
  Descriptor socket;
};

Client::Client(std::string host, int port, int unit, double timeout_s)
    : host_(std::move(host)), port_(port), unit_(unit), timeout_s_(timeout_s) {}

Client::~Client() = default;

void Client::disconnect() { connection_.reset(); }

void Client::notice_hang_up() {
  pollfd unasked{connection_ ? connection_->socket.get() : -1, POLLIN, 0};
  if (poll(&unasked, 1, 0) > 0) disconnect();
}

void Client::connect() {
  const std::string name = host_ + ":" + std::to_string(port_);
  constexpr int kSpare = 16;  // for files that other threads open meanwhile
  if (Descriptor(open("/", O_PATH | O_CLOEXEC), name).get() >= kFileNumberLimit - kSpare)
    throw std::runtime_error(name + ": this process has too many open files for libmodbus");
  int error = 0;
  for (const std::string& address : look_up_.addresses(timeout_s_)) {
    Context context = make_context(address, port_, timeout_s_);
    modbus_set_slave(context.get(), unit_);
    if (modbus_connect(context.get()) != 0) {
      error = errno == EINPROGRESS ? ETIMEDOUT : errno;
      continue;
    }
    Descriptor socket(modbus_get_socket(context.get()), name);
    // Or else the kernel would go on trying to deliver a write that has timed out, even after a crash.
    const linger discard{.l_onoff = 1, .l_linger = 0};
    if (setsockopt(socket.get(), SOL_SOCKET, SO_LINGER, &discard, sizeof discard) != 0)
      throw system_failure(name);
    connection_ = std::make_unique<Connection>(Connection{std::move(context), std::move(socket)});
    return;
  }
  // libmodbus has the one code for whatever the network answers.
  throw std::runtime_error(
      name + ": " + (error == ECONNREFUSED ? "Connection refused or no route" : modbus_strerror(error)));
}

void Client::check(int result, Area area, int address) {
  if (result >= 0) return;
  const int error = errno;
  const std::string text = host_ + ":" + std::to_string(port_) + " " + std::string(name_of(area)) + " " +
                           std::to_string(address) + ": " + modbus_strerror(error);
  // A gateway's two exceptions say nothing of what the device behind it did.
  if (error >= EMBXILFUN && error < EMBXGPATH) throw Refusal(text);
  disconnect();
  throw std::runtime_error(text);
}

Words Client::read_block(Area area, int address, int count) {
  modbus_t* context = connection_->context.get();
  if (area >= Area::holding) {
    Words words(count);
    check((area == Area::holding ? modbus_read_registers : modbus_read_input_registers)(context, address,
                                                                                        count, words.data()),
          area, address);
    return words;
  }
  std::vector<std::uint8_t> bits(count);
  check(
      (area == Area::coil ? modbus_read_bits : modbus_read_input_bits)(context, address, count, bits.data()),
      area, address);
  return {bits.begin(), bits.end()};
}

std::vector<std::optional<double>> Client::read(std::span<const Tag> tags) {
  if (!connection_) connect();
  std::vector<std::size_t> order(tags.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(tags[i].area, tags[i].address); });

  std::vector<std::optional<double>> values(tags.size());
  for (std::size_t first = 0; first < order.size();) {
    const Tag& start = tags[order[first]];
    int end = start.address;
    std::size_t last = first;
    for (; last < order.size(); ++last) {
      const Tag& tag = tags[order[last]];
      if (tag.area != start.area || tag.address > end ||
          tag.address + tag.width() - start.address > MODBUS_MAX_READ_REGISTERS)
        break;
      end = std::max(end, tag.address + tag.width());
    }
    const Words words = read_block(start.area, start.address, end - start.address);
    for (; first < last; ++first) {
      const Tag& tag = tags[order[first]];
      values[order[first]] = tag.decode(&words[tag.address - start.address]);
    }
  }
  return values;
}

void Client::write(const Tag& tag, double value) {
  const std::optional<Words> words = tag.encode(value);
  if (!words) throw Refusal("the value does not fit its register");
  if (!connection_) throw std::runtime_error("not connected");
  modbus_t* context = connection_->context.get();
  int result = 0;
  if (tag.area == Area::coil)
    result = modbus_write_bit(context, tag.address, words->front());
  else if (tag.width() == 1)
    result = modbus_write_register(context, tag.address, words->front());
  else
    result = modbus_write_registers(context, tag.address, tag.width(), words->data());
  check(result, tag.area, tag.address);
}

}  // namespace oreflow::modbuslink
