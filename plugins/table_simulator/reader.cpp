#include <fmt/core.h>

#include <condition_variable>
#include <oreflow/waiting.hpp>

#include "link.hpp"
#include "options.hpp"
#include "shot.hpp"

namespace oreflow::table_simulator {
namespace {

using tablesim::mix;
using tablesim::Random;

constexpr int kDefaultTrials = 160;
constexpr double kTrialS = 600;

tablesim::Stage make_stage(const Options& options, Random& random) {
  tablesim::Lighting lighting = tablesim::random_lighting(random);
  lighting.lamp *= options.light;
  return {options.random_site ? tablesim::random_site(random) : tablesim::Site(), lighting, options.width};
}

Shot shoot_trial(const Options& options, std::int64_t trial, bool with_zones) {
  Random random(mix(mix(options.seed, 0), trial));
  const tablesim::Feed any_feed = tablesim::random_feed(random);
  const tablesim::Feed feed = options.start ? tablesim::published_start(*options.start).feed : any_feed;
  std::optional moment =
      tablesim::steady_moment({options.with_pinned(tablesim::trial_settings(feed, random)), feed});
  if (random.uniform() < options.empty) moment.reset();
  const tablesim::Stage stage = make_stage(options, random);
  return shoot(stage, moment, random.bits(), with_zones);
}

// Keeps the table still until the line is done with a frame. The line lets go of a capture when its sample
// retires, whichever nodes skipped or failed, so this cannot wait in vain.
class Lockstep : public std::enable_shared_from_this<Lockstep> {
 public:
  std::shared_ptr<void> hold() {
    set(true);
    return {nullptr, [self = shared_from_this()](void* /*nothing*/) { self->set(false); }};
  }
  void wait(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, [this] { return !held_; });
  }

 private:
  void set(bool held) {
    const std::scoped_lock lock(mutex_);
    held_ = held;
    changed_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool held_ = false;
};

class TableReader : public FrameReader {
 public:
  Description configure(const std::string& uri, Host& host) override {
    options_ = parse_uri(uri);
    meeting_ = Meeting::of(host);
    meeting_->offered = link_;
    return {options_.live, truth_columns()};
  }

  SourceInfo open() override {
    if (options_.trials || (!options_.asks_for_run && !link_->driven)) {
      total_ = options_.trials.value_or(kDefaultTrials);
      return {.total = total_};
    }
    Random random(mix(options_.seed, 1));
    stage_ = std::make_shared<const tablesim::Stage>(make_stage(options_, random));
    start_ = tablesim::published_start(options_.start.value_or(1));
    start_.settings = options_.with_pinned(start_.settings);
    link_->table.emplace(start_, random.bits(), options_.drift);
    opened_s_ = steady_time_s();
    if (options_.live) epoch_s_ = wall_time_s();
    total_ = options_.frames;
    return {.total = total_};
  }

  std::optional<Capture<MakeShot>> read(const std::stop_token& stop) override {
    if (total_ == count_) return std::nullopt;
    return stage_ ? read_run(count_++, stop) : read_trial(count_++);
  }

 private:
  Stamp stamp(const std::string& name, double time_s, bool starts_clip) const {
    return {epoch_s_ + time_s, options_.live, name, name, Origin::simulated, starts_clip};
  }

  Capture<MakeShot> read_trial(std::int64_t trial) const {
    return {stamp(fmt::format("trial{:04}", trial), static_cast<double>(trial) * kTrialS, true),
            [options = options_, trial](bool with_zones) { return shoot_trial(options, trial, with_zones); }};
  }

  std::optional<Capture<MakeShot>> read_run(std::int64_t frame, const std::stop_token& stop) {
    const double time_s = static_cast<double>(frame) / options_.fps;
    if (link_->driven) lockstep_->wait(stop);
    if (options_.live) pause_for(opened_s_ + time_s - steady_time_s(), stop);
    if (stop.stop_requested()) return std::nullopt;

    const std::scoped_lock lock(link_->mutex);
    tablesim::Table& table = *link_->table;
    if (options_.change_s && time_s >= *options_.change_s) {
      table.advance_to(*options_.change_s);
      table.change_feed(tablesim::changed(start_.feed));
    }
    table.advance_to(time_s);
    return Capture<MakeShot>{
        stamp(fmt::format("run/{:04}", frame), time_s, frame == 0),
        [stage = stage_, moment = table.moment(), seed = mix(mix(options_.seed, 2), frame),
         held = lockstep_->hold()](bool with_zones) { return shoot(*stage, moment, seed, with_zones); }};
  }

  Options options_;
  std::shared_ptr<Meeting> meeting_;
  std::shared_ptr<Link> link_ = std::make_shared<Link>();
  std::shared_ptr<Lockstep> lockstep_ = std::make_shared<Lockstep>();
  std::shared_ptr<const tablesim::Stage> stage_;  // of a run
  tablesim::Condition start_;
  std::optional<std::int64_t> total_;
  std::int64_t count_ = 0;
  double opened_s_ = 0;
  double epoch_s_ = 0;
};

}  // namespace

OREFLOW_SERVICE(TableReader, "frames.sim:table", "A simulated shaking table, with its truth");

}  // namespace oreflow::table_simulator
