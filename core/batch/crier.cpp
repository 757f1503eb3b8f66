#include "batch/crier.hpp"

#include <algorithm>

namespace oreflow::batch {
namespace {

constexpr double kOfferEveryS = 1;
constexpr double kFirstRepeatS = 0.05;  // for workers that start together with the job

}  // namespace

Crier::Crier(WorkQueue& queue, Tender tender, core::Log log)
    : queue_(queue),
      tender_(std::move(tender)),
      log_(std::move(log)),
      thread_([this](const std::stop_token& stop) { keep_offering(stop); }) {}

void Crier::keep_offering(const std::stop_token& stop) {
  for (Backoff pauses(kFirstRepeatS, kOfferEveryS); !tender_.closed; pause_for(pauses.next_s(), stop)) {
    try {
      tender_.closed = stop.stop_requested();
      while (const auto answer = stop.stop_requested() ? std::nullopt : queue_.next_answer(0))
        if (const auto reply = decode<Reply>(*answer)) note(*reply);
      queue_.offer(encode(tender_));
    } catch (const std::exception&) {
      // The job's own connection tells of it.
    }
  }
}

void Crier::note(const Reply& reply) {
  const std::scoped_lock lock(mutex_);
  const double now_s = steady_time_s();
  if (reply.refusal.empty()) {
    willing_[reply.worker] = heard_.accepted_s = now_s;
    if (reply.busy) heard_.busy_s = now_s;
  } else if (refusing_.insert(reply.worker).second) {
    if (heard_.refusal.empty()) heard_.refused_s = now_s;
    heard_.refusal = reply.refusal;
    log_(LogLevel::warning, "worker " + reply.worker + " refuses the job: " + reply.refusal);
  }
}

Crier::Heard Crier::heard() const {
  const std::scoped_lock lock(mutex_);
  Heard heard = heard_;
  heard.willing = std::ranges::count_if(
      willing_, [](const auto& worker) { return steady_time_s() - worker.second < 3 * kOfferEveryS; });
  return heard;
}

}  // namespace oreflow::batch
