#include <algorithm>
#include <cmath>
#include <filesystem>
#include <oreflow/side_input.hpp>
#include <oreflow/table_reader.hpp>

namespace oreflow::sides {
namespace {

using Kind = TableColumn::Kind;

struct Sheet : SideInput {
  static constexpr double kCheckEveryS = 5;

  Param<std::string> path{
      this, "path", "", "CSV file or workbook, read again when it changes; without one the columns are empty",
      Scope::site};
  Param<std::vector<std::string>> columns{this, "columns", kRequired, "its number columns to take"};
  Param<double> lag_s{this,       "lag_s", 0, {-1e9, 1e9}, "how long after the froth a row's time lies",
                      Scope::site};
  Param<std::string> sheet{this, "sheet", "", "of a workbook; by default the first with a table",
                           Scope::site};
  Choice date_order{this, "date_order", {"auto", "dmy", "mdy"}, "of dates such as 03/04/2026", Scope::site};
  Choice decimal{this, "decimal", {"auto", "point", "comma"}, "the decimal mark", Scope::site};
  Param<std::string> time_zone{this, "time_zone", "", "of times without an offset; by default the machine's",
                               Scope::site};
  Param<std::string> encoding{this, "encoding", "",
                              "of a CSV file that is not Unicode; by default windows-1252", Scope::site};

  void declare(Setup& setup) override {
    for (const std::string& name : *columns) setup.add_column({name, "from the table"});
    live_ = setup.has_trait(kLive);
  }

  void connect() override {
    if (path->empty()) return;
    if (host().is_claimed(*path)) throw Fatal(*path + " is also an output of this run");
    reader_ = host().service<TableReader>("table");
    if (!reader_) throw Fatal("the plugin that reads tables is missing");
    read_if_changed();
    if (!live_) return;
    host().every(kCheckEveryS, [this] {
      try {
        read_if_changed();
      } catch (const std::exception& error) {
        host().log(LogLevel::warning, std::string(error.what()) + "; the rows read before stay in use");
      }
    });
  }

  Record operator()(Context& context) {
    return path->empty() && replay->empty() ? Record() : SideInput::operator()(context);
  }

 private:
  // The first column of dates, or else seconds from a recording's start.
  const TableColumn& times_in(const Table& table) const {
    auto found = std::ranges::find(table.columns, Kind::time, &TableColumn::kind);
    if (found == table.columns.end()) found = std::ranges::find(table.columns, "time", &TableColumn::name);
    if (found == table.columns.end() || (found->kind != Kind::time && found->kind != Kind::number))
      throw std::runtime_error(*path + " has no dates, and no column 'time' of seconds");
    return *found;
  }

  const TableColumn& numbers_in(const Table& table, const std::string& header) const {
    const auto found = std::ranges::find(table.columns, reader_->column_name(header), &TableColumn::name);
    if (found != table.columns.end() && found->kind == Kind::number) return *found;
    std::vector<std::string> names;
    for (const TableColumn& column : table.columns)
      if (column.kind == Kind::number) names.push_back(column.name);
    throw std::runtime_error(*path + " has no number column '" + header + "'" + suggestion(header, names));
  }

  // Every row is published again, so that a corrected one replaces its earlier self.
  void read_if_changed() {
    std::error_code missing;  // the reader says so
    const auto written = std::filesystem::last_write_time(*path, missing);
    if (std::exchange(written_, written) == written) return;
    const auto given = [](const Choice& choice) { return *choice == "auto" ? "" : *choice; };
    const Table table = reader_->read(*path, {.sheet = *sheet,
                                              .date_order = given(date_order),
                                              .decimal = given(decimal),
                                              .time_zone = *time_zone,
                                              .encoding = *encoding});
    if (std::exchange(notes_, table.notes) != table.notes)
      for (const std::string& note : notes_) host().log(LogLevel::warning, *path + ": " + note);
    const std::vector<double>& times_s = times_in(table).numbers;
    std::vector<const TableColumn*> taken;
    for (const std::string& header : *columns) taken.push_back(&numbers_in(table, header));
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < times_s.size(); ++row) {
      const auto is_blank = [&](const TableColumn* column) { return std::isnan(column->numbers[row]); };
      if (!std::isnan(times_s[row]) && !std::ranges::all_of(taken, is_blank)) rows.push_back(row);
    }
    // Oldest first, or each would have to be put between the others.
    std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return times_s[row]; });
    for (const std::size_t row : rows) {
      Record values;
      values.reserve(taken.size());
      for (std::size_t i = 0; i < taken.size(); ++i) values.set(i, taken[i]->numbers[row]);
      publish(times_s[row] - *lag_s, std::move(values));
    }
  }

  bool live_ = false;
  std::unique_ptr<TableReader> reader_;
  std::optional<std::filesystem::file_time_type> written_;
  std::vector<std::string> notes_;
};

OREFLOW_NODE(Sheet, "side.table", "Columns of a laboratory's sheet, joined by time");

}  // namespace
}  // namespace oreflow::sides
