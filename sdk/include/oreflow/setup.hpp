#pragma once

#include <functional>
#include <oreflow/param.hpp>
#include <oreflow/record.hpp>
#include <oreflow/sample.hpp>
#include <string>
#include <vector>

namespace oreflow {

// A trait is a fact that holds for everything downstream of the node that adds it.
inline constexpr std::string_view kCalibrated = "calibrated";  // frames have mm_per_px
inline constexpr std::string_view kLive = "live";              // the source is paced and endless
inline constexpr std::string_view kSimulated = "simulated";    // the source is a simulator

// A node's wish to hear a record output of another line.
struct Subscription {
  std::string line;
  std::string port;
  std::vector<std::string> columns;
  // Called in order for each sample, with those columns; with null for a skip.
  std::function<void(const Sample&, const Record*, const Verdict&)> on_sample;
  std::function<void()> on_end;
};

// What a node learns and declares while its graph is checked.
struct Setup {
  struct Claim {
    std::string path;
    Location where;
  };

  std::string node_name;
  Columns input_columns;  // of the Record input: the columns of all its edges, side by side
  std::vector<std::string> traits;

  Columns output_columns;  // those declared as members come first
  // How far back a window reaches, beyond its input's reach. Folds are kept that far apart.
  std::size_t lookback_samples = 0;
  double lookback_s = 0;
  std::vector<Claim> claims;
  std::vector<Subscription> subscriptions;
  // Set by a node whose operator() is not const, but which keeps no state with these parameters.
  bool stateless = false;
  // Set by a node that gives its input columns again, only averaged over time.
  bool averages = false;

  bool has_trait(std::string_view trait) const;
  void add_trait(std::string_view trait);
  // The position of an input column. A misspelt one is blamed on the parameter that named it.
  std::size_t input_column(const std::string& name, const ParamBase& named_by) const;
  // Adds a column to the node's record, and gives its position.
  std::size_t add_column(ColumnInfo column);
  // Says that the node writes this file or folder ("-" is standard output). Two writers are refused.
  void claim(std::string path, const ParamBase& named_by);
};

}  // namespace oreflow
