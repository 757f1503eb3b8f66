#include "batch/crier.hpp"

#include <algorithm>

namespace oreflow::batch {
namespace {

constexpr double kOfferEveryS = 1;
constexpr double kTickS = 0.05;

}  // namespace

Crier::Crier(std::unique_ptr<WorkQueue> queue, Tender tender, core::Log log)
    : queue_(std::move(queue)),
      tender_(std::move(tender)),
      log_(std::move(log)),
      thread_([this](const std::stop_token& stop) { keep_offering(stop); }) {}

void Crier::keep_offering(const std::stop_token& stop) {
  for (double due_s = 0; !tender_.closed;) {
    try {
      tender_.closed = stop.stop_requested();
      if (tender_.closed || steady_time_s() >= due_s) {
        due_s = steady_time_s() + kOfferEveryS;
        queue_->offer(encode(tender_));
      } else if (const auto reply = decode<Reply>(queue_->next_answer(kTickS).value_or(""))) {
        note(*reply);
      }
    } catch (const std::exception&) {
      pause_for(kOfferEveryS, stop);  // the job's own connection tells of it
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
