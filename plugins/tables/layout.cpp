#include "layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "moment.hpp"
#include "number.hpp"
#include "text.hpp"

namespace oreflow::tables {
namespace {

using Row = Grid::Row;

// The top of a grid: which rows look like names and which like data.
class Survey {
 public:
  explicit Survey(const Grid& grid) : grid_(grid), rows_(std::min(grid.rows.size(), kRowsSurveyed)) {
    // Titles and details of the export lie above, so the lower half shows what data looks like.
    std::vector<int> lead_of_values;
    for (std::size_t row = rows_ / 2; row < rows_; ++row) {
      const std::size_t width = std::min<std::size_t>(grid.rows[row].width, kMaxColumns);
      lead_of_values.resize(std::max(lead_of_values.size(), width));
      widest_ = std::max(widest_, grid.filled_cells(grid.rows[row]));
      for (std::size_t column = 0; column < width; ++column)
        if (!is_missing_number(cell(row, column)))
          lead_of_values[column] += is_value(cell(row, column)) ? 2 : -1;
    }
    for (const int lead : lead_of_values) holds_values_.push_back(lead > 0);
  }

  const std::vector<bool>& columns_of_values() const { return holds_values_; }

  std::size_t header() const {
    std::size_t best = rows_;
    for (std::size_t row = 0; row < rows_; ++row) {
      const bool is_data =
          best < rows_ && !is_names(row) && filled(row) >= (is_short(best) ? widest_ : filled(best));
      if (is_data && widest_ > 2) break;
      if (is_names(row) && (best == rows_ || is_better(row, best))) best = row;
    }
    if (best == rows_ || is_below_data(best))
      throw LineError(grid_.rows[0].line, "no row of column names above the values: add one");
    return best;
  }

  bool is_units(std::size_t row) const {
    if (row >= rows_) return false;
    std::set<std::string_view> units;
    bool has_sign = false;
    bool has_label = false;
    bool only_dashes = true;
    for (std::size_t column = 0; column < grid_.rows[row].width; ++column) {
      const std::string_view text = cell(row, column);
      only_dashes &= text.find_first_not_of('-') == std::string_view::npos;
      if (is_missing_number(text)) continue;
      if (is_value(text)) return false;
      if (!holds_values(column) && std::ranges::any_of(text, is_digit)) return false;
      if (!holds_values(column)) has_label = true;
      if (holds_values(column)) units.insert(text);
      if (holds_values(column) && text.find_first_of("%/([") != std::string_view::npos) has_sign = true;
    }
    return only_dashes || has_sign || units.size() > (has_label ? 1 : 0);
  }

 private:
  std::string_view cell(std::size_t row, std::size_t column) const {
    return grid_.cell(grid_.rows[row], column);
  }
  std::size_t filled(std::size_t row) const { return grid_.filled_cells(grid_.rows[row]); }
  bool holds_values(std::size_t column) const {
    return column < holds_values_.size() && holds_values_[column];
  }

  // Names may be numbers, where most are not or where they count the columns.
  bool is_names(std::size_t row) const {
    if (2 * filled(row) <= widest_) return false;
    std::size_t words = 0;
    std::size_t values = 0;
    bool counts = true;
    for (std::size_t column = 0; column < grid_.rows[row].width; ++column) {
      const std::string_view text = cell(row, column);
      if (text.empty() || !holds_values(column)) continue;
      if (is_value(text))
        counts &= text == std::to_string(values++);
      else if (!is_missing(text))
        ++words;
    }
    return values == 0 || words >= values || (counts && values > 2);
  }

  bool is_better(std::size_t row, std::size_t above) const {
    if (filled(row) < filled(above)) return false;
    if (is_short(above)) return filled(row) > filled(above);
    if (cell(above, grid_.first_filled(grid_.rows[above])).ends_with(':')) return has_values();
    if (row == above + 1 && (has_repeats(above) || is_words_over_values(row))) return has_values();
    // Details of the export are pairs of cells, and so as wide as a table of two columns.
    const bool after_gap = grid_.rows[row].line > grid_.rows[row - 1].line + 1;
    return widest_ == 2 && after_gap && has_values() && !has_missing_sign(row);
  }

  // Too long for units, and too varied for a remark such as "redo".
  bool is_words_over_values(std::size_t row) const {
    bool has_long_word = false;
    for (std::size_t column = 0; column < grid_.rows[row].width; ++column) {
      const std::string_view text = cell(row, column);
      if (is_unit(text) || text.find_first_of("/:([") != std::string_view::npos) return false;
      has_long_word |= text.size() > 4;
    }
    return has_long_word && is_units(row);
  }

  // Of a title or a row of groups. The column of row numbers that pandas writes has no name.
  bool is_short(std::size_t row) const { return filled(row) + (cell(row, 0).empty() ? 1 : 0) < widest_; }
  bool has_values() const { return std::ranges::count(holds_values_, true) > 0; }
  bool has_repeats(std::size_t row) const {
    for (std::size_t column = 1; column < grid_.rows[row].width; ++column)
      if (!cell(row, column).empty() && cell(row, column) == cell(row, column - 1)) return true;
    return false;
  }
  bool has_missing_sign(std::size_t row) const {
    return is_missing_number(cell(row, 0)) || is_missing_number(cell(row, 1));
  }
  bool is_below_data(std::size_t row) const {
    return row > 0 && widest_ > 2 && filled(row - 1) >= widest_ && !is_names(row - 1);
  }

