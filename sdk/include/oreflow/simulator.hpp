#pragma once

#include <oreflow/service.hpp>
#include <stop_token>
#include <string>
#include <vector>

namespace oreflow {

// A plant to try a control loop on. `oreflow simulate NAME` runs the service "simulate.NAME".
class Simulator : public Service {
 public:
  static constexpr const char* kInterface = "oreflow.simulator/1";

  // With the words after NAME, `--help` among them. It returns soon after a stop request, and throws
  // std::invalid_argument for wrong usage.
  virtual void run(const std::vector<std::string>& words, const std::stop_token& stop) = 0;
};

}  // namespace oreflow
