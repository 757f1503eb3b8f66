#pragma once

#include <oreflow/node.hpp>

#include "modbuslink/client.hpp"

namespace oreflow::modbus {

struct WordOrder : Choice {
  explicit WordOrder(Node* node)
      : Choice(node, "word_order", {"high_first", "low_first"}, "of the two registers of a 32-bit number",
               Scope::site) {}

  modbuslink::Tag tag(const Setting& address) const {
    return modbuslink::read_tag(address, **this == "low_first");
  }
};

// How a node reaches a PLC.
struct DeviceParams {
  Node* node;
  Param<std::string> host{node, "host", kRequired, "the PLC's address or name", Scope::site};
  Param<int> port{node, "port", 502, {1, 65535}, "its Modbus TCP port", Scope::site};
  Param<int> unit{node, "unit", 1, {0, 255}, "its unit identifier", Scope::site};
  Param<double> timeout_s{node,       "timeout_s", 1, {0.01, 30}, "for connecting, and for each answer",
                          Scope::site};
  WordOrder word_order{node};

  // While the graph is checked: it does not connect yet.
  std::unique_ptr<modbuslink::Client> client() const {
    if (host->empty() || host->size() > 253) host.reject("expected an address or a name");
    if (*unit > 247 && *unit != 255) unit.reject("use 0 to 247, or 255");
    return std::make_unique<modbuslink::Client>(*host, *port, *unit, *timeout_s);
  }
};

}  // namespace oreflow::modbus
