#include "cell_format.hpp"

#include <date/date.h>
#include <fmt/format.h>

#include <cmath>

#include "number.hpp"
#include "text.hpp"

namespace oreflow::tables {

CellFormat builtin_format(std::size_t id) {
  if (id == 9 || id == 10) return CellFormat::percent;
  const bool is_date =
      (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) || (id >= 50 && id <= 58);
  return is_date ? CellFormat::date : CellFormat::number;
}

CellFormat custom_format(std::string_view code) {
  const std::string letters = plain(code);
  for (std::size_t at = 0; at < letters.size(); ++at) {
    const char letter = letters[at];
    if (letter == '%') return CellFormat::percent;
    if (std::string_view("ydhs").find(letter) != std::string_view::npos) return CellFormat::date;
    if (letter == '\\' || letter == '_' || letter == '*') ++at;
    if (letter == '"' || letter == '[')
      at = std::min(letters.find(letter == '"' ? '"' : ']', at + 1), letters.size());
    if (letters.compare(std::min(at, letters.size()), 3, "mmm") == 0) return CellFormat::date;
  }
  return CellFormat::number;
}

std::string spelt(const std::string& stored, CellFormat format, bool counts_from_1904) {
  using namespace date::literals;
  constexpr long kDayMs = 86'400'000;
  constexpr double kLastDay = 2958465;  // 9999-12-31
  const auto numbers = parse_vector(stored);
  if (!numbers || numbers->size() != 1) return stored;
  const double number = numbers->front();
  if (format == CellFormat::percent) return fmt::format("{:.15g}", number * 100);
  if (!(number >= 0 && number <= kLastDay)) return stored;

  const long total_ms = std::llround(number * kDayMs);
  const auto clock = [](long ms) {
    return fmt::format("{:02}:{:02}:{:06.3f}", ms / 3'600'000, ms / 60'000 % 60, ms % 60'000 / 1000.0);
  };
  if (total_ms <= kDayMs) return clock(total_ms);
  const date::year_month_day day(date::sys_days(counts_from_1904 ? 1904_y / 1 / 1 : 1899_y / 12 / 30) +
                                 date::days(total_ms / kDayMs));
  return fmt::format("{}-{:02}-{:02} {}", int{day.year()}, unsigned{day.month()}, unsigned{day.day()},
                     clock(total_ms % kDayMs));
}

}  // namespace oreflow::tables
