#include "tablesim/table.hpp"

#include <algorithm>

namespace oreflow::tablesim {
namespace {

constexpr double kDrift = 0.12;
constexpr double kDriftPeriodS = 600;
constexpr std::array kFeedParts{&Feed::place, &Feed::depth, &Feed::heavies};

}  // namespace

Moment steady_moment(const Condition& condition) {
  const Settings& settings = condition.settings;
  const Bed bed = bed_of(settings, condition.feed);
  return {settings, shape_of(bed, settings), efficiency_pct(bed, settings), grades_of(bed, settings)};
}

Table::Table(const Condition& start, std::uint64_t seed, double drift)
    : seed_(seed),
      drift_(drift),
      feed_(start.feed),
      commanded_(start.settings),
      arrived_(start.settings),
      felt_(start) {}

void Table::command(Settings settings) {
  for (const Drive& drive : kDrives) {
    double& value = settings.*drive.member;
    value = std::isnan(value) ? commanded_.*drive.member : std::clamp(value, drive.min, drive.max);
  }
  commanded_ = settings;
  under_way_.push_back({time_s_ + kDeadTimeS, settings});
}

void Table::advance_to(double time_s) {
  for (; !under_way_.empty() && under_way_.front().arrives_s <= time_s; under_way_.pop_front()) {
    settle_until(under_way_.front().arrives_s);
    arrived_ = under_way_.front().settings;
  }
  settle_until(time_s);
}

void Table::settle_until(double time_s) {
  if (time_s <= time_s_) return;
  const double left = std::exp((time_s_ - time_s) / kLagS);
  for (const Drive& drive : kDrives)
    felt_.settings.*drive.member = std::lerp(arrived_.*drive.member, felt_.settings.*drive.member, left);
  for (const auto part : kFeedParts) felt_.feed.*part = std::lerp(feed_.*part, felt_.feed.*part, left);
  time_s_ = time_s;
}

Moment Table::moment() const {
  const double periods = time_s_ / kDriftPeriodS;
  // The drift fades in, so that a start is as published.
  const double drift = kDrift * drift_ * std::min(periods, 1.0);
  Condition now = felt_;
  for (std::size_t i = 0; i < kFeedParts.size(); ++i)
    now.feed.*kFeedParts[i] += drift * frothsim::value_noise(mix(seed_, i), periods, 0);
  Moment moment = steady_moment(now);
  moment.settings = commanded_;
  return moment;
}

}  // namespace oreflow::tablesim
