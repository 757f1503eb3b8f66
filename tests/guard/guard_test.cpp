#include "guard/guard.hpp"

#include <gtest/gtest.h>

#include <random>

namespace oreflow::core {
namespace {

using Outcome = Guard::Outcome;
using State = ControlState;

class GuardTest : public ::testing::Test {
 protected:
  void start(bool armed = true) {
    guard.emplace(rules, std::vector{limits}, now_s);
    read();
    if (armed) guard->arm("Kim", now_s);
  }
  void read() { guard->observe(plant, now_s); }
  void offer(std::optional<double> wish, std::optional<std::string> fault = "") {
    guard->offer({.captured_s = now_s, .fault = std::move(fault), .wishes = {wish}}, now_s);
  }
  // What is written for a wish that comes after that long, to a plant that takes it.
  std::optional<double> after(double seconds, double wish) {
    now_s += seconds;
    read();
    offer(wish);
    const auto move = guard->next_move(now_s);
    if (!move || !guard->may_write(*move, now_s)) return std::nullopt;
    guard->wrote(*move, Outcome::written, "", now_s);
    plant.values[0] = move->to;
    read();
    return move->to;
  }
  Guard::Move next_move(double wish) {
    offer(wish);
    return guard->next_move(now_s).value();
  }
  Guard::Status status() { return guard->status(now_s); }

