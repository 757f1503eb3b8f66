#pragma once

#include <oreflow/host.hpp>

#include "row_writer.hpp"

namespace oreflow::sinks {

inline constexpr std::size_t kMaxWorkbookColumns = 16384;

// Replaces the file when it is complete. Text in the column `time` becomes date cells.
std::unique_ptr<RowWriter> open_workbook_table(const std::string& path, const std::vector<std::string>& names,
                                               Host& host);

}  // namespace oreflow::sinks
