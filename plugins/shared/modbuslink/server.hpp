#pragma once

#include <functional>
#include <list>
#include <oreflow/descriptor.hpp>
#include <thread>

#include "modbuslink/tag.hpp"

namespace oreflow::modbuslink {

// A Modbus TCP slave that answers for any unit, from its construction on.
class Server {
 public:
  // One more takes the place of the one that has been silent longest.
  static constexpr std::size_t kMaxClients = 16;

  // Called on the clients' threads.
  struct Device {
    // Fills in the words from that address on. False where there is no such address.
    std::function<bool(Area, int address, Words&)> read;
    // False refuses the values. Without it, the device is read-only.
    std::function<bool(Area, int address, const Words&)> write;
  };

  // Port 0 takes a free one. Throws where it cannot listen.
  Server(const std::string& host, int port, Device device);
  ~Server();

  int port() const;

 private:
  struct Peer;

  void accept_peers(const std::stop_token& stop);
  void serve(Peer& peer) const;

  Device device_;
  Descriptor listener_;
  std::list<Peer> peers_;
  std::jthread acceptor_;
};

}  // namespace oreflow::modbuslink
