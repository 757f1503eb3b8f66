// What is known to be true of each sample, wherever that came from.
#pragma once

#include <cmath>
#include <oreflow/table_reader.hpp>
#include <oreflow/trainable.hpp>
#include <set>

#include "learning/measured.hpp"
#include "log.hpp"

namespace oreflow::core {

struct LabelOptions {
  std::string table;   // --labels
  std::string target;  // --target
  std::optional<Task> task;
  std::optional<double> lag_s;  // from when the froth is seen to when it is sampled
  std::optional<double> interval_s;
  TableReader::Options reading;
};

// The time that one row of labels describes.
struct Stretch {
  double start_s;
  double end_s;
  std::size_t row;
};

// Entries (folders, or rows of a table), and which samples each describes.
struct Matches {
  static constexpr std::size_t kNone = SIZE_MAX;

  std::string origin;  // for messages
  std::string target;
  std::vector<Cell> values;                           // by entry
  std::map<std::string, std::vector<double>> assays;  // other numbers, by entry
  std::vector<std::size_t> entry_of;                  // by sample
  // Set where an entry describes a stretch of time, over which the features are averaged: its usual length.
  std::optional<double> window_s;
};

struct Labels {
  Task task = Task::classification;
  std::string target;
  std::vector<std::string> classes;
  std::vector<double> truth;  // by sample: a number or a position in `classes`; NaN where unlabelled
  std::map<std::string, std::vector<double>> assays;

  bool has(std::size_t sample) const { return !std::isnan(truth[sample]); }
  // Of a class, in any letter case; the number of classes where there is none of that name.
  double position_of(const std::string& name) const;
};

// The first-level folder of each sample is its class. Those in "unlabelled" or in no folder have none.
// Where none is one of the `known` classes, the nearest folder in the path of `input` that is labels them
// all.
Matches match_folders(const std::vector<Sample>& samples, const std::string& target, const std::string& input,
                      const std::vector<std::string>& known);
// From a column of the source's own record. `assays` names the other columns to keep.
Matches match_record(const Track& track, const std::string& target, const std::set<std::string>& assays);
// Makes one entry of each run of equal values, where most rows of a timed table repeat the row before.
void merge_repeated_assays(const std::vector<Sample>& samples, Matches& matches);

// The first of `preferred` and then of the usual names that `columns` has; empty if none.
std::string usual_target(const std::vector<std::string>& columns, const std::string& preferred);
// For a graph that can do either. Text is classes. Numbers are estimated where the graph would `rather`;
// otherwise a few whole ones are classes too.
Task likely_task(const Matches& matches, Task rather);
// Throws where the values do not fit the task, or no sample has one.
Labels make_labels(const Matches& matches, Task task);

std::string lower_case(std::string text);
double median(std::vector<double> values);

}  // namespace oreflow::core
