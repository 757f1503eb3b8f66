#pragma once

#include <modbus.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace oreflow::modbuslink {

// libmodbus waits with select(), which a higher file number would overrun.
inline constexpr int kFileNumberLimit = FD_SETSIZE;

using Context = std::unique_ptr<modbus_t, void (*)(modbus_t*)>;

// Freeing it closes no socket.
inline Context make_context(const std::string& host, int port, double timeout_s) {
  Context context(modbus_new_tcp_pi(host.c_str(), std::to_string(port).c_str()), modbus_free);
  if (!context) throw std::runtime_error("'" + host + "' is no host name");
  const auto whole_s = static_cast<std::uint32_t>(timeout_s);
  modbus_set_response_timeout(context.get(), whole_s,
                              static_cast<std::uint32_t>((timeout_s - whole_s) * 1e6));
  // The time-out is then for a whole message, however slowly it drips.
  modbus_set_byte_timeout(context.get(), 0, 0);
  return context;
}

}  // namespace oreflow::modbuslink
