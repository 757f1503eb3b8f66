#pragma once

#include <cstdint>
#include <oreflow/service.hpp>
#include <string>
#include <vector>

namespace oreflow {

struct TableColumn {
  enum class Kind : std::uint8_t { number, text, time, vector };

  std::string name;    // the header without its unit, in lower case with _ between words; unique
  std::string header;  // as written
  Kind kind = Kind::number;
  // By row. NaN where empty. A time is in seconds since the Unix epoch, and a date column and a
  // time-of-day column are read as one, under the name of the date's.
  std::vector<double> numbers;
  std::vector<std::string> texts;  // trimmed; of text columns and, if asked for, of every column
  std::vector<std::vector<double>> vectors;
  std::vector<std::size_t> unreadable;  // rows of a number column that hold something else, and are NaN
};

struct Table {
  std::vector<TableColumn> columns;
  std::vector<std::size_t> lines;  // by row: where it stands in the file, from 1
  std::vector<std::string> notes;  // what the user should know about how it was read
  bool from_oreflow = false;       // its columns begin as sink.table's do
};

// The one reader of CSV files and workbooks, for samples and for labels. Its service is named "table".
class TableReader : public Service {
 public:
  static constexpr const char* kInterface = "oreflow.table_reader/1";

  struct Options {
    std::string sheet;       // empty: the first that holds a table
    std::string date_order;  // "dmy" or "mdy"; empty: what the file settles
    std::string decimal;     // "point" or "comma"; empty: what the file settles
    std::string time_zone;   // of times without an offset; empty: this machine's
    bool keep_texts = false;
    std::string encoding;  // of a CSV file that is not Unicode; empty: windows-1252
  };

  // Throws with the file, the line and the cause.
  virtual Table read(const std::string& path, const Options& options) = 0;
  // The `name` of a column with this header, so that users may call it by either.
  virtual std::string column_name(const std::string& header) = 0;
  // One date, with or without a time of day, as a cell might spell it, in seconds since the Unix epoch.
  // Throws std::invalid_argument with the cause.
  virtual double time_s(const std::string& text, const Options& options) = 0;
};

}  // namespace oreflow
