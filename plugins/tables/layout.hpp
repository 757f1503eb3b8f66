#pragma once

#include <oreflow/table_reader.hpp>

#include "grid.hpp"

namespace oreflow::tables {

// What the top of a file says about the columns below it. All by position in the grid.
struct Layout {
  std::size_t line = 0;  // of the names
  std::vector<std::string> headers;
  std::vector<std::string> groups;  // from the row above, if there is one
  std::vector<bool> holds_values;   // numbers or dates

  std::size_t named_columns() const { return headers.size() - std::ranges::count(headers, ""); }
};

// Whether a cell is a number, a date or a time.
bool is_value(std::string_view cell);

// Finds the table in a file's first batch, and leaves only the rows below its names and units there.
Layout lay_out(Grid& grid, std::vector<std::string>& notes);

// Gives the table a named column, still without values, for each of those positions.
void name_columns(const Layout& layout, const std::vector<std::size_t>& positions, Table& table);

}  // namespace oreflow::tables
