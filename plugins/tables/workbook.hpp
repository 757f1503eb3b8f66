#pragma once

#include "grid.hpp"

namespace oreflow::tables {

struct Sheet {
  std::string name;
  Grid grid;  // dates and times are spelt as in ISO 8601, and a cell shown as 12.5% holds 12.5
  bool hidden = false;
};

// The sheets of an xlsx file, hidden ones last.
std::vector<Sheet> read_workbook(const std::string& path);

}  // namespace oreflow::tables
