#pragma once

#include <deque>
#include <string>

namespace oreflow::web {

// Counts failed logins, so that guessing is slow while one guesser cannot lock out a user who is elsewhere.
class Attempts {
 public:
  static constexpr double kWindowS = 300;
  static constexpr int kMaxForPair = 5;  // of an address and a name
  static constexpr int kMaxForAddress = 20;
  static constexpr int kMaxForName = 100;
  static constexpr std::size_t kMaxInAll = 2000;

  bool allow(const std::string& address, const std::string& name, double now_s);
  void failed(const std::string& address, const std::string& name, double now_s);
  // Forgets the failures of that pair.
  void succeeded(const std::string& address, const std::string& name);

 private:
  struct Failure {
    std::string address;
    std::string name;
    double time_s;
  };
  std::deque<Failure> failures_;
};

}  // namespace oreflow::web