  Limits limits{.name = "air",
                .min = 10,
                .max = 90,
                .step = 5,
                .rate_per_s = 1,
                .cumulative = 12,
                .cumulative_s = 100,
                .deadband = 0.5,
                .dwell_s = 2};
  Guard::Rules rules;
  Actuator::Reading plant{{50}};
  double now_s = 1000;
  std::optional<Guard> guard;
};

TEST_F(GuardTest, AdvisesUntilArmedAndForgetsEarlierWishes) {
  start(false);
  EXPECT_EQ(after(1, 200), std::nullopt);
  EXPECT_EQ(status().advised[0], 90);
  EXPECT_EQ(status().applied[0], 50);
  offer(52);
  ASSERT_TRUE(guard->arm("Kim", now_s));
  EXPECT_FALSE(guard->next_move(now_s));
  EXPECT_EQ(after(1, 52), 52);
}

TEST_F(GuardTest, EachLimitBindsInTurn) {
  start();
  EXPECT_EQ(after(0, 50.4), std::nullopt);
  EXPECT_EQ(status().reason, "air: deadband");
  EXPECT_EQ(after(0, 80), 55);
  EXPECT_EQ(status().reason, "air: step limit");
  EXPECT_EQ(after(1, 80), std::nullopt);
  EXPECT_EQ(status().reason, "air: dwell time");
  EXPECT_EQ(after(2, 80), 58);
  EXPECT_EQ(status().reason, "air: rate limit");
  EXPECT_EQ(after(10, 20), 54);
  EXPECT_EQ(status().reason, "air: cumulative limit");
  EXPECT_EQ(after(10, 20), std::nullopt);
  EXPECT_TRUE(status().alarms.contains("cumulative"));
  EXPECT_EQ(after(78, 20), 49);
}

TEST_F(GuardTest, RoundsInwardToTheRegister) {
  limits.max = 52.7;
  limits.grid = {.spacing = 1};
  start();
  EXPECT_EQ(after(0, 1e300), 52);
}

TEST_F(GuardTest, HoldsWhereThePlantIsOutsideTheLimits) {
  plant.values = {95};
  start();
  EXPECT_EQ(after(0, 80), std::nullopt);
  EXPECT_EQ(status().state, State::holding);
}

TEST_F(GuardTest, AHoldOutlastsSkippedSamplesAndBecomesAnAlarm) {
  start();
  offer(55, "bad input: too dark");
  for (int second = 0; second < 60; ++second) {
    EXPECT_TRUE(status().healthy);
    now_s += 1;
    read();
    offer(std::nullopt, std::nullopt);
  }
  EXPECT_FALSE(status().healthy);
  EXPECT_EQ(status().alarms.at("long_hold"), "control is holding: bad input: too dark");
  EXPECT_EQ(after(1, 52), 52);
  EXPECT_TRUE(status().healthy && status().alarms.empty());
}

TEST_F(GuardTest, HoldsWhenSamplesOrWishesStop) {
  rules.max_quiet_s = 20;
  start();
  now_s += 6;
  read();
  EXPECT_EQ(status().reason, "stale input: over 5 s old");
  now_s += 15;
  read();
  offer(NAN);
  EXPECT_EQ(status().reason, "no wish for 20 s");
}

TEST_F(GuardTest, OnlyARiseThatWasSeenArms) {
  plant.enabled = true;
  start(false);
  read();
  EXPECT_EQ(status().state, State::advising);
  plant.enabled = false;
  read();
  EXPECT_FALSE(guard->arm("Kim", now_s));
  guard->lose_link("gone", now_s);
  plant.enabled = true;
  read();
  EXPECT_EQ(status().state, State::advising);
  for (const bool level : {false, true, false}) {
    plant.enabled = level;
    read();
    EXPECT_EQ(status().state, level ? State::armed : State::advising);
  }
}

TEST_F(GuardTest, AReadBackMayLagButNotForEver) {
  start();
  guard->wrote(next_move(53), Outcome::written, "", now_s);
  now_s += 1.9;
  read();
  EXPECT_EQ(status().state, State::armed);
  now_s += 0.2;
  read();
  EXPECT_EQ(status().reason, "read-back disagrees: air was written as 53 and reads 50");
  EXPECT_TRUE(status().alarms.contains("disarmed"));
}

TEST_F(GuardTest, AWriteWithoutAnswerMayHaveArrivedOrNot) {
  for (const double found : {50, 53, 70}) {
    plant.values = {50};
    start();
    guard->wrote(next_move(53), Outcome::unknown, "timed out", now_s);
    EXPECT_EQ(status().applied[0], std::nullopt);
    now_s += 3;
    plant.values = {found};
    read();
    EXPECT_EQ(status().state, found == 70 ? State::advising : State::armed) << found;
    EXPECT_FALSE(guard->next_move(now_s));
  }
}

TEST_F(GuardTest, ALeaseIsCheckedAtTheLastMoment) {
  rules.needs_lease = true;
  start();
  EXPECT_EQ(after(0, 53), std::nullopt);
  guard->offer({.captured_s = now_s, .fault = "", .wishes = {53}, .lease_until_s = now_s + 0.5}, now_s);
  const Guard::Move move = guard->next_move(now_s).value();
  EXPECT_TRUE(guard->may_write(move, now_s + 0.4));
  EXPECT_FALSE(guard->may_write(move, now_s + 0.5));
}

// Does anything to a guard at any time, and judges each write by its own account of what has happened.
class Ordeal {
 public:
  explicit Ordeal(unsigned seed) : random_(seed), max_age_s_(uniform(0.2, 5)), leased_(chance(0.2)) {
    for (int i = 0; i < 2; ++i) {
      const double range = std::pow(10, uniform(-2, 4));
      const double min = range * uniform(-3, 3);
      limits_.push_back({.name = std::to_string(i),
                         .min = min,
                         .max = min + range,
                         .step = range * uniform(0.01, 0.5),
                         .rate_per_s = range * uniform(0.01, 0.5),
                         .cumulative = range * uniform(0.1, 2),
                         .cumulative_s = uniform(1, 60),
                         .deadband = chance(0.5) ? 0 : range * uniform(0, 0.1),
                         .dwell_s = chance(0.3) ? 0 : uniform(0, 2),
                         .grid = {uniform(-1, 1), chance(0.3) ? 0 : range * uniform(0.0001, 0.01)}});
      plant_.values.emplace_back(min + range / 2);
    }
    guard_.emplace(Guard::Rules{.max_age_s = max_age_s_, .confirm_s = uniform(0, 2), .needs_lease = leased_},
                   limits_, now_s_);
  }

