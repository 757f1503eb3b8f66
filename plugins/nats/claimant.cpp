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
constexpr std::size_t kMostOverheard = 100;

}  // namespace

// The last renewal before the servers' leader dies can be read only after their election. Having heard it on
// its way, a standby need not start its wait then.
void Claimant::overhear(const std::string& name) {
  if (!bids_of_all_ || !bids_of_all_->is_open()) bids_of_all_ = connection_.listen(kLeases.subject(name));
  while (const Message bid = bids_of_all_->next(0)) {
    overheard_.emplace_back(body_of(bid), steady_time_s());
    if (overheard_.size() > kMostOverheard) overheard_.pop_front();
  }
}

// No message at all is waited out too: the servers may have lost it while its holder still writes.
bool Claimant::is_free(const std::string& name) {
  const Message last = connection_.last(kLeases, name);
  const std::string text(last ? body_of(last) : "");
  std::istringstream words(text);
  int format = 0;
  std::string holder;
  double asked_s = 0;
  words >> format >> holder >> asked_s;
  const std::uint64_t number = last ? natsMsg_GetSequence(last.get()) : 0;
  if (seen_ != number || seen_text_ != text) {
    const auto heard = std::ranges::find(overheard_, text, &decltype(overheard_)::value_type::first);
    seen_s_ = last && heard != overheard_.end() ? heard->second : steady_time_s();
  }
  seen_ = number;
  seen_text_ = text;
  return holder == id_ || steady_time_s() - seen_s_ >= std::clamp(asked_s, takeover_s_, kLongestS);
}

std::optional<double> Claimant::claim(const std::string& name) {
  overhear(name);
  // After a failure it looks again, since the servers may have taken the message all the same.
  const bool renewing = std::exchange(renewing_, false) && steady_time_s() - seen_s_ < takeover_s_ / 2;
  if (!renewing && !is_free(name)) return std::nullopt;
  const double sent_s = steady_time_s();
  // No two are alike.
  const std::string text = fmt::format("{} {} {} {}", kFormat, id_, takeover_s_, ++bids_);
  seen_ = connection_.store(kLeases, name, text,
                            {.ExpectLastSubjectSeq = *seen_, .ExpectNoMessage = *seen_ == 0});
  seen_text_ = text;
  seen_s_ = sent_s;
  renewing_ = true;
  return sent_s + kUsableShare * takeover_s_;
}

}  // namespace oreflow::nats
