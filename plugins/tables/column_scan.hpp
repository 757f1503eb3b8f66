#pragma once

#include <array>

#include "cells.hpp"
#include "grid.hpp"
#include "number.hpp"

namespace oreflow::tables {

// Cells of one sort.
struct Sightings {
  std::size_t count = 0;
  std::size_t first_line = 0;
  std::string first_text;

  void add(std::size_t line, std::string_view text) {
    if (count++ > 0) return;
    first_line = line;
    first_text = text;
  }
  // To end a note on the first.
  std::string others() const { return count > 1 ? " (and " + std::to_string(count - 1) + " more)" : ""; }
};

// What one pass down a column finds. A column of bare numbers forgets its texts, unless told to keep them.
struct ColumnScan {
  // What the cell's entry in `numbers` does not tell.
  enum class Doubt : std::uint8_t { none, word, open_point, open_comma };

  ColumnScan(std::size_t empty_rows, bool keep_texts);
  // `expected_rows` is for the whole file.
  void add(const Grid& batch, std::size_t column, std::size_t expected_rows);

  const Sightings& with(Number::Mark mark) const { return marks[static_cast<int>(mark)]; }
  std::size_t numbers_found() const;
  bool is_numeric() const { return numbers_found() >= words.count; }
  // Then it holds neither texts nor vectors.
  bool is_mostly_bare() const { return numbers_found() > 2 * decorated_numbers + words.count; }

  std::vector<double> numbers;  // by row; where the mark is open, as if it were the point
  std::vector<Doubt> doubts;    // by row, at least up to the last that has one
  std::optional<Texts> texts = Texts();
  bool keeps_texts;
  std::size_t decorated_numbers = 0;
  std::array<Sightings, 5> marks;
  Sightings below;
  Sightings above;
  Sightings words;

 private:
  void add_doubt(std::size_t row, Doubt doubt);
  void add_mark(std::size_t row, Number::Mark mark, std::size_t line, std::string_view cell);
  void add_other(std::size_t row, std::size_t line, std::string_view cell);
};

}  // namespace oreflow::tables
