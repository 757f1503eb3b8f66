#pragma once

#include <gmock/gmock.h>

#include <oreflow/table_reader.hpp>
#include <oreflow/testing.hpp>

#include "support/files.hpp"

namespace oreflow::testing {

inline constexpr double kMarch13 = 1773360000;  // date -ud 2026-03-13 +%s
inline constexpr double kHourS = 3600;

struct Reading : ::testing::Test {
  Table read_path(const std::filesystem::path& path) {
    return host.service<TableReader>("table")->read(path, options);
  }

  Table read(const std::string& content) {
    write_file(file, content);
    return read_path(file);
  }

  // Why the file is refused.
  std::string refusal() {
    try {
      read_path(file);
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return "it was read";
  }
  std::string refusal(const std::string& content) {
    write_file(file, content);
    return refusal();
  }

  static std::vector<std::string> names(const Table& table) {
    std::vector<std::string> found;
    for (const TableColumn& column : table.columns) found.push_back(column.name);
    return found;
  }

  TestHost host;
  Scratch scratch;
  std::filesystem::path file = scratch / "sheet.csv";
  TableReader::Options options{.time_zone = "UTC"};
};

}  // namespace oreflow::testing