  const Grid& grid_;
  std::size_t rows_;
  std::size_t widest_ = 0;
  std::vector<bool> holds_values_;
};

// One column in which names and values take turns, as settings are exported, is a table of one row.
void turn_pairs_into_row(Grid& grid, std::vector<std::string>& notes) {
  const std::size_t count = grid.rows.size();
  if (count < 4 || count > kRowsSurveyed || count % 2 != 0) return;
  Grid turned;
  std::set<std::string_view> names;
  for (const bool values : {false, true}) {
    for (std::size_t row = values ? 1 : 0; row < count; row += 2) {
      const std::string_view cell = grid.cell(grid.rows[row], 0);
      if (grid.rows[row].width != 1 || is_value(cell) != values) return;
      if (!values && (is_missing_number(cell) || !names.insert(cell).second)) return;
      turned.add_cell(cell, grid.holds_number(grid.rows[row], 0));
    }
    turned.end_row(grid.rows[values ? 1 : 0].line);
  }
  grid = std::move(turned);
  notes.emplace_back("names and values take turns down one column, and are read as one row");
}

// How a laboratory's certificate begins its rows between the names and the samples.
bool describes_assays(std::string_view first_cell) {
  return is_one_of(
      column_name(first_cell),
      " unit units method scheme lod loq lor mdl detection detection_limit lower_limit upper_limit ");
}

std::vector<std::string> cells_of(const Grid& grid, const Row& row) {
  std::vector<std::string> cells(row.width);
  for (std::size_t column = 0; column < cells.size(); ++column) cells[column] = grid.cell(row, column);
  return cells;
}

bool begins_like_own_output(const Table& table) {
  static constexpr std::array<std::string_view, 5> kOwn{"frame", "time", "source", "quality", "reason"};
  return table.columns.size() >= kOwn.size() &&
         std::ranges::equal(kOwn, std::span(table.columns).first(kOwn.size()), {}, {}, &TableColumn::header);
}

}  // namespace

bool is_value(std::string_view cell) { return parse_number(cell) || parse_moment(cell); }

Layout lay_out(Grid& grid, std::vector<std::string>& notes) {
  if (grid.rows.empty()) throw std::runtime_error("it is empty");
  turn_pairs_into_row(grid, notes);
  const Survey survey(grid);
  const std::size_t top = survey.header();
  const Row header = grid.rows[top];
  if (header.width > kMaxColumns)
    throw LineError(header.line, fmt::format("more than {} columns", kMaxColumns));
  Layout layout{header.line, cells_of(grid, header), {}, survey.columns_of_values()};
  if (top > 0) {
    const Row above = grid.rows[top - 1];
    if (above.line + 1 == header.line && grid.filled_cells(above) > 1) layout.groups = cells_of(grid, above);
    notes.push_back(fmt::format("the column names are those of line {}", header.line));
  }
  std::size_t first = top + 1;
  if (survey.is_units(first))
    notes.push_back(fmt::format("line {} is read as units", grid.rows[first++].line));
  for (;
       first < std::min(grid.rows.size(), kRowsSurveyed) && describes_assays(grid.cell(grid.rows[first], 0));
       ++first)
    notes.push_back(fmt::format("line {} describes the columns, and is not data", grid.rows[first].line));
  grid.rows.erase(grid.rows.begin(), grid.rows.begin() + first);
  if (grid.rows.empty()) throw LineError(header.line, "there are no rows below the column names");
  return layout;
}

// A name that comes twice takes the group above it ("feed_zn"), or else a number.
void name_columns(const Layout& layout, const std::vector<std::size_t>& positions, Table& table) {
  const auto cell = [](const std::vector<std::string>& row, std::size_t position) {
    return position < row.size() ? row[position] : "";
  };
  std::map<std::string, int> uses;
  for (const std::size_t position : positions) {
    const std::string header = cell(layout.headers, position);
    table.columns.push_back({.name = column_name(header), .header = header});
    ++uses[table.columns.back().name];
  }
  std::set<std::string> taken;
  std::map<std::string, int> copies;
  std::string group;
  for (std::size_t column = 0; column < positions.size(); ++column) {
    std::string& name = table.columns[column].name;
    const std::string above = column_name(cell(layout.groups, positions[column]));
    if (!above.empty()) group = above;
    if (name.empty())
      name = above.empty() ? fmt::format("column_{}", positions[column] + 1) : above;
    else if (uses[name] > 1 && !group.empty())
      name = fmt::format("{}_{}", group, name);
    const std::string stem = name;
    while ((name != stem && uses.contains(name)) || !taken.insert(name).second)
      name = fmt::format("{}_{}", stem, ++copies[stem] + 1);
    if (name != stem)
      table.notes.push_back(
          fmt::format("column {} is called {}, as {} is taken", positions[column] + 1, name, stem));
  }
  table.from_oreflow = begins_like_own_output(table);
}

}  // namespace oreflow::tables
