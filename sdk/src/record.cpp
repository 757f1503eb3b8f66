#include <algorithm>
#include <array>
#include <oreflow/record.hpp>

namespace oreflow {

std::string_view name_of(ColumnKind kind) {
  constexpr std::array kNames{"number", "text", "vector"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::vector<std::string> names_of(const Columns& columns) {
  std::vector<std::string> names;
  for (const ColumnInfo& column : columns) names.push_back(column.name);
  return names;
}

const Cell Record::kEmpty;

Record::Record(std::initializer_list<Entry> entries) {
  cells_.reserve(entries.size());
  for (const Entry& entry : entries) set(entry.column, entry.cell);
}

void Record::set(std::size_t column, Cell cell) {
  if (column == kAbsent) return;
  if (column >= cells_.size()) cells_.resize(column + 1);
  cells_[column] = std::move(cell);
}

void Record::place(std::size_t first, const Record& other) {
  cells_.resize(first);
  cells_.insert(cells_.end(), other.cells_.begin(), other.cells_.end());
}

}  // namespace oreflow
