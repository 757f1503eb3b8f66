#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace oreflow::tables {

// What a cell's number format makes of its number.
enum class CellFormat : std::uint8_t { number, percent, date };

// ECMA-376, part 1, 18.8.30 and 18.8.31.
CellFormat builtin_format(std::size_t id);
CellFormat custom_format(std::string_view code);

// The stored number of a percent or date cell, as parse_number or parse_moment would read what Excel shows.
std::string spelt(const std::string& stored, CellFormat format, bool counts_from_1904);

}  // namespace oreflow::tables
