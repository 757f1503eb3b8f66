#include <algorithm>
#include <map>
#include <numeric>
#include <oreflow/node.hpp>

#include "imageio/formats.hpp"
#include "text_table.hpp"
#include "timezone/time_zone.hpp"

namespace oreflow::sinks {
namespace {

// Samples that follow each other within one shift.
struct Period {
  struct Votes {
    std::size_t samples = 0;
    Record example;
  };

  Sample first;
  Sample last;
  std::string shift;
  std::map<std::string, Votes> by_state;
  std::vector<double> assays;

  const std::pair<const std::string, Votes>& commonest() const {
    return *std::ranges::max_element(by_state, {}, [](const auto& entry) { return entry.second.samples; });
  }

  void append(const Period& later) {
    last = later.last;
    for (const auto& [state, votes] : later.by_state)
      by_state[state] = {by_state[state].samples + votes.samples, votes.example};
    assays.insert(assays.end(), later.assays.begin(), later.assays.end());
  }
};

struct ShiftLog : Node {
  Param<std::string> path{this, "path", "", "CSV file to write; without one the node does nothing",
                          Scope::site};
  Param<std::string> by{this, "by", "class", "the column that names the state", Scope::site};
  Param<std::vector<std::string>> columns{this, "columns", std::vector<std::string>{},
                                          "columns that go with the state, such as its advice", Scope::site};
  Param<std::string> assay{this, "assay", "",
                           "a column whose new values are averaged over each period, as measured_NAME",
                           Scope::site};
  Param<double> interval_s{this,
                           "interval_s",
                           60,
                           {1e-3, 86'400},
                           "each interval takes its commonest state; without times, each clip does",
                           Scope::site};
  Param<Setting> shifts{this, "shifts", Setting{}, "name: the clock time at which it starts, such as '08:00'",
                        Scope::site};
  Param<std::string> time_zone{this, "time_zone", "", "of the plant's clock; by default the machine's",
                               Scope::site};

  void prepare(Setup& setup) override {
    state_ = setup.input_column(*by, by);
    if (setup.input_columns[state_].kind != ColumnKind::text) by.reject("'" + *by + "' is not a text column");
    if (!assay->empty()) assay_ = setup.input_column(*assay, assay);
    for (const std::string& name : *columns) positions_.push_back(setup.input_column(name, columns));
    for (std::size_t i = 0; i < shifts->keys.size(); ++i) add_shift(shifts->keys[i].text, shifts->items[i]);
    zone_ = TimeZone(time_zone);
    live_ = setup.has_trait(kLive);
    if (path->empty()) return;
    if (const std::string extension = imageio::extension_of(*path); !extension.empty() && extension != ".csv")
      path.reject("a shift log cannot be written as " + extension + " (use .csv)");
    setup.claim(*path, path);
  }

  void start() override {
    if (path->empty()) return;
    std::vector<std::string> names{"shift", "from", "to", "source", *by, "samples", "agreement"};
    names.insert(names.end(), columns->begin(), columns->end());
    if (!assay->empty()) names.push_back("measured_" + *assay);
    writer_ = open_text_table(*path, csv_format(names), live_, host());
  }

  void operator()(const Record& record, Context& context) {
    const std::string* state = record[state_].text();
    if (!writer_ || state == nullptr || context.verdict.quality == Quality::bad) return;
    const Sample& sample = context.sample;
    const std::string shift = shift_of(sample);
    if (interval_ && (shift != interval_->shift || !within(interval_->first, sample, *interval_s)))
      end_interval();
    if (!interval_) interval_ = Period{.first = sample, .shift = shift};
    interval_->last = sample;
    Period::Votes& votes = interval_->by_state[*state];
    if (votes.samples++ == 0) votes.example = record;
    // A value that is repeated until the next assay is one assay, and belongs to the period that it came in.
    const std::optional<double> value = record[assay_].number();
    if (std::exchange(latest_assay_, value) != value && value) interval_->assays.push_back(*value);
  }

  void finish(bool succeeded) override {
    if (!writer_) return;
    if (interval_) end_interval();
    if (period_) write(*period_);
    std::exchange(writer_, nullptr)->finish(succeeded);
  }

 private:
  void add_shift(const std::string& name, const Setting& start) {
    std::string clock = start.text.size() == 4 ? "0" + start.text : start.text;
    const bool well_formed = clock.size() == 5 && clock[2] == ':' &&
                             std::ranges::count_if(clock, [](char c) { return c >= '0' && c <= '9'; }) == 4;
    if (!well_formed || clock >= "24" || clock[3] > '5')
      throw SettingError(start.where, "expected a clock time, such as '08:00'");
    if (!shift_starts_.emplace(std::move(clock), name).second)
      throw SettingError(start.where, "two shifts start at this time");
  }

  // Before the day's first shift, yesterday's last goes on.
  std::string shift_of(const Sample& sample) const {
    if (shift_starts_.empty() || !sample.time_s || !sample.wall_clock) return "";
    const std::string stamp = zone_.text(*sample.time_s);
    const auto next = shift_starts_.upper_bound(stamp.substr(stamp.find('T') + 1, 5));
    return std::prev(next == shift_starts_.begin() ? shift_starts_.end() : next)->second;
  }

  static bool within(const Sample& earlier, const Sample& later, double seconds) {
    if (!earlier.time_s || !later.time_s) return earlier.clip == later.clip;
    constexpr double kRoundingS = 1e-6;
    return *later.time_s >= *earlier.time_s && *later.time_s - *earlier.time_s + kRoundingS < seconds;
  }

  // A period goes on while the state and the shift stay, and no whole interval lacks samples.
  void end_interval() {
    if (period_ && period_->shift == interval_->shift &&
        period_->commonest().first == interval_->commonest().first &&
        within(period_->last, interval_->first, 2 * *interval_s)) {
      period_->append(*interval_);
    } else {
      if (period_) write(*period_);
      period_ = std::move(interval_);
    }
    interval_.reset();
  }

  void write(const Period& period) {
    const auto time_of = [&](const Sample& sample) {
      return sample.time_s && sample.wall_clock ? Cell(zone_.text(*sample.time_s)) : sample.time_s;
    };
    const auto& [state, votes] = period.commonest();
    double samples = 0;
    for (const auto& entry : period.by_state) samples += entry.second.samples;
    std::vector<Cell> cells{period.shift.empty() ? Cell() : period.shift,
                            time_of(period.first),
                            time_of(period.last),
                            period.first.source,
                            state,
                            samples,
                            votes.samples / samples};
    for (const std::size_t position : positions_) cells.push_back(votes.example[position]);
    if (!assay->empty())
      cells.emplace_back(std::accumulate(period.assays.begin(), period.assays.end(), 0.0) /
                         period.assays.size());
    std::vector<const Cell*> row(cells.size());
    std::iota(row.begin(), row.end(), cells.data());
    writer_->write(row, true);
  }

  std::size_t state_ = 0;
  std::size_t assay_ = Record::kAbsent;
  std::vector<std::size_t> positions_;
  std::map<std::string, std::string> shift_starts_;  // "08:00" to its name
  TimeZone zone_;
  bool live_ = false;
  std::optional<Period> interval_;
  std::optional<Period> period_;
  std::optional<double> latest_assay_;
  std::unique_ptr<RowWriter> writer_;
};

OREFLOW_NODE(ShiftLog, "sink.shift_log",
             "Writes one row for each period of one state, with the assays of that period");

}  // namespace
}  // namespace oreflow::sinks
