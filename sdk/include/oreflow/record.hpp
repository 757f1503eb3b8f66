#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

namespace oreflow {

enum class ColumnKind : std::uint8_t { number, text, vector };
std::string_view name_of(ColumnKind kind);

struct ColumnInfo {
  std::string name;
  std::string help;
  ColumnKind kind = ColumnKind::number;
};
using Columns = std::vector<ColumnInfo>;
std::vector<std::string> names_of(const Columns& columns);

// One value of a record, or nothing where it could not be measured. NaN and infinity are nothing.
class Cell {
 public:
  Cell() = default;
  Cell(std::nullopt_t /*unknown*/) {}
  template <class T>
  requires std::is_arithmetic_v<T> Cell(T number) {
    if (__builtin_isfinite(static_cast<double>(number))) value_ = static_cast<double>(number);
  }
  template <class T>
  Cell(const std::optional<T>& maybe) : Cell(maybe ? Cell(*maybe) : Cell()) {}
  Cell(std::string text) : value_(std::move(text)) {}
  Cell(std::vector<double> vector) : value_(std::move(vector)) {}

  bool empty() const { return value_.index() == 0; }
  std::optional<double> number() const {
    const double* found = std::get_if<double>(&value_);
    return found != nullptr ? std::optional(*found) : std::nullopt;
  }
  const std::string* text() const { return std::get_if<std::string>(&value_); }
  const std::vector<double>* vector() const { return std::get_if<std::vector<double>>(&value_); }
  bool operator==(const Cell&) const = default;

 private:
  std::variant<std::monostate, double, std::string, std::vector<double>> value_;
};

// A flat row. Its columns are settled when the graph is checked, so cells are found by position.
class Record {
 public:
  static constexpr std::string_view kPortType = "oreflow.record/1";
  static constexpr std::size_t kAbsent = SIZE_MAX;  // position of a column that this graph lacks

  struct Entry {
    std::size_t column;
    Cell cell;
  };

  Record() = default;
  Record(std::initializer_list<Entry> entries);

  void set(std::size_t column, Cell cell);
  // Empty for a column that was never set.
  const Cell& operator[](std::size_t column) const;
  // Replaces the cells from `first` on with those of the other record.
  void place(std::size_t first, const Record& other);

 private:
  std::vector<Cell> cells_;
};

}  // namespace oreflow
