// Lets nlohmann::json read and write cells.
#pragma once

#include <nlohmann/json.hpp>
#include <oreflow/record.hpp>

namespace oreflow {

inline void to_json(nlohmann::json& value, const Cell& cell) {
  if (const auto number = cell.number())
    value = *number;
  else if (cell.text() != nullptr)
    value = *cell.text();
  else if (cell.vector() != nullptr)
    value = *cell.vector();
}

inline void from_json(const nlohmann::json& value, Cell& cell) {
  if (value.is_string())
    cell = value.get<std::string>();
  else if (value.is_array())
    cell = value.get<std::vector<double>>();
  else if (!value.is_null())
    cell = value.get<double>();
}

}  // namespace oreflow
