#pragma once

#include "archive.hpp"
#include "cell_format.hpp"
#include "cells.hpp"
#include "grid.hpp"

namespace oreflow::tables {

// An xlsx file: its sheets, and what their cells refer to.
struct Workbook {
  struct Sheet {
    std::string name;
    std::string member;
  };

  explicit Workbook(const std::string& path);

  Archive archive;
  std::vector<Sheet> sheets;  // hidden ones last
  Texts strings;
  std::vector<CellFormat> styles;
  bool counts_from_1904 = false;
};

// Dates and times are spelt as in ISO 8601, and a cell shown as 12.5% holds 12.5. One sheet is open at a
// time.
std::unique_ptr<RowSource> open_sheet(Workbook& book, const Workbook::Sheet& sheet);

}  // namespace oreflow::tables
