#include "tag_input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <oreflow/waiting.hpp>
#include <utility>

namespace oreflow::messages {
namespace {

constexpr double kSkipAlarmS = 60;
constexpr double kShortestGapS = 0.01;  // between publications, however fast messages come
constexpr double kLongestWaitS = 1;     // so that a step of the clock is noticed

}  // namespace

void TagInput::declare_tags(Setup& setup, const Param<Setting>& tags) {
  if (!setup.has_trait(kLive) && replay->empty())
    tags.reject("the plant's present values cannot be joined to a recording (use a live source, or replay)");
  if (tags->keys.empty() || tags->keys.size() > kMaxTags) tags.reject("name 1 to 1,000 tags");
  node_name_ = setup.node_name;
  tags_.clear();
  for (const Setting& key : tags->keys) {
    Tag tag{key.text, setup.add_column({key.text, "a plant tag"}), Record::kAbsent};
    if (*source_times)
      tag.time_column = setup.add_column({key.text + "_time_s", "when its source gave " + key.text});
    tags_.push_back(std::move(tag));
  }
}

void TagInput::connect() {
  before_listening();
  expirer_ = std::jthread([this](const std::stop_token& stop) { expire(stop); });
  listener_ = std::jthread([this](const std::stop_token& stop) { listen(stop); });
}

void TagInput::disconnect() {
  listener_ = {};
  expirer_ = {};
  if (const std::uint64_t count = std::exchange(skipped_, 0); count > 0)
    host().log(LogLevel::warning, fmt::format("{} messages were skipped", count));
}

void TagInput::update(std::size_t tag, const Reading& reading, double fresh_at_s, bool polled) {
  const double now_s = wall_time_s();
  if (fresh_at_s > now_s + kMaxClockLeadS)
    throw std::runtime_error(
        fmt::format("its time is {:.0f} s ahead of this machine's clock", fresh_at_s - now_s));
  fresh_at_s = std::min(fresh_at_s, now_s);
  const std::scoped_lock lock(mutex_);
  Tag& known = tags_.at(tag);
  const bool overtaken = known.fresh_at_s && fresh_at_s < *known.fresh_at_s && *known.fresh_at_s <= now_s;
  if (overtaken && !polled) return;
  known.reading = reading;
  known.fresh_at_s = fresh_at_s;
  updated_ = true;
  changed_.notify_one();
}

void TagInput::skip(const std::string& why) {
  const std::scoped_lock lock(mutex_);
  alarm_until_s_ = steady_time_s() + kSkipAlarmS;
  host().raise_alarm("messages", fmt::format("{} skipped; the latest: {}", ++skipped_, why));
}

// SideInput gives a whole record one age, so a new one is published whenever a tag comes or grows too old.
void TagInput::expire(const std::stop_token& stop) {
  while (pause_for(kShortestGapS, stop)) {
    std::unique_lock lock(mutex_);
    double wait_s = kLongestWaitS;
    for (const Tag& tag : tags_)
      if (tag.fresh_at_s) wait_s = std::min(wait_s, *tag.fresh_at_s + *max_age_s - wall_time_s());
    changed_.wait_for(lock, stop, std::chrono::duration<double>(wait_s), [this] { return updated_; });

    const double now_s = wall_time_s();
    for (Tag& tag : tags_) {
      if (!tag.fresh_at_s || std::abs(now_s - *tag.fresh_at_s) < *max_age_s) continue;
      tag.fresh_at_s.reset();
      updated_ = true;
    }
    if (std::exchange(updated_, false)) publish_tags(now_s);
    if (alarm_until_s_ && steady_time_s() > *alarm_until_s_) {
      alarm_until_s_.reset();
      host().clear_alarm("messages");
    }
  }
}

void TagInput::publish_tags(double time_s) {
  Record values;
  Verdict verdict;
  for (const Tag& tag : tags_) {
    const auto flag = [&](Quality quality, const std::string& why) {
      verdict.lower(quality, fmt::format("{}: {}: {}", node_name_, tag.name, why));
    };
    if (!tag.fresh_at_s) {
      flag(Quality::uncertain, fmt::format("no value in the last {} s", *max_age_s));
      continue;
    }
    const Reading& reading = tag.reading;
    if (reading.verdict.quality != Quality::good)
      flag(reading.verdict.quality, reading.verdict.reason);
    else if (!reading.value)
      flag(Quality::uncertain, "unknown at its source");
    if (reading.verdict.quality != Quality::bad) values.set(tag.column, reading.value);
    values.set(tag.time_column, reading.time_s);
  }
  publish(time_s, std::move(values), std::move(verdict));
}

}  // namespace oreflow::messages
