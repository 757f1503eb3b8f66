#include "body.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

#include <utility>

#include "text.hpp"
#include "times.hpp"

namespace oreflow::tables {
namespace {

using Row = Grid::Row;
constexpr std::size_t kCellsPerTask = 8192;
constexpr std::string_view kTotals =
    " total totals totales subtotal sub_total grand_total sum average avg mean median min max minimum "
    "maximum "
    "std std_dev stdev promedio summe gesamt mittelwert moyenne 合计 总计 小计 平均 平均值 итого всего "
    "среднее ";

// The rows below the names, which come in batches.
class Body {
 public:
  Body(const Layout& layout, const RowSource& source, bool keep_texts, Table& table)
      : layout_(layout),
        named_columns_(layout.named_columns()),
        source_(source),
        keep_texts_(keep_texts),
        table_(table),
        scans_(layout.headers.size()) {
    for (std::size_t column = 0; column < scans_.size(); ++column)
      if (const std::string& header = layout.headers[column]; !header.empty())
        scans_[column].emplace(0, keep_texts || may_name_times(column_name(header)));
  }

  // Leaves the batch's data rows in it, and gets ready to scan them. Rows that may turn out to be the
  // footer are held back until data follows them.
  void sift(Grid& batch) {
    std::erase_if(batch.rows,
                  [&](const Row& row) { return repeats_header(batch, row) || is_subtotal(batch, row); });
    auto end = batch.rows.end();
    while (end != batch.rows.begin() && (is_remark(batch, end[-1]) || has_total_word(batch, end[-1]))) --end;
    if (end != batch.rows.begin()) release_held_rows();
    std::for_each(end, batch.rows.end(), [&](const Row& row) { held_.add_row(batch, row); });
    batch.rows.erase(end, batch.rows.end());
    admit(batch);
  }

  // Touches neither the source nor the table, so that the next batch may be read meanwhile.
  void scan(const Grid& batch) {
    const tbb::blocked_range<std::size_t> all(0, scans_.size(), 1 + kCellsPerTask / (batch.rows.size() + 1));
    tbb::parallel_for(all, [&](const auto& columns) {
      for (std::size_t column = columns.begin(); column < columns.end(); ++column)
        if (scans_[column]) scans_[column]->add(batch, column, expected_rows_);
    });
  }

  std::vector<ColumnScan> finish() {
    if (const std::size_t start = footer_start(); start < held_.rows.size()) {
      table_.notes.push_back(
          fmt::format("from line {} on are totals or remarks, not data", held_.rows[start].line));
      held_.rows.resize(start);
    }
    release_held_rows();
    if (table_.lines.empty()) throw LineError(layout_.line, "there are no rows below the column names");
    if (subtotals_.count > 0)
      table_.notes.push_back(fmt::format("line {}: {} is a total, not data{}", subtotals_.first_line,
                                         quoted(subtotals_.first_text), subtotals_.others()));
    std::vector<std::size_t> positions;
    std::vector<ColumnScan> scans;
    for (std::size_t column = 0; column < scans_.size(); ++column) {
      if (!scans_[column]) continue;
      positions.push_back(column);
      scans.push_back(std::move(*scans_[column]));
    }
    name_columns(layout_, positions, table_);
    return scans;
  }

 private:
  bool repeats_header(const Grid& grid, const Row& row) const {
    for (std::size_t column = 0; column < std::min<std::size_t>(row.width, layout_.headers.size()); ++column)
      if (grid.cell(row, column) != layout_.headers[column]) return false;
    return grid.filled_cells(row) == named_columns_;
  }

  // "Daily average" where the date or the number of a sample should be, anywhere in the table.
  bool is_subtotal(const Grid& grid, const Row& row) {
    const std::size_t column = grid.first_filled(row);
    const std::string_view first = grid.cell(row, column);
    if (static_cast<unsigned char>(first[0]) < 'A' || column >= layout_.holds_values.size() ||
        !layout_.holds_values[column] || !has_word(column_name(first), kTotals))
      return false;
    subtotals_.add(row.line, first);
    return true;
  }

  bool is_remark(const Grid& grid, const Row& row) const {
    return named_columns_ > 1 && grid.filled_cells(row) == 1 &&
           !is_value(grid.cell(row, grid.first_filled(row)));
  }

  static bool has_total_word(const Grid& grid, const Row& row) {
    return is_one_of(column_name(grid.cell(row, grid.first_filled(row))), kTotals);
  }

