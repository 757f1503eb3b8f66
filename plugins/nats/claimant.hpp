#pragma once

#include <deque>

#include "connection.hpp"

namespace oreflow::nats {

// One machine's bid for a lease. The lease is the last message on a subject, and the servers take a new one
// only from whoever names its predecessor. The holder keeps replacing its own. Another may replace one that
// it has watched for as long as that says, by when the holder has stopped. So no two clocks need agree.
class Claimant {
 public:
  // The rest is for a write that is on its way, and for clocks that run at different speeds.
  static constexpr double kUsableShare = 0.75;

  // A request during the servers' election is lost, and waiting for it delays the takeover.
  static constexpr double kAnswerS = 0.7;

  Claimant(const QueueAccess& access, double takeover_s)
      : connection_(access, kAnswerS), takeover_s_(takeover_s) {}

  // Takes or renews the lease if it may, and then gives the steady time until which it is this machine's
  // alone.
  std::optional<double> claim(const std::string& name);

 private:
  void overhear(const std::string& name);
  bool is_free(const std::string& name);

  Connection connection_;
  const double takeover_s_;
  const std::string id_ = unique_name();
  std::optional<std::uint64_t> seen_;  // the last message's number; 0 if there is none
  std::string seen_text_;
  double seen_s_ = 0;
  bool renewing_ = false;
  std::uint64_t bids_ = 0;
  std::optional<Inbox> bids_of_all_;
  std::deque<std::pair<std::string, double>> overheard_;  // and when
};

}  // namespace oreflow::nats
