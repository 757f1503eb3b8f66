#pragma once

#include <future>
#include <string>
#include <vector>

namespace oreflow::modbuslink {

// Finds a host's addresses. libmodbus would wait for a name server without limit, and call any failure a
// refused connection.
class LookUp {
 public:
  explicit LookUp(std::string host) : host_(std::move(host)) {}

  // As numbers. Throws with the cause. One that has timed out goes on, and answers a later call.
  std::vector<std::string> addresses(double timeout_s);

 private:
  std::string host_;
  std::future<std::vector<std::string>> answer_;
};

}  // namespace oreflow::modbuslink
