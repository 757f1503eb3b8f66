#include <algorithm>
#include <cmath>
#include <deque>
#include <oreflow/node.hpp>

namespace oreflow::paper_features {
namespace {

struct SizeTrend : Node {
  Param<std::vector<std::string>> of{this, "of", std::vector<std::string>{"size_mu", "size_sigma"},
                                     "the columns to follow"};
  Param<int> frames{this, "frames", 7, {2, 1000}, "length of a window; features.transit measures it"};
  Param<int> stride{this, "stride", 2, {1, 1000}, "frames from one window to the next"};
  Param<double> max_stability_factor{
      this, "max_stability_factor", 3, {1, 1000}, "above it the result is uncertain", Scope::site};

  Column core{this, "core_feature", "the values of every frame in the window, oldest first",
              ColumnKind::vector};
  Column change{this, "change_factor", "mean Euclidean distance between the values of neighbouring frames"};
  Column stability{this, "stability_factor",
                   "largest such distance over their mean: 1 where all are alike, high after a jump"};

  void prepare(Setup& setup) override {
    if (of->empty()) of.reject("name at least one column");
    for (const std::string& name : *of) {
      sources_.push_back(setup.input_column(name, of));
      if (setup.input_columns[sources_.back()].kind != ColumnKind::number)
        of.reject("'" + name + "' is not a number");
    }
    setup.lookback_samples = *frames;
  }

  void reset() override {
    window_.clear();
    seen_ = 0;
  }

  // A window never spans a gap: after one it fills anew.
  std::optional<Record> operator()(const Record& record, Context& context) {
    if (context.after_error) reset();
    Entry entry{{}, context.verdict};
    for (const std::size_t source : sources_)
      if (const auto value = record[source].number()) entry.values.push_back(*value);
    if (entry.values.size() < sources_.size() || context.verdict.quality == Quality::bad) {
      reset();
      context.flag(Quality::uncertain, "no sizes to follow");
      return Record();
    }
    window_.push_back(std::move(entry));
    if (++seen_ > *frames) window_.pop_front();
    if (seen_ < *frames || (seen_ - *frames) % *stride != 0) return std::nullopt;
    return summarise(context);
  }

 private:
  struct Entry {
    std::vector<double> values;
    Verdict verdict;
  };

  static double distance(const Entry& from, const Entry& to) {
    double length = 0;
    for (std::size_t i = 0; i < from.values.size(); ++i)
      length = std::hypot(length, to.values[i] - from.values[i]);
    return length;
  }

  Record summarise(Context& context) const {
    std::vector<double> values;
    double sum = 0;
    double largest = 0;
    for (std::size_t i = 0; i < window_.size(); ++i) {
      values.insert(values.end(), window_[i].values.begin(), window_[i].values.end());
      context.verdict.inherit(window_[i].verdict);
      const double step = i == 0 ? 0 : distance(window_[i - 1], window_[i]);
      sum += step;
      largest = std::max(largest, step);
    }
    const double mean = sum / (*frames - 1);
    const double factor = mean > 0 ? largest / mean : 1;  // a still window's steps are all alike
    if (factor > *max_stability_factor) context.flag(Quality::uncertain, "the bubble sizes jumped");
    return {{core, std::move(values)}, {change, mean}, {stability, factor}};
  }

  std::vector<std::size_t> sources_;
  std::deque<Entry> window_;
  long seen_ = 0;
};

OREFLOW_NODE(SizeTrend, "features.size_trend",
             "The zinc method's core feature, with its change and stability factors");

}  // namespace
}  // namespace oreflow::paper_features
