#include <cmath>
#include <mutex>
#include <oreflow/errors.hpp>
#include <oreflow/lease.hpp>
#include <oreflow/node.hpp>
#include <oreflow/waiting.hpp>

#include "access.hpp"
#include "claimant.hpp"

namespace oreflow::nats {
namespace {

constexpr double kClaimEveryS = 0.25;

class LeaseNode : public Node, public Lease {
 public:
  AccessParams access{this};
  Param<double> takeover_s{this,
                           "takeover_s",
                           8,
                           {2, 3600},
                           "silence of the active machine after which the other takes over",
                           Scope::site};
  Column until{this, "lease_until_s", "Unix time until which this machine may write; empty on standby"};
  Column role{this, "role", "active or standby", ColumnKind::text};

  void prepare(Setup& setup) override {
    access_ = access.read();
    name_ = access.subject_level();
    live_ = setup.has_trait(kLive);
  }

  void start() override {
    if (!live_) return;
    claimant_.emplace(access_, *takeover_s);
    host().every(kClaimEveryS, [this] { claim(); });
  }

  void finish(bool /*succeeded*/) override { claimant_.reset(); }

  void on_change(std::function<void()> listener) override {
    const std::scoped_lock lock(mutex_);
    listener_ = std::move(listener);
  }

  Record operator()(Context& context) {
    const Sample& sample = context.sample;
    const std::scoped_lock lock(mutex_);
    sampled_s_ = steady_time_s();
    if (!rehearses_) rehearses_ = sample.origin != Origin::live && sample.origin != Origin::late;
    notice_lapse();
    if (!until_s_) return {{role, std::string("standby")}};
    const double now_s = wall_time_s();
    return {{until, now_s + (*until_s_ - steady_time_s())}, {role, std::string("active")}};
  }

 private:
  void announce(LogLevel level, std::string_view news) {
    if (listener_) listener_();
    host().log(level, news);
  }

  void notice_lapse() {
    if (!until_s_ || steady_time_s() < *until_s_) return;
    until_s_.reset();
    announce(LogLevel::warning, "the lease has run out: this machine is on standby");
  }

  void claim() {
    std::unique_lock lock(mutex_);
    notice_lapse();
    // A line without samples cannot control, and must let the other machine try.
    if (steady_time_s() - sampled_s_ > *takeover_s / 2) return;
    // A simulator or recording never takes the lease from a real line.
    const std::string name = name_ + (*rehearses_ ? ".rehearsal" : "");
    lock.unlock();
    std::optional<double> until_s;
    try {
      until_s = claimant_->claim(name);
      host().clear_alarm("servers");
    } catch (...) {
      host().raise_alarm("servers", current_error());
    }
    lock.lock();
    notice_lapse();
    if (!until_s) return;
    if (!until_s_) announce(LogLevel::warning, "this machine has the lease, and is active");
    until_s_ = until_s;
  }

  QueueAccess access_;
  std::string name_;
  bool live_ = false;
  std::optional<Claimant> claimant_;

  std::mutex mutex_;
  std::function<void()> listener_;
  std::optional<bool> rehearses_;
  double sampled_s_ = -HUGE_VAL;
  std::optional<double> until_s_;  // steady time
};

OREFLOW_NODE(LeaseNode, "lease.nats",
             "Decides which of two machines that run one line may write to the plant");

}  // namespace
}  // namespace oreflow::nats
