#pragma once

#include <map>
#include <mutex>

#include "modbuslink/server.hpp"
#include "plantsim/options.hpp"

namespace oreflow::plantsim {

// The plant's controller, as seen over Modbus. Thread-safe.
class Plc {
 public:
  Plc(Description plant, const Options& options);

  int port() const { return server_->port(); }
  std::string register_map() const;

  Inputs inputs() const;
  bool camera_is_frozen() const;
  // Shows the truth, and runs the watchdog.
  void scan(const std::vector<double>& truths);

 private:
  using Area = modbuslink::Area;
  using Words = modbuslink::Words;
  using Memory = std::map<std::pair<Area, int>, std::uint16_t>;

  bool read(Area area, int address, Words& words) const;
  bool write(Area area, int address, const Words& words);

  const Description plant_;
  const double watchdog_s_;
  mutable std::mutex mutex_;
  Memory memory_;
  double beat_s_ = -HUGE_VAL;
  std::optional<modbuslink::Server> server_;
};

}  // namespace oreflow::plantsim
