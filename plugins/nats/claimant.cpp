#include "claimant.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <oreflow/waiting.hpp>
#include <sstream>
#include <utility>

namespace oreflow::nats {
namespace {

constexpr int kFormat = 1;
constexpr double kLongestS = 3600;

}  // namespace

// No message at all is waited out too: the servers may have lost it while its holder still writes.
bool Claimant::is_free(const std::string& name) {
  const Message last = connection_.last(kLeases, name);
  std::istringstream words(last ? std::string(body_of(last)) : "");
  int format = 0;
  std::string holder;
  double asked_s = 0;
  words >> format >> holder >> asked_s;
  const std::uint64_t number = last ? natsMsg_GetSequence(last.get()) : 0;
  if (seen_ != number || seen_holder_ != holder) seen_s_ = steady_time_s();
  seen_ = number;
  seen_holder_ = holder;
  return holder == id_ || steady_time_s() - seen_s_ >= std::clamp(asked_s, takeover_s_, kLongestS);
}

std::optional<double> Claimant::claim(const std::string& name) {
  // After a failure it looks again, since the servers may have taken the message all the same.
  const bool renewing = std::exchange(renewing_, false) && steady_time_s() - seen_s_ < takeover_s_ / 2;
  if (!renewing && !is_free(name)) return std::nullopt;
  const double sent_s = steady_time_s();
  seen_ = connection_.store(kLeases, name, fmt::format("{} {} {}", kFormat, id_, takeover_s_),
                            {.ExpectLastSubjectSeq = *seen_, .ExpectNoMessage = *seen_ == 0});
  seen_holder_ = id_;
  seen_s_ = sent_s;
  renewing_ = true;
  return sent_s + kUsableShare * takeover_s_;
}

}  // namespace oreflow::nats