  int run() {
    for (int i = 0; i < 1000 && !::testing::Test::HasFailure(); ++i) {
      happen();
      if (chance(0.6)) move();
    }
    guard_->disarm("Kim", "the end", now_s_);
    for (const Guard::Event& event : guard_->take_events())
      decided_ += event.kind == Guard::Event::Kind::unwritten ? 1 : 0;
    EXPECT_EQ(decided_, wished_) << "every wish is accounted for";
    return static_cast<int>(writes_.size());
  }

 private:
  struct Write {
    std::size_t setpoint;
    double time_s;
    double size;
  };
  struct Wish {
    double value;
    double captured_s;
  };

  double uniform(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }
  bool chance(double share) { return uniform(0, 1) < share; }
  std::optional<double> any_value(const Limits& limits) {
    const std::array<std::optional<double>, 6> odd{std::nullopt, NAN, HUGE_VAL, -HUGE_VAL, 0, 1e300};
    return chance(0.2) ? odd.at(random_() % odd.size())
                       : std::lerp(limits.min, limits.max, uniform(-0.3, 1.3));
  }

  void happen() {
    now_s_ += chance(0.02) ? uniform(0, 30) : std::max(0.0, uniform(-0.05, 0.3));
    const double what = uniform(0, 100);
    if (what < 42) return offer();
    if (what < 84) return read();
    if (what < 92) {
      armed_ = guard_->arm("Kim", now_s_) || armed_;
    } else if (what < 93) {
      guard_->disarm("Kim", "by hand", now_s_);
      armed_ = false;
    } else if (what < 94) {
      guard_->lose_link("gone", now_s_);
      seen_.reset();
      fresh_ = {};
    } else if (what < 96) {
      const std::size_t which = random_() % 2;
      plant_.values[which] = any_value(limits_[which]);
    } else {
      plant_.permitted = chance(0.8);
      for (std::size_t i = 0; i < 2; ++i)
        if (!plant_.values[i] || !limits_[i].contain(*plant_.values[i])) plant_.values[i] = limits_[i].min;
    }
  }

  void offer() {
    Guard::Offer offer{.captured_s = now_s_ - (chance(0.1) ? uniform(0, 10) : 0),
                       .unfit = chance(0.03) ? "replayed" : "",
                       .fault = chance(0.05) ? "bad" : "",
                       .lease_until_s = lease_until_s_ = now_s_ + uniform(-0.2, 2)};
    const bool usable = offer.unfit.empty() && offer.fault->empty();
    if (!usable) fresh_ = {};
    usable_ = usable;
    for (std::size_t i = 0; i < 2; ++i) {
      const std::optional<double> wish = offer.wishes.emplace_back(any_value(limits_[i]));
      if (!wish || !std::isfinite(*wish)) continue;
      ++wished_;
      fresh_.at(i) = usable && armed_ && seen_ ? std::optional(Wish{*wish, offer.captured_s}) : std::nullopt;
    }
    guard_->offer(offer, now_s_);
  }

  void read() {
    guard_->observe(plant_, now_s_);
    seen_ = plant_;
    read_s_ = now_s_;
    for (std::size_t i = 0; i < 2; ++i) {
      if (!plant_.values[i] || !std::isfinite(*plant_.values[i])) continue;
      const std::optional<double> before = std::exchange(known_.at(i), plant_.values[i]);
      const std::optional<double> written = written_.at(i);
      // With a write in doubt the guard may take confirm_s to yield, but must leave that setpoint alone.
      if (!written && before && std::abs(*known_.at(i) - *before) > limits_[i].grid.spacing + 1e-9)
        armed_ = false;
      if (written && *known_.at(i) == *written) written_.at(i).reset();
    }
  }

