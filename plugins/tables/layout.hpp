#pragma once

#include <oreflow/table_reader.hpp>

#include "grid.hpp"

namespace oreflow::tables {

// One column of a grid whose rows are all data.
struct Cells {
  const Grid& grid;
  std::size_t column;

  std::size_t size() const { return grid.rows.size(); }
  std::string_view operator[](std::size_t row) const { return grid.cell(grid.rows[row], column); }
  std::size_t line(std::size_t row) const { return grid.rows[row].line; }
};

// Finds the table in a grid, and leaves only its data rows there. Gives `table` its lines and its named
// columns, still without values. Returns where each of those stands in the grid.
std::vector<Cells> lay_out(Grid& grid, Table& table);

}  // namespace oreflow::tables
