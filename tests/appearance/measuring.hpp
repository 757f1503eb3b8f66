#pragma once

#include <oreflow/frame.hpp>
#include <oreflow/testing.hpp>

namespace oreflow::testing {

// All the numbers in a node's record.
inline std::vector<double> features(const char* type, const Frame& frame, const std::string& params = "{}") {
  const Result result = Harness(type, params)(frame);
  std::vector<double> values;
  for (const ColumnInfo& column : result.columns) {
    const Cell& cell = result[column.name];
    if (cell.number()) values.push_back(*cell.number());
    if (cell.vector()) values.insert(values.end(), cell.vector()->begin(), cell.vector()->end());
  }
  return values;
}

}  // namespace oreflow::testing
