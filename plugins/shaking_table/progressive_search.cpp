#include "progressive_search.hpp"

#include <cmath>

namespace oreflow::shaking_table {
namespace {

constexpr double kLeastScale = 0.5;

}  // namespace

ProgressiveSearch::ProgressiveSearch(Options options)
    : options_(std::move(options)), signs_(options_.steps.size(), -1) {}

void ProgressiveSearch::restart() {
  phase_ = Phase::starting;
  wish_.clear();
  scale_ = 1;
}

void ProgressiveSearch::observe(const Point& at, double value) {
  if (phase_ == Phase::trying) {
    if (at != best_ && value > best_value_ + options_.least_gain) {
      adopt(at, value);
      tried(axis_, -signs_[axis_]) = true;  // it came from there
    }
  } else if (phase_ == Phase::starting) {
    if (std::abs(value - best_value_) > options_.resume) scale_ = 1;
    adopt(at, value);
  } else {
    // This value was taken while the plant changed, so it is no base to compare moves with.
    const double change = phase_ == Phase::reached ? options_.goal - value : std::abs(value - best_value_);
    if (change > options_.resume) restart();
    return;
  }

  wish_.clear();
  if (best_value_ >= options_.goal)
    phase_ = Phase::reached;
  else if (scale_ < kLeastScale)
    phase_ = Phase::stalled;
  else
    try_next();
}

void ProgressiveSearch::adopt(const Point& at, double value) {
  best_ = at;
  best_value_ = value;
  tried_.assign(2 * at.size(), false);
}

void ProgressiveSearch::try_next() {
  wish_ = best_;
  for (std::size_t turn = 0; turn < best_.size(); ++turn, axis_ = (axis_ + 1) % best_.size()) {
    for (const int sign : {signs_[axis_], -signs_[axis_]}) {
      if (tried(axis_, sign)) continue;
      tried(axis_, sign) = true;
      signs_[axis_] = sign;
      wish_[axis_] += sign * scale_ * options_.steps[axis_];
      phase_ = Phase::trying;
      return;
    }
  }
  // Nothing was better: go back, and measure afresh, because the feed drifts.
  scale_ /= 2;
  phase_ = Phase::starting;
}

}  // namespace oreflow::shaking_table
