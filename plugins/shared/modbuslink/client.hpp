#pragma once

#include <memory>
#include <span>

#include "modbuslink/look_up.hpp"
#include "modbuslink/tag.hpp"

namespace oreflow::modbuslink {

// The device answered with a Modbus exception.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A Modbus TCP master for one thread. Calls throw; after any failure but a Refusal it is disconnected, and
// what it has not sent yet is never sent.
class Client {
 public:
  Client(std::string host, int port, int unit, double timeout_s);
  ~Client();

  // Connects if need be. Tags that adjoin are read in one request.
  std::vector<std::optional<double>> read(std::span<const Tag> tags);
  // Never connects.
  void write(const Tag& tag, double value);
  void disconnect();
  // Many PLCs close a connection that has been idle. After this, the next read does not fail for that.
  void notice_hang_up();

 private:
  struct Connection;

  void connect();
  Words read_block(Area area, int address, int count);
  void check(int result, Area area, int address);

  std::string host_;
  LookUp look_up_{host_};
  int port_;
  int unit_;
  double timeout_s_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace oreflow::modbuslink
