#include <cmath>
#include <deque>
#include <oreflow/average.hpp>
#include <oreflow/node.hpp>

namespace oreflow::filters {
namespace {

struct Window : Node {
  static constexpr bool kSeesFailures = true;
  static constexpr double kMaxOverlap = 10'000;
  static constexpr double kBlindAfterS = 3;  // a damaged frame or two are no outage
  static constexpr double kRepeatBlindS = 5;

  Param<std::optional<int>> samples{
      this, "samples", std::nullopt, {1, 1e9}, "length of a window, in samples"};
  Param<std::optional<double>> seconds{
      this, "seconds", std::nullopt, {1e-3, 1e9}, "length of a window, in capture time"};
  Param<std::optional<double>> step{
      this,
      "step",
      std::nullopt,
      {1e-3, 1e9},
      "from one window's start to the next, in the same unit; by default its length"};
  Choice filling{this,
                 "filling",
                 {"skip", "flag"},
                 "until a clip's first window is full: skip, or give empty values and that reason",
                 Scope::site};
  Column used{this, "window_samples", "how many samples went into the average"};

  void prepare(Setup& setup) override {
    if (samples->has_value() == seconds->has_value()) samples.reject("give either samples or seconds");
    length_ = *samples ? **samples : **seconds;
    step_ = step->value_or(length_);
    if (*samples && step_ != std::round(step_)) step.reject("expected a whole number of samples");
    if (length_ > kMaxOverlap * step_)
      step.reject("past the limit of 10000 overlapping windows: take a longer step");
    setup.lookback_samples = samples->value_or(0);
    setup.lookback_s = seconds->value_or(0);
    flags_filling_ = *filling == "flag";
    not_full_ = "the first window of " + detail::number_text(length_) + (*seconds ? " s" : " samples") +
                " is not yet full";
    live_ = setup.has_trait(kLive);
    setup.averages = true;
    columns_ = setup.input_columns;
    first_mean_ = setup.output_columns.size();
    for (const ColumnInfo& column : columns_) setup.add_column(column);
  }

  void reset() override {
    open_.clear();
    seen_ = 0;
    filled_ = false;
    next_window_ = 0;
  }

  std::optional<Record> operator()(const Record& record, Context& context) {
    if (*seconds && !context.sample.time_s) {
      if (context.verdict.quality == Quality::bad) return std::nullopt;
      throw std::runtime_error("a window in seconds needs times: give the source an fps");
    }
    if (seen_ == 0 && *seconds) start_s_ = *context.sample.time_s;
    constexpr double kRoundingS = 1e-6;
    const double position =
        *seconds ? *context.sample.time_s - start_s_ + kRoundingS : static_cast<double>(seen_);
    ++seen_;

    // After a pause, windows that are over already are never opened.
    next_window_ = std::max(next_window_, std::floor((position - length_) / step_) + 1);
    for (; next_window_ * step_ <= position; ++next_window_)
      open_.push_back({next_window_ * step_ + length_, Average(columns_)});
    for (Open& window : open_)
      if (position < window.end) window.average.add(record, context.verdict);

    const bool blind = is_blind(context);
    // Only the sample after it shows that a window in time is complete.
    const double reached = *seconds ? position : position + 1;
    std::optional<Record> result;
    for (; !open_.empty() && open_.front().end <= reached; open_.pop_front()) {
      const Average& average = open_.front().average;
      result = Record{{used, average.used()}};
      result->place(first_mean_, average.mean());
      if (!blind) context.verdict = average.verdict();
    }
    filled_ = filled_ || result.has_value();
    if (!filled_ && !blind && flags_filling_) {
      context.flag(Quality::uncertain, not_full_);
      return Record();
    }
    if (!blind) return result;
    if (!result && *context.sample.time_s - said_blind_s_ < kRepeatBlindS) return std::nullopt;
    said_blind_s_ = *context.sample.time_s;
    return Record{{used, 0}};
  }

 private:
  struct Open {
    double end;
    Average average;
  };

  // While a camera is down, neither the last mean nor one of the frames before may pass for current. Its
  // few bad rows would not outvote those frames.
  bool is_blind(const Context& context) {
    if (!live_ || !context.sample.time_s) return false;
    if (context.verdict.quality != Quality::bad) {
      bad_since_s_.reset();
      return false;
    }
    if (!bad_since_s_ || *context.sample.time_s < *bad_since_s_) {
      bad_since_s_ = context.sample.time_s;
      said_blind_s_ = -HUGE_VAL;
    }
    return *context.sample.time_s - *bad_since_s_ >= kBlindAfterS;
  }

  bool live_ = false;
  bool flags_filling_ = false;
  std::string not_full_;
  bool filled_ = false;
  std::optional<double> bad_since_s_;
  double said_blind_s_ = 0;
  Columns columns_;
  std::size_t first_mean_ = 0;
  double length_ = 0;
  double step_ = 0;
  std::deque<Open> open_;
  long seen_ = 0;
  double next_window_ = 0;
  double start_s_ = 0;
};

OREFLOW_NODE(Window, "filter.window",
             "Averages every column over a window of samples or time, and skips until one is full");

}  // namespace
}  // namespace oreflow::filters
