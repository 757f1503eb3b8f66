#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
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
// It takes eight bytes: a text or a vector is shared between copies, and its address kept in a NaN.
class Cell {
 public:
  Cell() = default;
  Cell(std::nullopt_t /*unknown*/) {}
  template <class T>
  requires std::is_arithmetic_v<T> Cell(T number) {
    const auto value = static_cast<double>(number);
    if (__builtin_isfinite(value)) bits_ = std::bit_cast<std::uint64_t>(value);
  }
  template <class T>
  Cell(const std::optional<T>& maybe) : Cell(maybe ? Cell(*maybe) : Cell()) {}
  Cell(std::string text);
  Cell(std::vector<double> vector);

  Cell(const Cell& other) : bits_(other.bits_) {
    if (is_shared()) retain();
  }
  Cell(Cell&& other) noexcept : bits_(std::exchange(other.bits_, kNothing)) {}
  Cell& operator=(Cell other) noexcept {
    std::swap(bits_, other.bits_);
    return *this;
  }
  ~Cell() {
    if (is_shared()) release();
  }

  bool empty() const { return bits_ == kNothing; }
  std::optional<double> number() const {
    return bits_ < kNothing ? std::optional(std::bit_cast<double>(bits_)) : std::nullopt;
  }
  const std::string* text() const;
  const std::vector<double>* vector() const;
  bool operator==(const Cell& other) const;

 private:
  // The bits of minus infinity. Those of every finite number are less.
  static constexpr std::uint64_t kNothing = 0xFFF0'0000'0000'0000;

  struct Shared;
  bool is_shared() const { return bits_ > kNothing; }
  Shared* shared() const;
  void share(Shared* contents);
  void retain() const;
  void release() const;

  std::uint64_t bits_ = kNothing;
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

  // Makes room for this many columns at once.
  void reserve(std::size_t columns) { cells_.reserve(columns); }
  void set(std::size_t column, Cell cell);
  // Empty for a column that was never set.
  const Cell& operator[](std::size_t column) const {
    return column < cells_.size() ? cells_[column] : kEmpty;
  }
  // Replaces the cells from `first` on with those of the other record.
  void place(std::size_t first, const Record& other);

 private:
  static const Cell kEmpty;
  std::vector<Cell> cells_;
};

}  // namespace oreflow
