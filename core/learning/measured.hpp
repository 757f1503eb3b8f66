#pragma once

#include <map>
#include <numeric>
#include <oreflow/port.hpp>
#include <oreflow/record.hpp>
#include <oreflow/sample.hpp>

namespace oreflow::core {

// One record output for one sample.
struct Reading {
  std::shared_ptr<const Record> record;  // null for a skip or an error
  Verdict verdict;
};

struct Track {
  Columns columns;
  std::vector<Reading> readings;
};

// What the untrained part of a graph made of the data. It holds records, never frames.
struct Measured {
  std::vector<Sample> samples;
  std::map<std::string, Track> tracks;  // by "node.output", a reading for each sample
  // How far the graph's windows reach back.
  std::size_t lookback_samples = 0;
  double lookback_s = 0;
};

// Positions in Measured::samples, rising.
using Rows = std::vector<std::size_t>;

inline Rows all_rows(std::size_t count) {
  Rows rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace oreflow::core