  // Where such words are labels, they are in the first row too, or come again.
  bool is_total(std::size_t held_row) const {
    const Row& row = held_.rows[held_row];
    if (!has_total_word(held_, row)) return false;
    const std::size_t column = held_.first_filled(row);
    const Texts none;
    const Texts& scanned =
        column < scans_.size() && scans_[column] && scans_[column]->texts ? *scans_[column]->texts : none;
    for (std::size_t above = 0; above < scanned.size() + held_row; ++above) {
      const std::string_view text =
          above < scanned.size() ? scanned[above] : held_.cell(held_.rows[above - scanned.size()], column);
      const bool is_first = above == 0 && scanned.size() == table_.lines.size();
      if (text == held_.cell(row, column) || (is_first && is_one_of(column_name(text), kTotals)))
        return false;
    }
    return true;
  }

  // Totals, and remarks below an empty line. The first row is data.
  std::size_t footer_start() const {
    std::size_t start = held_.rows.size();
    const std::size_t earliest =
        std::max<std::size_t>(table_.lines.empty() ? 1 : 0, start - std::min(start, kRowsSurveyed));
    for (std::size_t row = start; row-- > earliest;) {
      const Row& cells = held_.rows[row];
      const bool total = is_total(row);
      if (!total && !is_remark(held_, cells)) break;
      const std::size_t line_above = row > 0 ? held_.rows[row - 1].line : table_.lines.back();
      const std::string_view first = held_.cell(cells, held_.first_filled(cells));
      if (total || cells.line > line_above + 1 || first.find_first_of("#*`") == 0) start = row;
    }
    return start;
  }

  void release_held_rows() {
    if (held_.rows.empty()) return;
    admit(held_);
    scan(held_);
    held_.clear();
  }

  // In a CSV file, a row of another width has its cells in the wrong columns or was cut short.
  void check_width(const Grid& grid, const Row& row) {
    if (source_.separator == 0) return;
    for (std::size_t column = layout_.headers.size(); column < row.width; ++column)
      if (!grid.cell(row, column).empty())
        throw LineError(row.line, fmt::format("{} cells under {} column names: put quotation marks around "
                                              "a value with '{}' in it, or name the column",
                                              row.width, layout_.headers.size(), source_.separator));
    if (row.width < named_columns_ && !std::exchange(has_short_row_, true))
      table_.notes.push_back(
          fmt::format("line {} has only {} cells; the rest are empty", row.line, row.width));
  }

  // A column without a name begins with its first filled cell.
  void open_unnamed_columns(const Grid& grid, const Row& row) {
    if (columns_ == scans_.size() && row.width <= columns_) return;
    for (std::size_t column = 0; column < row.width; ++column) {
      if (grid.cell(row, column).empty() || (column < scans_.size() && scans_[column])) continue;
      check_cell_count(++columns_ * table_.lines.size(), source_.bytes, row.line);
      scans_.resize(std::max(scans_.size(), column + 1));
      scans_[column].emplace(table_.lines.size(), keep_texts_);
    }
  }

  void admit(const Grid& batch) {
    for (const Row& row : batch.rows) {
      check_width(batch, row);
      open_unnamed_columns(batch, row);
    }
    for (const Row& row : batch.rows) {
      table_.lines.push_back(row.line);
      check_cell_count(columns_ * table_.lines.size(), source_.bytes, row.line);
    }
    const std::size_t bytes_left = source_.bytes - std::min(source_.bytes_read, source_.bytes);
    const std::size_t rows_left = table_.lines.size() * bytes_left / (source_.bytes_read + 1);
    expected_rows_ = std::min(table_.lines.size() + rows_left * 21 / 20,
                              most_cells_in(source_.bytes) / std::max<std::size_t>(columns_, 1));
  }

  const Layout& layout_;
  std::size_t named_columns_;
  std::size_t columns_ = named_columns_;
  const RowSource& source_;
  bool keep_texts_;
  Table& table_;
  std::vector<std::optional<ColumnScan>> scans_;  // by position in the grid
  Grid held_;
  Sightings subtotals_;
  std::size_t expected_rows_ = 0;
  bool has_short_row_ = false;
};

}  // namespace

std::vector<ColumnScan> scan_table(RowSource& source, bool keep_texts, Table& table) {
  Grid batch;
  Grid next;
  source.read(batch);
  const Layout layout = lay_out(batch, table.notes);
  Body body(layout, source, keep_texts, table);
  // The caller may hold a lock, so its thread must not take up others' tasks while it waits.
  return tbb::this_task_arena::isolate([&] {
    while (!batch.rows.empty()) {
      body.sift(batch);
      next.clear();
      if (source.bytes_read < source.bytes)
        tbb::parallel_invoke([&] { body.scan(batch); }, [&] { source.read(next); });
      else
        body.scan(batch);
      std::swap(batch, next);
    }
    return body.finish();
  });
}

}  // namespace oreflow::tables
