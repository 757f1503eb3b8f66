// A simulated plant as a controller meets it: a PLC on Modbus TCP and a camera on HTTP, both on loopback.
// docs/control.md has the options and the register map.
#pragma once

#include <cstdint>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <oreflow/simulator.hpp>

namespace oreflow::plantsim {

// A number that `--NAME VALUE` sets at the start, and a register changes later.
struct Knob {
  std::string name;
  std::string help;
  double start = 0;
  double min = 0;  // the PLC refuses values outside these
  double max = 0;
};

struct Description {
  std::vector<Knob> setpoints;      // what a controller moves
  std::vector<Knob> disturbances;   // what it cannot: the feed, the light
  std::vector<std::string> truths;  // what it should not look at
  double fps = 5;                   // unless --fps is given
};

// Each in the order of the description.
struct Inputs {
  std::vector<double> setpoints;
  std::vector<double> disturbances;
  bool feed_running = true;
};

// The physics. One thread calls it.
class Process {
 public:
  virtual ~Process() = default;

  // By at most a second of the plant's time, which --speed makes run faster than the clock.
  virtual void advance(double step_s, const Inputs& inputs) = 0;
  virtual std::vector<double> truths() const = 0;
  // 8-bit BGR, `since_last_s` by the clock after the one before. Called only while someone watches.
  virtual cv::Mat picture(double since_last_s) = 0;
};

// Derive from it, and export that with OREFLOW_SERVICE(Type, "simulate.NAME", help). Link `plantsim`.
class Plant : public Simulator {
 public:
  void run(const std::vector<std::string>& words, const std::stop_token& stop) final;

 private:
  virtual Description describe() const = 0;
  // Settled at those inputs.
  virtual std::unique_ptr<Process> make(const Inputs& start, std::uint64_t seed) const = 0;
};

}  // namespace oreflow::plantsim