  void move() {
    const std::optional<Guard::Move> move = guard_->next_move(now_s_);
    if (!move) return;
    ++decided_;
    const std::optional<Wish> wish = std::exchange(fresh_.at(move->setpoint), std::nullopt);
    const std::optional<double> from = seen_ ? seen_->values[move->setpoint] : std::nullopt;
    ASSERT_TRUE(wish && from) << "a wish is written once, and only if it was usable when it came";
    if (chance(0.2)) now_s_ += uniform(0, 2);
    if (chance(0.1)) offer();
    if (!guard_->may_write(*move, now_s_)) return;
    judge_moment(*wish);
    judge_size(move->setpoint, *from, move->to, wish->value);

    const Outcome outcome = chance(0.9) ? Outcome::written : static_cast<Outcome>(1 + random_() % 2);
    if (chance(outcome == Outcome::written ? 0.97 : 0.5)) plant_.values[move->setpoint] = move->to;
    written_.at(move->setpoint) = move->to;
    guard_->wrote(*move, outcome, "", now_s_ += uniform(0, 0.1));
    if (outcome == Outcome::refused) armed_ = false;
    if (outcome == Outcome::unknown) seen_.reset();
  }

  void judge_moment(const Wish& wish) const {
    EXPECT_TRUE(armed_ && usable_ && seen_->permitted);
    EXPECT_TRUE(!leased_ || now_s_ < lease_until_s_);
    EXPECT_LE(now_s_ - wish.captured_s, max_age_s_ + 1e-9);
    EXPECT_LE(now_s_ - read_s_, 1 + 1e-9);
  }

  void judge_size(std::size_t setpoint, double from, double to, double wish) {
    const Limits& limits = limits_[setpoint];
    const double slack = 1e-9 * (limits.max - limits.min);
    const double size = std::abs(to - from);
    EXPECT_TRUE(to >= limits.min && to <= limits.max) << to;
    EXPECT_LE(size, limits.step + slack);
    EXPECT_GT(std::abs(wish - from), limits.deadband);
    EXPECT_EQ(to > from, std::clamp(wish, limits.min, limits.max) > from);
    const double spacing = limits.grid.spacing;
    EXPECT_NEAR(spacing > 0 ? std::remainder(to - limits.grid.origin, spacing) : 0, 0, slack);
    double total = size;
    double last_s = -HUGE_VAL;
    for (const Write& write : writes_) {
      if (write.setpoint != setpoint) continue;
      last_s = write.time_s;
      if (now_s_ - write.time_s <= limits.cumulative_s) total += write.size;
    }
    EXPECT_GE(now_s_ - last_s, limits.dwell_s);
    EXPECT_LE(size, limits.rate_per_s * (now_s_ - last_s) + slack);
    EXPECT_LE(total, limits.cumulative + slack);
    writes_.push_back({setpoint, now_s_, size});
  }

  std::mt19937 random_;
  double max_age_s_;
  bool leased_;
  std::vector<Limits> limits_;
  std::optional<Guard> guard_;
  Actuator::Reading plant_;
  double now_s_ = 0;

  bool armed_ = false;
  bool usable_ = false;
  double lease_until_s_ = 0;
  std::optional<Actuator::Reading> seen_;
  double read_s_ = 0;
  std::array<std::optional<double>, 2> known_;
  std::array<std::optional<double>, 2> written_;
  std::array<std::optional<Wish>, 2> fresh_;
  std::vector<Write> writes_;
  int wished_ = 0;
  int decided_ = 0;
};

TEST(GuardProperty, NoLimitIsEverBroken) {
  int writes = 0;
  for (unsigned seed = 0; seed < 1000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    writes += Ordeal(seed).run();
  }
  EXPECT_GT(writes, 10'000) << "a guard that never writes would pass";
  RecordProperty("writes", writes);
}

}  // namespace
}  // namespace oreflow::core
