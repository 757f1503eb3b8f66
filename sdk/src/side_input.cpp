#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <oreflow/side_input.hpp>

#include "side_journal.hpp"

namespace oreflow {

struct SideInput::State {
  std::string name;
  Columns columns;
  bool live = false;

  std::mutex mutex;
  std::condition_variable_any advanced;
  std::deque<SideValue> waiting;  // by from_s
  std::optional<double> complete_before_s;

  std::optional<SideValue> current;
  double reached_s = -HUGE_VAL;
  std::optional<JournalWriter> recorder;
  std::optional<JournalReader> player;

  void refill() {
    if (!player || !waiting.empty()) return;
    if (auto value = player->next()) waiting.push_back(std::move(*value));
  }

  // Whether `current` changed.
  bool advance_to(double time_s) {
    const std::scoped_lock lock(mutex);
    bool changed = false;
    for (; !waiting.empty() && waiting.front().from_s <= time_s; refill()) {
      if (!current || waiting.front().time_s >= current->time_s) {
        current = std::move(waiting.front());
        current->from_s = time_s;
        changed = true;
      }
      waiting.pop_front();
    }
    reached_s = time_s;
    return changed;
  }
};

SideInput::SideInput() : state_(std::make_unique<State>()) {}
SideInput::~SideInput() = default;

void SideInput::prepare(Setup& setup) {
  if (!record->empty() && !replay->empty()) replay.reject("give either record or replay, not both");
  declare(setup);
  state_->name = setup.node_name;
  state_->columns = setup.output_columns;
  state_->live = setup.has_trait(kLive);
  if (!record->empty()) setup.claim(*record, record);
  if (!replay->empty()) setup.subscriptions.clear();
}

void SideInput::start() {
  if (replay->empty()) return connect();
  state_->player.emplace(*replay, state_->columns);
  state_->refill();
}

void SideInput::finish(bool /*succeeded*/) {
  if (replay->empty()) disconnect();
  const std::scoped_lock lock(state_->mutex);
  state_->reached_s = HUGE_VAL;
}

Record SideInput::operator()(Context& context) {
  State& state = *state_;
  const auto unknown = [&](const std::string& why) {
    context.flag(Quality::uncertain, state.name + ": " + why);
    return Record();
  };
  if (!context.sample.time_s) return unknown("the sample has no time to join by");
  const double now_s = *context.sample.time_s;
  if (now_s < state.reached_s) return unknown("time ran backwards");

  if (state.advance_to(now_s) && !record->empty()) {
    if (!state.recorder) state.recorder.emplace(*record, state.columns, state.live);
    state.recorder->write(*state.current);
  }
  if (!state.current || now_s - state.current->time_s > *max_age_s)
    return unknown("no value in the last " + detail::number_text(*max_age_s) + " s");
  context.verdict.inherit(state.current->verdict);
  return state.current->values;
}

void SideInput::await(const Stamp& stamp, const std::stop_token& stop) {
  if (state_->live || !stamp.time_s) return;
  std::unique_lock lock(state_->mutex);
  state_->advanced.wait(lock, stop,
                        [&] { return state_->complete_before_s.value_or(HUGE_VAL) > *stamp.time_s; });
}

void SideInput::publish(double time_s, Record values, Verdict verdict) {
  const std::scoped_lock lock(state_->mutex);
  if (state_->reached_s == HUGE_VAL) return;
  auto& waiting = state_->waiting;
  waiting.insert(std::ranges::upper_bound(waiting, time_s, {}, &SideValue::from_s),
                 {time_s, time_s, std::move(values), std::move(verdict)});
  if (state_->live && waiting.size() > kMaxWaitingLive) waiting.pop_front();
}

void SideInput::complete_before(double time_s) {
  const std::scoped_lock lock(state_->mutex);
  state_->complete_before_s = std::max(time_s, state_->complete_before_s.value_or(time_s));
  state_->advanced.notify_all();
}

}  // namespace oreflow
