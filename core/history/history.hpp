// A line's history, for any thread or process, whether the line runs or not.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <oreflow/record.hpp>
#include <oreflow/sample.hpp>

namespace oreflow::history {

// Times are seconds from the Unix epoch, kept to the millisecond. The start belongs to it, the end does not.
struct Period {
  double from_s = -1e12;
  double to_s = 1e12;
};

using Names = std::vector<std::string>;

struct Column : ColumnInfo {
  std::string node;
  bool only_learned_from = false;
};

// A line from one start to the next, and how it measured.
struct Run {
  struct Node {
    std::string type;
    int version = 1;
    std::map<std::string, std::string> settings;  // those that shape features
    std::vector<std::string> inputs;              // "node.output", or "the source", as a model has them
    std::map<std::string, std::string> site_settings;
  };

  std::int64_t id = 0;
  Period period;  // holds its samples, and no other run's
  std::string graph;
  std::string model;
  std::vector<Column> columns;
  std::map<std::string, Node> nodes;
};

// One sample. Its time_s is its place in the history: on the wall clock, and later than the one before.
struct Entry {
  Sample sample;
  Verdict verdict;
  std::int64_t run = 0;
  Record cells;  // in the order asked for. Vectors are kept for only some samples.
  std::vector<std::optional<Quality>> qualities;  // empty where the column gave nothing, or was not there
};

// Bad values are left out. An angle's mean is taken round the circle.
struct ColumnSummary {
  std::uint64_t count = 0;  // values used; with none, the rest is empty
  std::uint64_t good = 0;   // of them; the others were uncertain
  Cell mean;                // a number, a vector, or the text that held longest
  std::optional<double> least;
  std::optional<double> most;
  std::map<std::string, double> seconds_in;  // each text value
};

struct Summary {
  Period period;
  std::array<std::uint64_t, 3> samples{};  // by Quality. None at all is a gap.
  std::array<double, 3> seconds{};         // by Quality
  Verdict verdict;                         // as an Average's
  std::array<bool, 4> origins{};           // by Origin: whether any sample had it
  std::vector<ColumnSummary> columns;      // in the order asked for

  std::uint64_t sample_count() const { return samples[0] + samples[1] + samples[2]; }
};

struct PastAlarm {
  std::string name;
  std::string message;
  double raised_s = 0;
  std::optional<double> acknowledged_s;
  std::string acknowledged_by;
  std::optional<double> cleared_s;  // also by the line's end
};

struct Assay {
  std::int64_t id = 0;  // 0 for a new one
  std::string name;
  double value = 0;
  Period period;  // as the laboratory has it, with no lag; a grab sample's has no length
  std::string who;
};

// A stretch of time that somebody has marked with a state.
struct Label {
  std::int64_t id = 0;  // 0 for a new one
  Period period;
  std::string state;
  std::string who;
};

// What a model said, such as one in shadow.
struct Estimate {
  double time_s = 0;
  Cell value;  // a number or a text
  Quality quality = Quality::good;
};

struct Picture {
  double time_s = 0;
  std::string jpeg;
};

class Database;

// One connection, for one thread at a time. It is cheap to open, and never holds up the line. A line without
// a history reads as empty, and so does a column that it never had. Wrong arguments throw
// std::invalid_argument; other failures throw std::runtime_error, with the file and the cause.
class History {
 public:
  static constexpr int kMaxPoints = 5000;

  // See StateFolder::line.
  explicit History(std::filesystem::path line_folder);
  History(History&& other) noexcept;
  ~History();

  // From the first moment that is still kept, in any detail, to just after the last sample.
  std::optional<Period> extent();
  // The same for single samples, which the size cap drops first.
  std::optional<Period> sample_extent();
  // The latest run's, then those that only earlier runs had.
  std::vector<Column> columns();
  std::vector<Run> runs(Period period = {});

  // In order and in constant memory, until `visit` returns false.
  void samples(Period period, const Names& columns, const std::function<bool(const Entry&)>& visit);
  // Exact where samples are still kept. Elsewhere its ends move to the nearest roll-up's.
  Summary summary(Period period, const Names& columns);
  // Of the intervals that have samples. They are counted from period.from_s, or from the epoch if the period
  // is open. Where the detail is gone, a roll-up counts for the interval that holds its middle.
  void summaries(Period period, double interval_s, const Names& columns,
                 const std::function<bool(const Summary&)>& visit);
  // At most `points` equal, round intervals that cover the period, gaps included.
  std::vector<Summary> trend(Period period, int points, const Names& columns);

  // These give what overlaps the period, oldest first. Of more alarms than `most`, the latest.
  std::vector<PastAlarm> alarms(Period period = {}, std::size_t most = 10'000);
  std::vector<Assay> assays(Period period = {});
  std::vector<Label> labels(Period period = {});
  std::vector<Estimate> estimates(const std::string& model, Period period = {});
  std::vector<double> picture_times(Period period = {});
  std::optional<Picture> picture_near(double time_s);

  // Adds one, or changes the one with that id, and gives the id. A new assay replaces one of the same name
  // and period, so a sheet may be loaded twice.
  std::int64_t save(const Assay& assay);
  std::int64_t save(const Label& label);
  void save(const std::vector<Assay>& assays);  // all or none
  void save(const std::string& model, const std::vector<Estimate>& estimates);
  // False where there is none.
  bool remove_assay(std::int64_t id);
  bool remove_label(std::int64_t id);

 private:
  Database& reading();
  Database& writing();

  std::filesystem::path folder_;
  std::unique_ptr<Database> database_;
};

}  // namespace oreflow::history
