#include "web/attempts.hpp"

namespace oreflow::web {

bool Attempts::allow(const std::string& address, const std::string& name, double now_s) {
  while (!failures_.empty() && now_s - failures_.front().time_s > kWindowS) failures_.pop_front();
  int for_pair = 0;
  int for_address = 0;
  int for_name = 0;
  for (const Failure& failure : failures_) {
    for_pair += failure.address == address && failure.name == name ? 1 : 0;
    for_address += failure.address == address ? 1 : 0;
    for_name += failure.name == name ? 1 : 0;
  }
  return for_pair < kMaxForPair && for_address < kMaxForAddress && for_name < kMaxForName &&
         failures_.size() < kMaxInAll;
}

void Attempts::failed(const std::string& address, const std::string& name, double now_s) {
  failures_.push_back({address, name, now_s});
}

void Attempts::succeeded(const std::string& address, const std::string& name) {
  std::erase_if(failures_,
                [&](const Failure& failure) { return failure.address == address && failure.name == name; });
}

}  // namespace oreflow::web
